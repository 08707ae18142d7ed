//go:build gl && cgo && linux

package viewer

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/gltest"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

// With this variable set, the test binary is quarry-view.
const asProgram = "QUARRY_TEST_VIEWER"

func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(Main())
	}
	home, err := os.MkdirTemp("", "quarry-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("QUARRY_HOME", home)
	os.Setenv("QUARRY_CACHE", filepath.Join(home, "cache"))
	m.Run()
}

var (
	red, green, blue = color.RGBA{255, 0, 0, 255}, color.RGBA{0, 255, 0, 255}, color.RGBA{0, 0, 255, 255}
	white, empty     = color.RGBA{255, 255, 255, 255}, color.RGBA{47, 50, 58, 255}
)

// open returns a viewer of 64×64 pixels, with nothing mounted.
func open(t *testing.T) *viewer {
	t.Helper()
	gltest.Context(t)
	v, err := newViewer(egl.ProcAddress, profile.Budget{}, image.Pt(64, 64), func(warning error) { t.Error(warning) })
	require.NoError(t, err)
	t.Cleanup(v.close)
	return v
}

// scene returns the text of some nodes, and of a camera that looks down -Z at the square from -4 to 4.
func scene(nodes string) string {
	return `(scene (transform "eye" (position 0 0 10) (camera orthographic (half-height 4)))` + nodes + ")"
}

// level returns a pak whose test.scene has some nodes. It also has a quad, and the unlit
// materials red, green and blue.
func level(t *testing.T, nodes string, assets ...*asset.Draft) string {
	t.Helper()
	return dbtest.Pak(t, pak.Raw, slices.Concat(dbtest.Text(t, "test.scene", scene(nodes)), assets, []*asset.Draft{
		mesh(t, "quad", quad()),
		material(t, "red", "(unlit) (base-color 1 0 0)"),
		material(t, "green", "(unlit) (base-color 0 1 0)"),
		material(t, "blue", "(unlit) (base-color 0 0 1)"),
	})...)
}

// show returns a viewer that has loaded a level.
func show(t *testing.T, nodes string, assets ...*asset.Draft) *viewer {
	t.Helper()
	v := open(t)
	require.NoError(t, v.db.Mount(level(t, nodes, assets...)))
	require.NoError(t, v.spawn("test.scene"))
	require.NoError(t, v.useCamera("eye"))
	require.NoError(t, v.settle())
	return v
}

// place returns a node with a mesh, a material and any other forms.
func place(x, y float64, mesh, material, forms string) string {
	return fmt.Sprintf("(transform (position %g %g 0) (transform %s (mesh %q (material %q))))", x, y, forms, mesh, material)
}

const slidingQuad = `(clip "slide" "slide") (transform (key a) (mesh "quad" (material "red")))`

// slide returns the clip that takes slidingQuad to x = 2 in half a second, and keeps it there.
func slide(t *testing.T) *asset.Draft {
	t.Helper()
	clip, err := asset.AnimationDraft([]asset.ChannelData{{
		Node: 0xa, Target: asset.PositionTarget, Times: []float32{0, 0.5, 1000}, Values: []float32{0, 0, 0, 2, 0, 0, 2, 0, 0},
	}})
	require.NoError(t, err)
	return clip.As(asset.Named("slide"))
}

// A picture is a frame, as the camera of a level sees it.
type picture struct{ *image.RGBA }

func frame(t *testing.T, v *viewer) picture {
	t.Helper()
	require.NoError(t, v.update())
	require.NoError(t, v.draw())
	return picture{v.canvas.read()}
}

// at returns the pixel that shows a point of the XY plane.
func (p picture) at(x, y float64) color.RGBA {
	scale := float64(p.Rect.Dy()) / 8
	return p.RGBAAt(p.Rect.Dx()/2+int(math.Floor(x*scale)), p.Rect.Dy()/2+int(math.Floor(-y*scale)))
}

func (p picture) count(c color.RGBA) (n int) {
	for pixel := range slices.Chunk(p.Pix, 4) {
		if alike(c, color.RGBA{pixel[0], pixel[1], pixel[2], pixel[3]}) {
			n++
		}
	}
	return n
}

