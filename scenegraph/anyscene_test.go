package scenegraph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/simd"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// anyScene returns a scene that passes its checks, and often cannot be spawned.
func anyScene(random *rand.Rand, prefabs []string) *asset.SceneData {
	s, rarely := asset.NewScene(), func() bool { return random.IntN(6) == 0 }
	for row := range uint32(1 + random.IntN(8)) {
		n := asset.Node{Parent: random.Uint32N(row + 1), Name: oneOf(random, "", "a", "b", "c", "a/b"), Local: simd.At(float32(row), 0, 0)}
		switch {
		case s.Nodes[n.Parent].Kind != asset.TransformNode && random.IntN(3) > 0:
			n.Kind, n.Flags = asset.OverrideNode, asset.NodeFlags(random.Uint32()&random.Uint32())
			if n.Detail().NewName = oneOf(random, "", "a", "z"); random.IntN(3) > 0 {
				n.Name, n.Key = "", asset.Key(random.IntN(4))
			}
		case len(prefabs) > 0 && random.IntN(3) == 0:
			if n.Kind, n.Detail().Prefab = asset.PrefabNode, asset.Named(oneOf(random, prefabs...)); !rarely() {
				n.Name = ""
			}
		}
		if n.Kind != asset.OverrideNode && !rarely() {
			n.Key = asset.Key(row + 1)
		}
		if rarely() {
			n.Flags |= asset.Hidden
			n.Detail().Tags, n.Detail().Props = []string{"x", oneOf(random, "x", "y")}, asset.Props{{Name: "weight", Value: int64(row)}}
		}
		for random.IntN(4) == 0 {
			a := asset.Attachment{Asset: asset.Named(oneOf(random, "table.mesh", "table.mesh", "rock.mesh", "bulb.light"))}
			if n.Kind == asset.OverrideNode && rarely() {
				a.Asset = asset.Dep{}
			}
			if rarely() {
				a.Materials = []asset.MaterialOverride{{Slot: oneOf(random, "", "iron.material"), Material: asset.Named("oak.material")}}
			}
			n.Assets = append(n.Assets, a)
		}
		s.Add(n)
	}
	for rows := uint32(len(s.Nodes)); random.IntN(3) == 0; {
		s.Moves = append(s.Moves, asset.Move{Node: 1 + random.Uint32N(rows-1), Parent: random.Uint32N(rows)})
	}
	return s
}

// anyPrefabs gives a database random scenes that nest, and returns the names of those that spawn.
func anyPrefabs(t *testing.T, d *db.DB, random *rand.Rand) (sound []string) {
	for len(sound) < 5 {
		name := append([]string{"lamp.prefab", "desk.prefab"}, fmt.Sprint("scene", len(sound)))[min(len(sound), 2)]
		draft, err := anyScene(random, sound).Draft()
		require.NoError(t, err)
		h, err := d.Create(draft.As(asset.Named(name)))
		require.NoError(t, err)
		if wiring.GraphOf(d.Scene()).Try(h) == nil {
			sound = append(sound, name)
		} else {
			d.Release(h)
		}
		require.Zero(t, d.Scene().Len())
	}
	return sound
}

func TestAnyPartOfAnySceneComesBackTheSame(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, random := dbtest.Open(t, db.Options{}, d.Mounts()...), rand.New(rand.NewPCG(seed, 3))
			g, scenes := d.Scene(), anyPrefabs(t, d, random)
			top := dbtest.Spawn(t, d, scenes[len(scenes)-1])
			for range 4 {
				for range random.IntN(12) {
					meddle(t, d, top, random)
				}
				d.Update()
				part := oneOf(random, slices.Collect(g.Walk(top))...)
				want := dump(d, part, true)
				snapshot, err := g.Snapshot(part)
				require.NoError(t, err)
				draft, err := snapshot.Draft()
				require.NoError(t, err)
				restored, err := g.Restore(top, draft)
				require.NoError(t, err)
				require.Empty(t, restored.Vanished)
				require.Len(t, restored.Nodes, 1)
				require.Equal(t, want, dump(d, restored.Nodes[0], true))

				source := written(t, d, top)
				scene, err := d.ReadText("written.scene", []byte(source), nil)
				require.NoError(t, err, source)
				again, err := g.Spawn(g.Root(), scene)
				require.NoError(t, err, source)
				require.Equal(t, dump(d, top, false), dump(d, again, false), source)
				require.Equal(t, source, written(t, d, again))
				require.NoError(t, g.Check())
				require.NoError(t, g.Destroy(again))
				d.Release(scene)
			}
			require.NoError(t, g.Destroy(top))
			for _, name := range scenes {
				d.Release(dbtest.Find(t, d, name))
			}
			for _, info := range d.List("", "") {
				require.Zero(t, info.Refs, info.Name)
			}
		})
	}
}

func TestASaveLoadsAfterAnyPatch(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, random := dbtest.Open(t, db.Options{}, d.Mounts()...), rand.New(rand.NewPCG(seed, 5))
			g, scenes := d.Scene(), anyPrefabs(t, d, random)
			top := dbtest.Spawn(t, d, scenes[len(scenes)-1])
			for range 4 {
				for range random.IntN(12) {
					meddle(t, d, top, random)
				}
				i := 2 + random.IntN(len(scenes)-2)
				patch, err := anyScene(random, scenes[:i]).Draft()
				require.NoError(t, err)
				require.NoError(t, d.Replace(dbtest.Find(t, d, scenes[i]), patch))
				d.Update()

				snapshot, err := g.Snapshot(top)
				require.NoError(t, err)
				draft, err := snapshot.Draft()
				require.NoError(t, err)
				restored, err := g.Restore(g.Root(), draft)
				require.NoError(t, err)
				require.NoError(t, g.Destroy(top))
				require.NoError(t, g.Check())
				require.Len(t, restored.Nodes, 1)
				top = restored.Nodes[0]
			}
		})
	}
}
