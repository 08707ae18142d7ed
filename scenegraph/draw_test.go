package scenegraph_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

func TestDrawListIsGroupedForInstancing(t *testing.T) {
	d := dbtest.With(t, library(t, "room.scene", `(scene
		(transform "eye" (position 0 0 10) (scale 3 3 3) (camera perspective (fov 60) (near 0.1) (far 100)))
		(transform "one" (mesh "table.mesh"))
		(transform "rock" (position 1 0 0) (mesh "rock.mesh"))
		(transform "two" (position 2 0 0) (mesh "table.mesh" (material "oak.material" (slot "wood.material"))))
		(transform "mirrored" (position 3 0 0) (scale -1 1 1) (mesh "rock.mesh"))
		(transform "behind" (position 0 0 20) (mesh "rock.mesh"))
		(transform "far" (position 0 0 -92) (mesh "rock.mesh"))
		(transform "cupboard" (hidden) (transform "inside" (mesh "rock.mesh"))))`)...)
	g, top := d.Scene(), dbtest.Spawn(t, d, "room.scene")
	d.Update()
	view, err := g.ViewProjection(dbtest.Node(t, d, top, "eye"), 1.5)
	require.NoError(t, err)
	var list scenegraph.DrawList
	g.Cull(&list, view.Frustum())

	type look struct {
		material string
		mirrored bool
	}
	got := map[look][]string{}
	for _, batch := range list.Batches {
		key := look{d.Identify(batch.Material).Name, batch.Mirrored}
		require.NotContains(t, got, key)
		for i := batch.First; i < batch.First+batch.Count; i++ {
			node := g.Parent(list.Instances[i])
			assert.Equal(t, g.World(node), list.Worlds[i])
			got[key] = append(got[key], g.Name(node))
		}
	}
	assert.Equal(t, map[look][]string{
		{"wood.material", false}: {"one"}, {"oak.material", false}: {"two"}, {"iron.material", false}: {"one", "two"},
		{"", false}: {"rock"}, {"", true}: {"mirrored"},
	}, got)
	assert.Len(t, slices.Collect(g.Visible(view.Frustum())), 6)
	assert.Zero(t, testing.AllocsPerRun(100, func() { g.Cull(&list, view.Frustum()) }))
	assert.Equal(t, simd.Box{Min: simd.Vec3{X: -1, Y: -1, Z: -93}, Max: simd.Vec3{X: 4, Y: 1, Z: 21}}, g.Bounds(top))
	_, err = g.ViewProjection(dbtest.Node(t, d, top, "rock"), 1)
	assert.EqualError(t, err, `"rock" has no camera`)
}

func TestCullingAgreesWithClipSpace(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	g, clip := d.Scene(), simd.Perspective(70, 1.3, 0.5, 25)
	var instances []handle.Handle
	for _, local := range shapes.Locals(1003, 5) {
		local.Position = local.Position.Scale(30)
		instances = append(instances, attach(t, d, create(t, g, g.Root(), "", local), "rock.mesh"))
	}
	d.Update()
	var list scenegraph.DrawList
	g.Cull(&list, clip.Frustum())
	require.NotEmpty(t, list.Instances)
	for _, h := range instances {
		// A box is culled if all its corners fail the same one of the six tests -w ≤ x, y, z ≤ w.
		box, outside := g.Bounds(h), 0b111111
		for corner := range 8 {
			ends := [2]simd.Vec3{box.Min, box.Max}
			p := clip.Mul(simd.At(ends[corner&1].X, ends[corner>>1&1].Y, ends[corner>>2].Z).Affine().Mat4())
			for axis := range 3 {
				if p[12+axis] >= -p[15] {
					outside &^= 1 << axis
				}
				if p[12+axis] <= p[15] {
					outside &^= 8 << axis
				}
			}
		}
		require.Equal(t, outside == 0, slices.Contains(list.Instances, h), box)
	}
}

