package db_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
)

// A card is a device under test. It meters what it is given, and can be looked into.
type card struct {
	stagingDevice
	gputest.Reader
	lose    func() // ends it, with all its objects
	own     int    // the objects that it has for itself
	written int64
}

type stagingDevice interface {
	gpu.Device
	gpu.Stager
}

// A driver opens a card, which lasts until the test ends.
type driver func(testing.TB) *card

// drivers gains OpenGL under the tag gl.
var drivers = map[string]driver{"fake": openFake}

// tooWide is a texture's width that no card can allocate.
const tooWide = 1 << 17

func openFake(testing.TB) *card {
	d := &gputest.Device{Memory: make([]byte, 1<<20), Latency: 1, Capacity: 8 << 20}
	return &card{stagingDevice: d, Reader: d, lose: d.Lose}
}

func (c *card) WriteBuffer(o gpu.Object, offset int64, data []byte) error {
	c.written += int64(len(data))
	return c.stagingDevice.WriteBuffer(o, offset, data)
}

func (c *card) WriteTexture(o gpu.Object, r gpu.Region, data []byte) error {
	c.written += int64(len(data))
	return c.stagingDevice.WriteTexture(o, r, data)
}

func (c *card) CopyBuffer(o gpu.Object, offset int64, from, size int) error {
	c.written += int64(size)
	return c.stagingDevice.CopyBuffer(o, offset, from, size)
}

func (c *card) CopyTexture(o gpu.Object, r gpu.Region, from, size int) error {
	c.written += int64(size)
	return c.stagingDevice.CopyTexture(o, r, from, size)
}

func (c *card) objects() int { return c.Objects() - c.own }

// A stage is a database with a card, and a camera at the origin that looks along -Z.
type stage struct {
	*fixture
	gpu    *db.GPU
	card   *card
	open   driver
	budget int64    // of each frame, which frame holds it to
	events []string // of all frames

	list    scenegraph.DrawList
	picture db.Picture
}

// standIns is the objects of the placeholders: two textures, and two meshes of two buffers.
const standIns = 6

func eachDriver(t *testing.T, test func(*testing.T, driver)) {
	for name, open := range drivers {
		t.Run(name, func(t *testing.T) { test(t, open) })
	}
}

func newStage(t *testing.T, open driver, drafts ...*asset.Draft) *stage {
	s := &stage{card: open(t), open: open, budget: 64 << 10} // the card outlives the database
	s.fixture = newFixture(t, db.Options{}, dbtest.Pak(t, pak.LZ4, drafts...))
	s.attach()
	return s
}

func (s *stage) attach() {
	var err error
	s.gpu, err = s.AttachGPU(s.card, db.GPUOptions{Upload: gpu.Budget{Bytes: s.budget, Time: time.Hour}})
	s.must(err)
}

// frame lets the reads that have begun finish, so that counts of frames hold on a busy machine.
func (s *stage) frame() {
	s.t.Helper()
	runtime.Gosched() // wasm never preempts, and staging would starve
	s.await(s.idle)
	s.hurriedFrame()
}

func (s *stage) hurriedFrame() {
	s.t.Helper()
	before := s.card.written
	s.events = append(s.events, s.update()...)
	require.LessOrEqual(s.t, s.card.written-before, s.budget, "a frame is over its budget")
	require.Equal(s.t, s.card.written-before, s.gpu.Stats().FrameBytes)
	s.see()
}

var viewpoint = db.Viewpoint{ViewProjection: (&asset.Camera{FieldOfView: 60, Near: 0.1, Far: 1000}).Matrix(1)}

func (s *stage) see() {
	s.Scene().Cull(&s.list, viewpoint.ViewProjection.Frustum())
	s.gpu.See(&s.picture, &s.list, viewpoint)
}

// run draws frames until all is uploaded, and calls each after every one.
func (s *stage) run(each ...func()) {
	s.t.Helper()
	for first := true; first || !s.gpu.Settled(); first = false {
		require.NoError(s.t, s.ctx.Err(), "the GPU does not settle")
		s.frame()
		for _, do := range each {
			do()
		}
	}
}

// awaitBytes draws frames until the bulk data in memory is down to so many bytes. A worker
// may still be reading some when its upload is whole.
func (s *stage) awaitBytes(most int64) {
	s.t.Helper()
	s.await(func() bool { s.frame(); return s.Metrics().Bytes <= most })
}

