package scenegraph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// triangle returns a mesh whose corners follow the given joints, or for -1 none.
func triangle(t *testing.T, name string, size float32, joints ...float32) *asset.Draft {
	weights := []float32{1, 1, 1}
	if i := slices.Index(joints, -1); i >= 0 {
		joints[i], weights[i] = 0, 0
	}
	mesh, err := (&asset.MeshData{
		Submeshes: make([]asset.SubmeshData, 1),
		Levels: []asset.Geometry{{Indices: [][]uint32{{0, 1, 2}}, Streams: []asset.Stream{
			{Semantic: asset.Position, Width: 3, Values: []float32{size, 0, 0, 0, size, 0, 0, 0, size}},
			{Semantic: asset.Joints, Width: 1, Values: joints}, {Semantic: asset.Weights, Width: 1, Values: weights},
		}}},
	}).Draft()
	require.NoError(t, err)
	return mesh.As(asset.Named(name))
}

func puppetSkin(binds []simd.Affine) *asset.Draft {
	skin, record := asset.SkinType.New()
	record.Joints = asset.Append(&skin.Tables, []asset.Key{1, 2, 3})
	record.InverseBinds = asset.Append(&skin.Tables, binds)
	return skin.As(asset.Named("puppet.skin"))
}

func randomBinds(seed uint64) (binds []simd.Affine) {
	for _, local := range shapes.Locals(3, seed) {
		binds = append(binds, local.Affine())
	}
	return binds
}

func withPuppet(t *testing.T, binds []simd.Affine) *db.DB {
	return dbtest.With(t, append(library(t, "puppet.scene", `(scene
		(transform "body" (mesh "body.mesh" (skin "puppet.skin")))
		(transform "head" (mesh "head.mesh" (skin "puppet.skin")))
		(transform "hips" (key 1) (transform "chest" (key 2) (transform "hand" (key 3) (mesh "rock.mesh")))))`),
		triangle(t, "body.mesh", 1, 0, 1, 2), triangle(t, "head.mesh", 2, 1, 1, 1), triangle(t, "cloak.mesh", 3, 0, -1, 2), puppetSkin(binds))...)
}

func TestAPaletteHoldsEachSkeletonOnce(t *testing.T) {
	d := withPuppet(t, randomBinds(1))
	g, one, two := d.Scene(), dbtest.Spawn(t, d, "puppet.scene"), dbtest.Spawn(t, d, "puppet.scene")
	d.Update()
	var palette scenegraph.Palette
	add := func(top handle.Handle, name string) int {
		return palette.Add(g, firstChild(g, dbtest.Node(t, d, top, name)))
	}
	assert.Equal(t, []int{0, 3, 3, 0, 6}, []int{add(one, "body"), add(two, "head"), add(two, "body"), add(one, "head"), add(one, "hand")})
	assert.Len(t, palette.Matrices, 6)
	palette.Clear()
	assert.Equal(t, []int{0, 3}, []int{add(two, "body"), add(one, "body")})
}