func TestBoundsFollowJointsAndAllowForMorphs(t *testing.T) {
	stream := func(s asset.Semantic, morph, width int, values ...float32) asset.Stream {
		return asset.Stream{Semantic: s, Morph: morph, Width: width, Values: values}
	}
	mesh, err := (&asset.MeshData{
		Submeshes: make([]asset.SubmeshData, 1), Morphs: []asset.MorphData{{Name: "bulge", Weight: 0.5}},
		Levels: []asset.Geometry{{Indices: [][]uint32{{0, 1, 2}}, Streams: []asset.Stream{
			stream(asset.Position, 0, 3, 0, 0, 0, 1, 0, 0, 0, 2, 0), stream(asset.Position, 1, 3, 0, 0, 3, 0, 0, 0, 0, 0, 0),
			stream(asset.Joints, 0, 1, 0, 0, 1), stream(asset.Weights, 0, 1, 1, 1, 1),
		}}},
	}).Draft()
	require.NoError(t, err)
	skin, record := asset.SkinType.New()
	record.Joints = asset.Append(&skin.Tables, []asset.Key{1, 2})
	record.InverseBinds = asset.Append(&skin.Tables, []simd.Affine{simd.Identity().Affine(), simd.At(0, -2, 0).Affine()})
	texts := library(t, "arm.scene", `(scene
		(transform "body" (position 50 0 0) (mesh "arm.mesh" (skin "arm.skin")))
		(transform "shoulder" (key 1) (transform "hand" (key 2) (position 0 2 0))))`)
	d := dbtest.With(t, append(texts, mesh.As(asset.Named("arm.mesh")), skin.As(asset.Named("arm.skin")))...)
	g, top := d.Scene(), dbtest.Spawn(t, d, "arm.scene")
	arm := firstChild(g, dbtest.Node(t, d, top, "body"))
	d.Update()
	assert.Equal(t, []float32{0.5}, g.Weights(arm))
	assert.Equal(t, simd.Box{Max: simd.Vec3{X: 1, Y: 2, Z: 3}}, g.Bounds(arm), "a skinned mesh ignores its own node")

	g.SetLocal(dbtest.Node(t, d, top, "hand"), simd.At(0, 9, 0))
	d.Update()
	assert.Equal(t, simd.Box{Max: simd.Vec3{X: 1, Y: 9, Z: 3}}, g.Bounds(arm))
	assert.Equal(t, []simd.Affine{simd.Identity().Affine(), simd.At(0, 7, 0).Affine()}, g.JointMatrices(nil, arm))
	draws := slices.Collect(g.Visible(simd.Frustum{}))
	require.Len(t, draws, 1)
	assert.True(t, draws[0].Skinned)

	// The joints of a saved part of an instance stay bound, through two saves.
	holder := create(t, g, top, "holder", simd.Identity())
	for _, name := range []string{"body", "shoulder"} {
		require.NoError(t, g.Reparent(dbtest.Node(t, d, top, name), holder, scenegraph.KeepLocal))
	}
	for range 2 {
		holder = saveAndRestore(t, d, holder, d).Nodes[0]
		d.Update()
		assert.Equal(t, g.Bounds(arm), g.Bounds(holder))
	}

	require.NoError(t, g.SetSkin(arm, 0))
	d.Update()
	assert.Equal(t, simd.Box{Min: simd.Vec3{X: 50}, Max: simd.Vec3{X: 51, Y: 2, Z: 3}}, g.Bounds(arm))
}

func TestAnOddNodeHidesNoneOfItsNeighbours(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(1), math.MaxFloat32, 1e30} {
		d := dbtest.With(t, library(t)...)
		g, odd := d.Scene(), simd.At(-float32(x), 0, 0)
		odd.Scale.X = float32(x)
		attach(t, d, create(t, g, g.Root(), "", odd), "rock.mesh")
		plain := attach(t, d, create(t, g, g.Root(), "", simd.At(50, 0, -60)), "rock.mesh")
		d.Update()
		var list scenegraph.DrawList
		g.Cull(&list, simd.Perspective(90, 1, 1, 100).Frustum())
		assert.Contains(t, list.Instances, plain, x)
	}
}