func (s *stage) acquire(name string) handle.Handle {
	h := s.find(name)
	require.True(s.t, s.Acquire(h))
	return h
}

// texture returns an asset's own texture, which must be there.
func (s *stage) texture(h handle.Handle) gpu.Texture {
	s.t.Helper()
	texture, showing := s.gpu.Texture(h)
	require.Equal(s.t, db.ShowingAsset, showing, s.Identify(h).Name)
	return texture
}

// expectTexture checks that the card has a draft's mips from the given one on, and no others.
func (s *stage) expectTexture(h handle.Handle, want *asset.Draft, first int) {
	s.t.Helper()
	require.Equal(s.t, want.Parts[first:], s.mips(s.texture(h)), want.Name)
}

// mips reads back what can be sampled of a texture.
func (s *stage) mips(t gpu.Texture) (mips [][]byte) {
	for mip := s.card.Revealed(t.Object); mip < t.Spec.Mips; mip++ {
		mips = append(mips, s.card.ReadTexture(t.Object, t.Spec, mip))
	}
	return mips
}

// expectMesh checks that the card has every level of a draft from grid.
func (s *stage) expectMesh(h handle.Handle, want *asset.Draft) {
	s.t.Helper()
	for level := range gridLevels {
		m, _, showing := s.gpu.Mesh(h, level)
		require.Equal(s.t, db.ShowingAsset, showing)
		require.Equal(s.t, level, m.Level)
		l := m.Record.Levels.In(m.Tables)[level]
		require.Equal(s.t, l.Vertices.In(want.Parts), s.card.ReadBuffer(m.Vertices))
		require.Equal(s.t, l.Indices.In(want.Parts), s.card.ReadBuffer(m.Indices))
	}
}

// noise returns a square RGBA8 texture with all its mips.
func noise(name string, side int, seed uint64) *asset.Draft {
	d, t := asset.TextureType.New()
	t.Width, t.Height, t.Layers, t.Format = uint32(side), uint32(side), 1, asset.RGBA8
	for ; side > 0; side /= 2 {
		d.AddPart(dbtest.Bytes(seed<<16|uint64(side), 4*side*side))
		t.Mips++
	}
	return d.As(asset.Named(name))
}

// noiseBytes is the size of a texture from noise.
func noiseBytes(side int64) int64 { return 4 * (4*side*side - 1) / 3 }

const gridLevels = 3

// grid returns a square from -1 to 1 at a depth, of 32, 16 and 8 cells a side.
func grid(t testing.TB, name string, depth float32) *asset.Draft {
	m := asset.MeshData{Submeshes: make([]asset.SubmeshData, 1)}
	for level := range gridLevels {
		n := uint32(32 >> level)
		var positions []float32
		var indices []uint32
		for i := range (n + 1) * (n + 1) {
			x, y := i%(n+1), i/(n+1)
			if positions = append(positions, 2*float32(x)/float32(n)-1, 2*float32(y)/float32(n)-1, depth); x < n && y < n {
				indices = append(indices, i, i+1, i+n+1, i+1, i+n+2, i+n+1)
			}
		}
		m.Levels = append(m.Levels, asset.Geometry{
			Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: positions}},
			Indices: [][]uint32{indices}, Error: 0.1 * float32(level),
		})
	}
	d, err := m.Draft()
	require.NoError(t, err)
	return d.As(asset.Named(name))
}

// gallery returns gallery.scene, with n panels at ever greater distances. Each has a mesh, a
// material and a texture of its own, which are called as in "0.mesh".
func gallery(t testing.TB, n, side int) (drafts []*asset.Draft) {
	var scene strings.Builder
	for i := range n {
		fmt.Fprintf(&scene, `(transform "%d" (position 0 0 %d) (mesh "%[1]d.mesh" (material "%[1]d.material")))`, i, -4-6*i)
		drafts = append(drafts, grid(t, fmt.Sprint(i, ".mesh"), float32(i)/1024), noise(fmt.Sprint(i, ".png"), side, uint64(i)))
		drafts = append(drafts, dbtest.Text(t, fmt.Sprint(i, ".material"), fmt.Sprintf(`(material (texture base-color "%d.png"))`, i))...)
	}
	return append(drafts, dbtest.Text(t, "gallery.scene", "(scene "+scene.String()+")")...)
}
