package scenegraph_test

import (
	"errors"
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
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// eachPatch spawns random scenes that nest, and calls check each time that it has replaced one.
func eachPatch(t *testing.T, check func(t *testing.T, d *db.DB, top handle.Handle, scene string, random *rand.Rand, patch func())) {
	library := dbtest.With(t, library(t)...)
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, random := dbtest.Open(t, db.Options{}, library.Mounts()...), rand.New(rand.NewPCG(seed, 7))
			g, scenes := d.Scene(), anyPrefabs(t, d, random)
			top := dbtest.Spawn(t, d, scenes[len(scenes)-1])
			if seed%2 == 0 {
				require.NoError(t, g.AddRule(scenegraph.NewRule("anything", func(*scenegraph.Graph, scenegraph.Edge) error { return nil })))
			}
			for range 8 {
				check(t, d, top, scenes[len(scenes)-1], random, func() {
					i := len(scenes) - 1 - random.IntN(1+random.IntN(len(scenes)))
					patch, err := anyScene(random, scenes[:i]).Draft()
					require.NoError(t, err)
					require.NoError(t, d.Replace(dbtest.Find(t, d, scenes[i]), patch))
				})
				require.NoError(t, g.Check())
			}
			require.NoError(t, g.Destroy(top))
			assert.Zero(t, g.Len())
			for _, name := range scenes {
				d.Release(dbtest.Find(t, d, name))
			}
			for _, info := range d.List("", "") {
				require.Zero(t, info.Refs, info.Name)
			}
		})
	}
}

func TestAReloadedInstanceIsAsIfSpawned(t *testing.T) {
	eachPatch(t, func(t *testing.T, d *db.DB, top handle.Handle, scene string, _ *rand.Rand, patch func()) {
		g, want, handles := d.Scene(), dump(d, top, false), map[handle.ID]handle.Handle{}
		for h := range g.Walk(top) {
			handles[g.ID(h)] = h
		}
		patch()
		failures := g.Reload(nil)
		if fresh, err := d.Spawn(scene); err == nil {
			require.Empty(t, failures)
			want = dump(d, fresh, false)
			require.NoError(t, g.Destroy(fresh))
		} else {
			require.Len(t, failures, 1)
		}
		require.Equal(t, want, dump(d, top, false))
		for h := range g.Walk(top) {
			if old, remains := handles[g.ID(h)]; remains {
				require.Equal(t, old, h)
			}
		}
	})
}

func TestARefusedReloadChangesNothing(t *testing.T) {
	eachPatch(t, func(t *testing.T, d *db.DB, top handle.Handle, _ string, random *rand.Rand, patch func()) {
		g := d.Scene()
		for n := random.IntN(6); n > 0 && wiring.GraphOf(g).Try(dbtest.Find(t, d, "desk.prefab")) == nil && wiring.GraphOf(g).Try(dbtest.Find(t, d, "lamp.prefab")) == nil; n-- {
			meddle(t, d, top, random)
		}
		want, nodes := dump(d, top, true), slices.Collect(g.Walk(top))
		patch()
		g.Reload(func([]*scenegraph.SceneError) bool { return false })
		require.Equal(t, want, dump(d, top, true))
		require.Equal(t, nodes, slices.Collect(g.Walk(top)))
		g.Reload(nil)
	})
}

func TestAmendmentsAreAsIfReloaded(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	putText(t, d, "inner.prefab", `(prefab (transform "a" (key 1) (transform "b" (key 2))))`)
	putText(t, d, "outer.scene", `(scene (transform "t" (prefab "inner.prefab" (at "a/b" (scale 3)) (at "a" (position 9 0 0)))))`)
	g, top, inner := d.Scene(), dbtest.Spawn(t, d, "outer.scene"), dbtest.Find(t, d, "inner.prefab")
	before, local := dump(d, top, false), simd.At(5, 0, 0)
	local.Scale.X = 2
	wiring.GraphOf(g).Amend(inner, map[asset.Key]simd.Transform{1: local, 2: local, 77: local})
	amended := dump(d, top, false)
	assert.Equal(t, amended, dump(d, dbtest.Spawn(t, d, "outer.scene"), false))
	wiring.GraphOf(g).Unamend(inner)
	assert.Equal(t, before, dump(d, top, false))

	putText(t, d, "inner.prefab", `(prefab (transform "a" (key 1) (position 5 0 0) (scale 2 1 1) (transform "b" (key 2) (position 5 0 0) (scale 2 1 1))))`)
	require.Empty(t, g.Reload(nil))
	assert.Equal(t, amended, dump(d, top, false))
	assert.NotEqual(t, before, amended)
}

func TestAReloadKeepsWhatTheGameHasDone(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	putText(t, d, "room.scene", `(scene (transform "door" (tags "old" "wood") (props (health 9) (weight 1)) (mesh "rock.mesh")) (transform "vase"))`)
	g, top := d.Scene(), dbtest.Spawn(t, d, "room.scene")
	door := dbtest.Node(t, d, top, "door")
	rock, script := firstChild(g, door), attach(t, d, door, "door.lua")
	knob := create(t, g, door, "knob", simd.Identity())
	g.SetLocal(door, simd.At(4, 0, 0))
	require.NoError(t, errors.Join(g.SetTags(door, "old", "wood", "open"), g.SetProp(door, "health", int64(2)), g.Destroy(dbtest.Node(t, d, top, "vase"))))

	putText(t, d, "room.scene", `(scene (transform "vase" (transform "rose"))
		(transform "door" (scale 2) (tags "wood" "new") (props (health 9) (weight 5)) (mesh "rock.mesh" (material "oak.material"))))`)
	require.Empty(t, g.Reload(nil))
	assert.Equal(t, []string{"door", "door/knob"}, paths(g, g.Walk(top)))
	assert.Equal(t, []handle.Handle{rock, script, knob}, slices.Collect(g.Children(door)))
	assert.Equal(t, simd.Transform{Position: simd.Vec3{X: 4}, Rotation: simd.Quat{W: 1}, Scale: simd.Vec3{X: 2, Y: 2, Z: 2}}, g.Local(door))
	assert.ElementsMatch(t, []string{"wood", "open", "new"}, g.Tags(door))
	assert.Equal(t, asset.Props{{Name: "health", Value: int64(2)}, {Name: "weight", Value: int64(5)}}, g.Props(door))
	assert.Equal(t, dbtest.Find(t, d, "oak.material"), g.Material(rock, 0))
}
