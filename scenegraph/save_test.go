package scenegraph_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// dump lists all that can be seen of the nodes below top, through plain queries.
func dump(d *db.DB, top handle.Handle, ids bool) string {
	g := d.Scene()
	var b strings.Builder
	for h := range g.Walk(top) {
		if h == top {
			continue
		}
		depth := slices.Index(slices.Collect(g.Ancestors(h)), top)
		fmt.Fprint(&b, strings.Repeat("  ", depth), g.Name(h), g.Local(h), g.Hidden(h), g.Tags(h), g.Props(h))
		if ids {
			fmt.Fprint(&b, g.ID(h))
		}
		for child := range g.Children(h) {
			if m := db.Get(d, asset.MeshInstanceType, child); m != nil {
				fmt.Fprint(&b, " ", d.Identify(m.Mesh), d.Identify(g.Material(child, 0)).Name, d.Identify(g.Material(child, 1)).Name)
			} else if light := db.Get(d, asset.LightType, child); light != nil {
				fmt.Fprint(&b, " ", light.Color, light.Intensity)
			} else if !g.Has(child) {
				fmt.Fprint(&b, " ", d.Identify(child))
			}
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// meddle makes one random edit below top, as a game might.
func meddle(t *testing.T, d *db.DB, top handle.Handle, random *rand.Rand) {
	g := d.Scene()
	nodes := slices.Collect(g.Walk(top))
	pick := func() handle.Handle { return nodes[random.IntN(len(nodes))] }
	h, local := pick(), shapes.Locals(1, random.Uint64())[0]
	children := slices.DeleteFunc(slices.Collect(g.Children(h)), g.Has)
	var err error
	switch action := random.IntN(13); {
	case action == 0:
		_, err = g.Create(h, [...]string{"", "post", "new"}[random.IntN(3)], local)
	case action == 1:
		_, err = d.SpawnUnder(h, [...]string{"lamp.prefab", "desk.prefab"}[random.IntN(2)])
	case h == top:
	case action == 2:
		g.SetLocal(h, local)
	case action == 3 && random.IntN(2) == 0:
		err = g.Destroy(h)
	case action <= 5:
		if err = g.Reparent(h, pick(), scenegraph.KeepLocal); errors.As(err, new(*scenegraph.RuleError)) {
			err = nil
		}
	case action == 6:
		err = g.SetHidden(h, !g.Hidden(h))
	case action == 7:
		err = g.SetName(h, [...]string{"", "bulb", "renamed"}[random.IntN(3)])
	case action == 8:
		err = g.SetTags(h, []string{"furniture", "x"}[random.IntN(3):]...)
	case action == 9:
		err = g.SetProp(h, [...]string{"weight", "owner"}[random.IntN(2)], [...]any{nil, 3, 2.5, "Al", true}[random.IntN(5)])
	case action == 10 || len(children) == 0:
		attach(t, d, h, "table.mesh")
	case action == 11:
		err = g.Detach(h, children[0])
	case g.Type(children[0]) == asset.MeshInstanceType.ID():
		material := [...]handle.Handle{0, dbtest.Find(t, d, "oak.material")}[random.IntN(2)]
		if g.SetMaterial(children[0], "iron.material", material) != nil {
			err = g.SetMaterial(children[0], "", material)
		}
	}
	require.NoError(t, err)
}

func saveAndRestore(t *testing.T, from *db.DB, node handle.Handle, to *db.DB) scenegraph.Restored {
	t.Helper()
	path := filepath.Join(t.TempDir(), "slot.sav")
	require.NoError(t, from.Save(path, node))
	restored, err := to.Restore(path, to.Scene().Root())
	require.NoError(t, err)
	return restored
}

func TestAnyEditedSceneComesBackTheSame(t *testing.T) {
	assets := dbtest.Pak(t, pak.Raw, library(t, "lamp.prefab", lampPrefab, "desk.prefab", deskPrefab, "office.scene", officeScene)...)
	for seed := range 40 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, random := dbtest.Open(t, db.Options{}, assets), rand.New(rand.NewPCG(uint64(seed), 11))
			top := dbtest.Spawn(t, d, "office.scene")
			for range 2 * seed {
				meddle(t, d, top, random)
			}
			source := written(t, d, top)
			again, respawned := respawn(t, source)
			require.Equal(t, dump(d, top, false), dump(again, respawned, false), source)
			require.Equal(t, source, written(t, again, respawned))

			for range 2 { // a save of a restored game must stand alone too
				want, next := dump(d, d.Scene().Root(), true), dbtest.Open(t, db.Options{}, assets)
				require.Empty(t, saveAndRestore(t, d, d.Scene().Root(), next).Vanished)
				require.Equal(t, want, dump(d, d.Scene().Root(), true), "saving changes nothing")
				require.Equal(t, want, dump(next, next.Scene().Root(), true))
				d = next
				for range seed {
					meddle(t, d, d.Scene().Root(), random)
				}
			}
		})
	}
}

func TestSavingPartOfAnInstance(t *testing.T) {
	d, top := office(t)
	desk := dbtest.Node(t, d, top, "a/top")
	other, _ := office(t)
	restored := saveAndRestore(t, d, desk, other)
	require.Len(t, restored.Nodes, 1)
	assert.Equal(t, d.Scene().ID(desk), other.Scene().ID(restored.Nodes[0]))
	assert.Equal(t, dump(d, desk, true), dump(other, restored.Nodes[0], true))
}