// Skeletons, briefs and clusters all remember things. Whatever is done to the graph, what
// they give must agree with World, Bounds and Shown, which remember nothing.
func TestSkinningAndCullingThroughEdits(t *testing.T) {
	binds, random := randomBinds(1), rand.New(rand.NewPCG(1, 2))
	d := withPuppet(t, binds)
	g, cloak, skin, oak := d.Scene(), dbtest.Find(t, d, "cloak.mesh"), dbtest.Find(t, d, "puppet.skin"), dbtest.Find(t, d, "oak.material")
	scattered := func() simd.Transform {
		local := shapes.Locals(1, random.Uint64())[0]
		local.Position = local.Position.Scale(10)
		return local
	}
	spawn := func(n int) {
		for range n {
			g.SetLocal(dbtest.Spawn(t, d, "puppet.scene"), scattered())
		}
	}
	spawn(100)
	for step := range uint64(150) {
		nodes := slices.Collect(g.Walk(g.Root()))[1:]
		for range 3 {
			node, other := nodes[random.IntN(len(nodes))], nodes[random.IntN(len(nodes))]
			child := append(slices.Collect(g.Children(node)), 0)[0]
			switch random.IntN(9) { // an edit of a node that has just been destroyed fails
			case 0:
				spawn(2)
			case 1:
				_ = g.Destroy(node)
			case 2:
				_ = g.Reparent(node, other, scenegraph.KeepLocal)
			case 3:
				_ = g.SetHidden(node, !g.Hidden(node))
			case 4:
				instance, _ := g.Attach(node, cloak)
				_ = g.SetSkin(instance, skin)
			case 5:
				_ = g.Detach(node, child)
			case 6:
				_ = g.SetMaterial(child, "", oak)
			default:
				g.SetLocal(node, scattered())
			}
		}
		if step%50 == 25 {
			binds = randomBinds(step)
			require.NoError(t, d.Mount(dbtest.Pak(t, pak.Raw, puppetSkin(binds), triangle(t, "head.mesh", float32(step), 2, 0, 2))))
			reload, err := d.Request(t.Context(), jobs.High, "puppet.skin", "head.mesh")
			require.NoError(t, err)
			require.NoError(t, reload.Wait(t.Context()))
		}
		requireJointMatrices(t, g, binds)
		d.Update()
		require.NoError(t, g.Check())
		requireJointMatrices(t, g, binds)
		requireCulled(t, g, scattered().Rotation, fmt.Sprint("step ", step))
	}
}

func requireJointMatrices(t *testing.T, g *scenegraph.Graph, binds []simd.Affine) {
	var palette scenegraph.Palette
	for node, instance := range g.All(asset.MeshType.ID()) {
		var want []simd.Affine
		for i, joint := range g.Joints(instance) {
			if want = append(want, g.World(node)); g.Has(joint) {
				want[i] = g.World(joint).Mul(binds[i])
			}
		}
		first := palette.Add(g, instance)
		if !slices.Equal(want, g.JointMatrices(nil, instance)) || !slices.Equal(want, palette.Matrices[first:][:len(want)]) {
			t.Fatalf("%q has the wrong joint matrices", g.Path(node))
		}
	}
}

// requireCulled takes the half of space that a rotation's X axis points into. An instance must
// be drawn if it reaches into that, and must not be if all that it is tested with is outside.
func requireCulled(t *testing.T, g *scenegraph.Graph, turn simd.Quat, when string) {
	normal := simd.Transform{Rotation: turn, Scale: simd.Vec3{X: 1}}.Affine().Column(0)
	reach := func(box simd.Box) float32 {
		return normal.Dot(box.Center()) + normal.Max(normal.Scale(-1)).Dot(box.Extent())
	}
	drawn := map[handle.Handle]scenegraph.Draw{}
	for draw := range g.Visible(simd.Frustum{{normal.X, normal.Y, normal.Z, 0}}) {
		drawn[draw.Instance] = draw
	}
	groupOf := func(node, instance handle.Handle) (group [4]handle.Handle) {
		if copy(group[:], g.Joints(instance)) == 0 {
			group[3] = node
		} else if group[0] == 0 {
			group[3] = instance
		}
		return group
	}
	boxes := map[[4]handle.Handle]simd.Box{}
	for node, instance := range g.All(asset.MeshType.ID()) {
		box := g.Bounds(instance)
		if others, known := boxes[groupOf(node, instance)]; known {
			box = box.Union(others)
		}
		boxes[groupOf(node, instance)] = box
	}
	const rounding = 1e-2
	for node, instance := range g.All(asset.MeshType.ID()) {
		draw, got := drawn[instance]
		must, may := reach(g.Bounds(instance)) > rounding, reach(boxes[groupOf(node, instance)]) > -rounding
		if got && (!g.Shown(node) || !may || draw.Material != g.Material(instance, 0)) || !got && must && g.Shown(node) {
			t.Fatalf("%s: whether %q is drawn is %v, or it has the wrong material", when, g.Path(node), got)
		}
	}
}
