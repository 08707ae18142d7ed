package scenegraph_test

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

// put makes a run-time asset, or replaces the one of that name.
func put(t *testing.T, d *db.DB, draft *asset.Draft) handle.Handle {
	t.Helper()
	if h, _ := d.FindID(draft.Dep().ID); h != 0 {
		require.NoError(t, d.Replace(h, draft))
		return h
	}
	h, err := d.Create(draft)
	require.NoError(t, err)
	return h
}

func putText(t *testing.T, d *db.DB, name, source string) { put(t, d, dbtest.Text(t, name, source)[0]) }

func TestALaterInstanceGetsAReloadedPrefab(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	putText(t, d, "inner.prefab", `(prefab (transform "old"))`)
	putText(t, d, "outer.scene", `(scene (transform "t" (prefab "inner.prefab")))`)
	g, first := d.Scene(), dbtest.Spawn(t, d, "outer.scene")
	putText(t, d, "inner.prefab", `(prefab (transform "new"))`)
	second := dbtest.Spawn(t, d, "outer.scene")
	assert.Equal(t, []string{"t", "t/old"}, paths(g, g.Walk(first)))
	assert.Equal(t, []string{"t", "t/new"}, paths(g, g.Walk(second)))
}

func TestSavingAnInstanceWhoseSceneHasDroppedAnAsset(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	mesh := put(t, d, dbtest.Mesh(t, "vase.mesh"))
	putText(t, d, "room.scene", `(scene (transform "vase" (mesh "vase.mesh")) (transform "shelf"))`)
	d.Release(mesh)
	g, top := d.Scene(), dbtest.Spawn(t, d, "room.scene")
	require.NoError(t, g.Destroy(dbtest.Node(t, d, top, "vase")))
	putText(t, d, "room.scene", `(scene (transform "vase") (transform "shelf"))`)
	d.Update()
	assert.Equal(t, []string{"shelf"}, paths(g, g.Walk(saveAndRestore(t, d, top, d).Nodes[0])))
}

func TestOverridesFollowTheirSlotsThroughAReload(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	put(t, d, dbtest.Mesh(t, "chair.mesh", "wood.material", "iron.material"))
	putText(t, d, "room.scene", `(scene
		(transform "one" (mesh "chair.mesh" (material "oak.material" (slot "wood.material"))))
		(transform "all" (mesh "chair.mesh" (material "oak.material"))))`)
	g, top := d.Scene(), dbtest.Spawn(t, d, "room.scene")
	reload := func(slots ...string) (drawn []string) {
		put(t, d, dbtest.Mesh(t, "chair.mesh", slots...))
		for _, name := range []string{"one", "all"} {
			for submesh := range slots {
				drawn = append(drawn, d.Identify(g.Material(firstChild(g, dbtest.Node(t, d, top, name)), submesh)).Name)
			}
		}
		return drawn
	}
	const wood, iron, oak = "wood.material", "iron.material", "oak.material"
	assert.Equal(t, []string{iron, oak, oak, oak}, reload(iron, wood))
	assert.Equal(t, []string{oak, iron, oak, oak, oak, oak}, reload(wood, iron, wood))
	assert.Equal(t, []string{iron, oak}, reload(iron))

	// The scene now names a slot that is gone, which stops neither a save nor its coming back.
	restored := saveAndRestore(t, d, top, d)
	assert.ErrorContains(t, errors.Join(restored.Vanished...), `there is no slot "wood.material"`)
	assert.Equal(t, dump(d, top, true), dump(d, restored.Nodes[0], true))
}

func TestAVanishedSlotLeavesTheOtherOverrides(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	g := d.Scene()
	table := attach(t, d, create(t, g, g.Root(), "table", simd.Identity()), "table.mesh")
	for _, slot := range []string{"wood.material", "iron.material"} {
		require.NoError(t, g.SetMaterial(table, slot, dbtest.Find(t, d, "oak.material")))
	}
	after := dbtest.With(t, dbtest.Material("oak.material"), dbtest.Material("iron.material"), dbtest.Mesh(t, "table.mesh", "iron.material"))
	restored := saveAndRestore(t, d, g.Root(), after)
	assert.Len(t, restored.Vanished, 1)
	assert.Equal(t, dbtest.Find(t, after, "oak.material"), after.Scene().Material(firstChild(after.Scene(), restored.Nodes[0]), 0))
}

func TestRigidVerticesOfASkinnedMeshAreBounded(t *testing.T) {
	mesh, err := (&asset.MeshData{Submeshes: make([]asset.SubmeshData, 1), Levels: []asset.Geometry{{
		Indices: [][]uint32{{0, 1, 2}}, Streams: []asset.Stream{
			{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 0, 1, 0, 0, 0, 1}},
			{Semantic: asset.Joints, Width: 1, Values: []float32{0, 1, 0}},
			{Semantic: asset.Weights, Width: 1, Values: []float32{1, 1, 0}},
		}}}}).Draft()
	require.NoError(t, err)
	d := dbtest.With(t, mesh.As(asset.Named("arm.mesh")))
	putSkin := func(joints ...asset.Key) {
		skin, record := asset.SkinType.New()
		record.Joints = asset.Append(&skin.Tables, joints)
		record.InverseBinds = asset.Append(&skin.Tables, slices.Repeat([]simd.Affine{simd.Identity().Affine()}, len(joints)))
		put(t, d, skin.As(asset.Named("arm.skin")))
	}
	putSkin(1, 2)
	putText(t, d, "arm.scene", `(scene (transform "body" (position 50 0 0) (mesh "arm.mesh" (skin "arm.skin")))
		(transform (key 1)) (transform (key 2) (position -5 0 0)))`)
	g, top := d.Scene(), dbtest.Spawn(t, d, "arm.scene")
	for joints, left := range []float32{50, 0, -5} {
		putSkin([]asset.Key{1, 2}[:joints]...)
		d.Update()
		assert.Equal(t, simd.Box{Min: simd.Vec3{X: left}, Max: simd.Vec3{X: 50, Y: 1, Z: 1}}, g.Bounds(top), joints)
		assert.Len(t, slices.Collect(g.Visible(simd.Frustum{})), 1)
	}
}