func TestRunTimeAssetsAreSaved(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	g := d.Scene()
	paint, err := d.Create(asset.MaterialType.Draft(asset.Material{Roughness: 0.25}))
	require.NoError(t, err)
	mesh, err := d.Create(dbtest.Mesh(t, "made/terrain", "wood.material"))
	require.NoError(t, err)
	instance, err := g.Attach(create(t, g, g.Root(), "ground", simd.Identity()), mesh)
	require.NoError(t, err)
	require.NoError(t, g.SetMaterial(instance, "", paint))
	g.SetLocal(g.Root(), simd.At(0, 0, 100))
	attach(t, d, g.Root(), "door.lua")

	fresh := dbtest.With(t, library(t)...)
	ground := saveAndRestore(t, d, g.Root(), fresh).Nodes[0]
	fresh.Update()
	fresh.Update()
	back := firstChild(fresh.Scene(), ground)
	assert.Equal(t, d.Parts(mesh), fresh.Parts(dbtest.Find(t, fresh, "made/terrain")))
	assert.Equal(t, float32(0.25), db.Get(fresh, asset.MaterialType, fresh.Scene().Material(back, 0)).Roughness)
	assert.Equal(t, simd.Vec3{Z: 100}, fresh.Scene().World(ground).Column(3))
	assert.Contains(t, slices.Collect(fresh.Scene().Children(fresh.Scene().Root())), dbtest.Find(t, fresh, "door.lua"))
	assert.Empty(t, saveAndRestore(t, d, g.Root(), d).Vanished, "into a database that still has them")
}

func TestASaveLoadsAfterAPatch(t *testing.T) {
	d := dbtest.With(t, library(t, "lamp.prefab", lampPrefab, "desk.prefab", deskPrefab, "chair.prefab", `(prefab (transform "seat"))`)...)
	g, desk := d.Scene(), dbtest.Spawn(t, d, "desk.prefab")
	create(t, g, dbtest.Node(t, d, desk, "key"), "ring", simd.Identity())
	create(t, g, dbtest.Node(t, d, dbtest.Spawn(t, d, "chair.prefab"), "seat"), "cushion", simd.Identity())
	g.SetLocal(dbtest.Node(t, d, desk, "top/left/post"), simd.At(4, 4, 4))
	attach(t, d, dbtest.Node(t, d, desk, "drawer"), "door.lua")

	// The patch moves the right lamp, and takes away the key, the chair and the script.
	patched := strings.NewReplacer(`(position 1 0 0)`, `(position 2 0 0)`, ` (transform "key")`, ``).Replace(deskPrefab)
	after := dbtest.With(t, slices.DeleteFunc(library(t, "lamp.prefab", lampPrefab, "desk.prefab", patched),
		func(d *asset.Draft) bool { return d.Name == "door.lua" })...)
	restored := saveAndRestore(t, d, g.Root(), after)
	assert.ElementsMatch(t, []string{
		"door.lua: not in any mounted pak", "chair.prefab: not in any mounted pak", `there is no node "key": it is gone from desk.prefab`,
	}, strings.Split(errors.Join(restored.Vanished...).Error(), "\n"))
	node := func(path string) handle.Handle { return dbtest.Node(t, after, after.Scene().Root(), path) }
	assert.Equal(t, simd.At(4, 4, 4), after.Scene().Local(node("top/left/post")))
	assert.Equal(t, simd.At(2, 0, 0), after.Scene().Local(node("right")))
	assert.Equal(t, g.ID(dbtest.Node(t, d, desk, "ring")), after.Scene().ID(node("ring")))
	assert.NotZero(t, node("cushion"))
}

func TestADamagedSaveChangesNothing(t *testing.T) {
	d, top := office(t)
	path := filepath.Join(t.TempDir(), "slot.sav")
	require.NoError(t, d.Save(path, top))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[130] ^= 1
	require.NoError(t, os.WriteFile(path, data, 0o666))
	before := d.Scene().Len()
	_, err = d.Restore(path, d.Scene().Root())
	assert.ErrorIs(t, err, pak.ErrCorrupt)
	assert.ErrorContains(t, err, "slot.sav")
	_, err = d.Restore(d.Mounts()[0], d.Scene().Root())
	assert.ErrorContains(t, err, "is not a saved game")
	assert.Equal(t, before, d.Scene().Len())
}

func TestCapturingCostsOnlyWhatIsCaptured(t *testing.T) {
	const nodes = 100_000
	d, top, all := plant(t, shapes.Tree{Parents: slices.Repeat([]int{-1}, nodes), Locals: slices.Repeat([]simd.Transform{simd.Identity()}, nodes)}, 1)
	g := d.Scene()
	describing := func(h handle.Handle) int64 {
		return testenv.Allocated(func() {
			_, err := g.Describe(h)
			require.NoError(t, err)
		})
	}
	require.NoError(t, g.Reparent(all[0], all[nodes-1], scenegraph.KeepLocal))
	require.Less(t, describing(all[nodes-1]), int64(16<<10))
	require.Less(t, describing(top), int64(2*nodes*unsafe.Sizeof(asset.Node{})))
}