// around returns the smallest rectangle that holds all the pixels of a colour.
func (p picture) around(c color.RGBA) (r image.Rectangle) {
	for y := range p.Rect.Dy() {
		for x := range p.Rect.Dx() {
			if alike(c, p.RGBAAt(x, y)) {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func (p picture) expect(t *testing.T, x, y float64, want color.RGBA, what string) {
	t.Helper()
	if got := p.at(x, y); !alike(want, got) {
		t.Errorf("%s: at %g, %g there is %v, and not %v", what, x, y, got, want)
	}
}

func alike(a, b color.RGBA) bool {
	near := func(x, y uint8) bool { return max(x, y)-min(x, y) <= 2 }
	return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B) && a.A == b.A
}

func linear(c uint8) float64 {
	if c <= 10 {
		return float64(c) / 255 / 12.92
	}
	return math.Pow((float64(c)/255+0.055)/1.055, 2.4)
}

// polygon returns a fan that faces +Z, with UVs that span the square from -1 to 1.
func polygon(corners ...[2]float32) asset.Geometry {
	var positions, uvs []float32
	var indices []uint32
	for i, c := range corners {
		positions, uvs = append(positions, c[0], c[1], 0), append(uvs, (1+c[0])/2, (1-c[1])/2)
		if i >= 2 {
			indices = append(indices, 0, uint32(i-1), uint32(i))
		}
	}
	return asset.Geometry{Indices: [][]uint32{indices}, Streams: []asset.Stream{
		{Semantic: asset.Position, Width: 3, Values: positions},
		{Semantic: asset.Normal, Width: 3, Values: slices.Repeat([]float32{0, 0, 1}, len(corners))},
		{Semantic: asset.Tangent, Width: 4, Values: slices.Repeat([]float32{1, 0, 0, 1}, len(corners))},
		{Semantic: asset.UV, Width: 2, Values: uvs},
	}}
}

// quad spans -1 to 1, anticlockwise from the bottom left, and has any further streams.
func quad(streams ...asset.Stream) asset.Geometry {
	g := polygon([2]float32{-1, -1}, [2]float32{1, -1}, [2]float32{1, 1}, [2]float32{-1, 1})
	g.Streams = append(g.Streams, streams...)
	return g
}

func disc(sides int, err float32) asset.Geometry {
	corners := make([][2]float32, sides)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		corners[i] = [2]float32{float32(cos), float32(sin)}
	}
	g := polygon(corners...)
	g.Error = err
	return g
}

func mesh(t *testing.T, name string, levels ...asset.Geometry) *asset.Draft {
	t.Helper()
	m := asset.MeshData{Submeshes: make([]asset.SubmeshData, 1), Levels: levels}
	for _, s := range levels[0].Streams {
		if s.Morph > len(m.Morphs) {
			m.Morphs = append(m.Morphs, asset.MorphData{})
		}
	}
	d, err := m.Draft()
	require.NoError(t, err)
	return d.As(asset.Named(name))
}

func material(t *testing.T, name, forms string) *asset.Draft {
	t.Helper()
	return dbtest.Text(t, name, "(material "+forms+")")[0]
}

func pixels(colors ...color.RGBA) (data []byte) {
	for _, c := range colors {
		data = append(data, c.R, c.G, c.B, c.A)
	}
	return data
}

// strip returns a texture of one row.
func strip(name string, flags asset.TextureFlags, colors ...color.RGBA) *asset.Draft {
	d := asset.TextureType.Draft(asset.Texture{Width: uint32(len(colors)), Height: 1, Layers: 1, Mips: 1, Format: asset.RGBA8, Flags: flags})
	d.AddPart(pixels(colors...))
	return d.As(asset.Named(name))
}

// pyramid returns a square texture whose mips each have one colour. The last colour serves for the rest.
func pyramid(name string, side int, colors ...color.RGBA) *asset.Draft {
	d, record := asset.TextureType.New()
	*record = asset.Texture{Width: uint32(side), Height: uint32(side), Layers: 1, Format: asset.RGBA8, Flags: asset.SRGB}
	for ; side > 0; side /= 2 {
		d.AddPart(bytes.Repeat(pixels(colors[min(int(record.Mips), len(colors)-1)]), side*side))
		record.Mips++
	}
	return d.As(asset.Named(name))
}