func TestARefusedRestoreChangesNothing(t *testing.T) {
	d, path := dbtest.With(t, library(t)...), filepath.Join(t.TempDir(), "slot.sav")
	paint := func(roughness float32) handle.Handle {
		return put(t, d, asset.MaterialType.Draft(asset.Material{Roughness: roughness}).As(asset.Named("paint")))
	}
	g := d.Scene()
	rock := create(t, g, g.Root(), "rock", simd.Identity())
	require.NoError(t, g.SetMaterial(attach(t, d, rock, "rock.mesh"), "", paint(0.25)))
	script := attach(t, d, g.Root(), "door.lua")
	require.NoError(t, g.SetTags(g.Root(), "night"))
	require.NoError(t, d.Save(path, g.Root()))
	require.NoError(t, errors.Join(g.Detach(g.Root(), script), g.SetTags(g.Root()), g.Destroy(rock)))
	painted, before := paint(0.75), written(t, d, g.Root())

	var most int
	require.NoError(t, g.AddRule(scenegraph.NewRule("few children", func(g *scenegraph.Graph, e scenegraph.Edge) error {
		if e.Parent == g.Root() && len(slices.Collect(g.Children(e.Parent))) > most {
			return errors.New("too many")
		}
		return nil
	})))
	most = 1
	for _, parent := range []handle.Handle{g.Root(), rock} {
		_, err := d.Restore(path, parent)
		require.Error(t, err)
		assert.Equal(t, before, written(t, d, g.Root()))
		assert.Equal(t, float32(0.75), db.Get(d, asset.MaterialType, painted).Roughness)
	}
	most = 2
	_, err := d.Restore(path, g.Root())
	require.NoError(t, err)
	assert.Equal(t, float32(0.25), db.Get(d, asset.MaterialType, painted).Roughness)
}

func TestARuleSeesWhereAReparentedNodeEndsUp(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	g := d.Scene()
	pit, ball := create(t, g, g.Root(), "pit", simd.At(0, -9, 0)), create(t, g, g.Root(), "ball", simd.At(0, 1, 0))
	require.NoError(t, g.AddRule(scenegraph.NewRule("above ground", func(g *scenegraph.Graph, e scenegraph.Edge) error {
		if e.Child == ball && g.CurrentWorld(ball).Column(3).Y < 0 {
			return errors.New("it is buried")
		}
		return nil
	})))
	d.Update()
	require.ErrorContains(t, g.Reparent(ball, pit, scenegraph.KeepLocal), "buried")
	d.Update()
	assert.Empty(t, slices.Collect(g.Moved()))
	require.NoError(t, g.Reparent(ball, pit, scenegraph.KeepWorld))
	assert.Equal(t, simd.At(0, 10, 0), g.Local(ball))
}

func TestSavingANodeThatHoldsItsOwnInstance(t *testing.T) {
	for _, path := range []string{"a/top", "a/top/left/post"} {
		d, top := office(t)
		g, node := d.Scene(), dbtest.Node(t, d, top, path)
		instance, _ := g.Instance(node)
		require.NoError(t, g.Reparent(node, g.Root(), scenegraph.KeepLocal))
		require.NoError(t, g.Reparent(instance, node, scenegraph.KeepLocal))
		restored := saveAndRestore(t, d, node, d)
		require.Empty(t, restored.Vanished)
		assert.Equal(t, dump(d, node, true), dump(d, restored.Nodes[0], true))
	}
}

func TestSavingANodeThatOutlivesItsPrefab(t *testing.T) {
	d := dbtest.With(t, library(t, "lamp.prefab", lampPrefab, "bare.scene",
		`(scene (transform "t" (prefab "lamp.prefab" (at "bulb" (label "bulb")) (at "" (removed)))) (move "bulb"))`)...)
	top := dbtest.Spawn(t, d, "bare.scene")
	restored := saveAndRestore(t, d, top, d)
	require.Empty(t, restored.Vanished)
	assert.Equal(t, dump(d, top, true), dump(d, restored.Nodes[0], true))
}

func TestAClosedDatabaseWritesNoText(t *testing.T) {
	d, err := db.Open(db.Options{})
	require.NoError(t, err)
	root := d.Scene().Root()
	require.NoError(t, d.Close())
	assert.ErrorIs(t, d.WriteText(io.Discard, root, text.WriteOptions{}), db.ErrClosed)
}
