package fbx_test

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders/fbx"
	"github.com/quarry/quarry/simd"
)

// A player poses a loaded file by glTF's rules, as the runtime does.
type player struct {
	loadtest.Loaded
	*asset.SceneData
	t       *testing.T
	weights map[int][]float32 // by row
}

func open(t *testing.T, files loadtest.Files, name string) *player {
	t.Helper()
	loaded := loadtest.Load(t, files.Project(fbx.Loader), name)
	scene, err := asset.ReadScene(loaded.Drafts[0])
	require.NoError(t, err)
	return &player{loaded, scene, t, map[int][]float32{}}
}

func (p *player) part(label string) *asset.Draft { return p.Named(p.t, p.Drafts[0].Name+"#"+label) }

func (p *player) rowOf(key asset.Key) int {
	row := slices.IndexFunc(p.Nodes, func(n asset.Node) bool { return n.Key == key })
	require.Positive(p.t, row)
	return row
}

func (p *player) row(name string) int { return p.rowOf(asset.KeyOf("node/" + name)) }

// holder returns the row that has a node's asset: its own, or an unnamed child.
func (p *player) holder(name string) int {
	own := p.row(name)
	for row, n := range p.Nodes {
		if len(n.Assets) > 0 && (row == own || (int(n.Parent) == own && n.Name == "")) {
			return row
		}
	}
	require.Fail(p.t, "no asset", name)
	return 0
}

func (p *player) world(row int) simd.Affine {
	if row == 0 {
		return simd.Identity().Affine()
	}
	return p.world(int(p.Nodes[row].Parent)).Mul(p.Nodes[row].Local.Affine())
}

// seek poses the scene at a time of one of its clips.
func (p *player) seek(clip int, time float32) {
	d := p.Named(p.t, p.Clips[clip].Animation.Name)
	record := asset.AnimationType.Record(d)
	data := record.Data.In(d.Parts)
	for _, c := range record.Channels.In(data) {
		times, values, width := c.Times.In(data), c.Values.In(data), int(c.Width)
		next := sort.Search(len(times), func(i int) bool { return times[i] > time })
		a, b := max(next-1, 0), min(next, len(times)-1)
		value := slices.Clone(values[a*width:][:width])
		for i := range value {
			if a != b {
				value[i] += (values[b*width+i] - value[i]) * (time - times[a]) / (times[b] - times[a])
			}
		}
		switch row := p.rowOf(c.Node); c.Target {
		case asset.PositionTarget:
			p.Nodes[row].Local.Position = points(value)[0]
		case asset.RotationTarget:
			p.Nodes[row].Local.Rotation = raw.At[simd.Quat](raw.Bytes(value)).Normalize()
		case asset.ScaleTarget:
			p.Nodes[row].Local.Scale = points(value)[0]
		case asset.WeightsTarget:
			p.weights[row] = value
		}
	}
}

func (p *player) mesh(name string) *asset.MeshData {
	mesh, err := asset.ReadMesh(p.Named(p.t, p.Nodes[p.holder(name)].Assets[0].Asset.Name))
	require.NoError(p.t, err)
	return mesh
}

func (p *player) stream(name string, semantic asset.Semantic, set int) []float32 {
	s := p.mesh(name).Levels[0].Stream(semantic, set)
	require.NotNil(p.t, s, "%s has no %v %d", name, semantic, set)
	return s.Values
}

// vertices returns a node's mesh in the world, morphed and skinned.
func (p *player) vertices(name string) []float32 {
	row, mesh := p.holder(name), p.mesh(name)
	level := &mesh.Levels[0]
	local := level.Positions()
	for _, s := range level.Streams {
		if s.Morph > 0 && s.Semantic == asset.Position {
			weight := mesh.Morphs[s.Morph-1].Weight
			if animated := p.weights[row]; animated != nil {
				weight = animated[s.Morph-1]
			}
			for v, delta := range points(s.Values) {
				local[v] = local[v].Add(delta.Scale(weight))
			}
		}
	}
	flat := make([]float32, 3*len(local))
	posed, skin := points(flat), p.Nodes[row].Assets[0].Skin
	if skin.ID.IsZero() {
		for v := range posed {
			posed[v] = p.world(row).Point(local[v])
		}
		return flat
	}
	d := p.Named(p.t, skin.Name)
	record := asset.SkinType.Record(d)
	var palette []simd.Affine
	for i, joint := range record.Joints.In(d.Tables) {
		palette = append(palette, p.world(p.rowOf(joint)).Mul(record.InverseBinds.In(d.Tables)[i]))
	}
	for set := 0; level.Stream(asset.Joints, set) != nil; set++ {
		for i, joint := range level.Stream(asset.Joints, set).Values {
			posed[i/4] = posed[i/4].Add(palette[int(joint)].Point(local[i/4]).Scale(level.Stream(asset.Weights, set).Values[i]))
		}
	}
	return flat
}

// normals returns the normals of a rigid mesh in the world.
func (p *player) normals(name string) []float32 {
	flat := p.stream(name, asset.Normal, 0)
	inverse, ok := p.world(p.holder(name)).Inverse()
	require.True(p.t, ok)
	for i, n := range points(flat) {
		points(flat)[i] = simd.Vec3{X: inverse.Column(0).Dot(n), Y: inverse.Column(1).Dot(n), Z: inverse.Column(2).Dot(n)}.Normalize()
	}
	return flat
}

func (p *player) material(name string) (*asset.Material, []asset.TextureBinding) {
	d := p.part("material/" + name)
	record := asset.MaterialType.Record(d)
	return record, record.Textures.In(d.Tables)
}

// mapUV applies a binding's transform as KHR_texture_transform defines it.
func mapUV(b asset.TextureBinding, u, v float64) []float64 {
	sin, cos := math.Sincos(float64(b.Rotation))
	u, v = u*float64(b.Scale[0]), v*float64(b.Scale[1])
	return []float64{cos*u + sin*v + float64(b.Offset[0]), cos*v - sin*u + float64(b.Offset[1])}
}

func points(flat []float32) []simd.Vec3 { return raw.Slice[simd.Vec3](raw.Bytes(flat)) }

func flatten[T any](v T) []float32 { return raw.Slice[float32](raw.Of(&v)) }

// near checks two lists of numbers, and their lengths.
func near[A, B ~float32 | ~float64](t *testing.T, want []A, got []B, tolerance float64, message ...any) {
	t.Helper()
	require.Len(t, got, len(want), message...)
	for i := range want {
		if !(math.Abs(float64(want[i])-float64(got[i])) <= tolerance) {
			require.Fail(t, fmt.Sprintf("number %d is %g, not %g\nwant %.5g\ngot  %.5g", i, float64(got[i]), float64(want[i]), want, got), message...)
		}
	}
}
