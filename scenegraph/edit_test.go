package scenegraph_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

func TestReparentKeepsTheWorld(t *testing.T) {
	d := dbtest.Open(t, db.Options{})
	g := d.Scene()
	turned := simd.Transform{Position: simd.Vec3{X: 3}, Rotation: simd.Euler(10, 40, 70), Scale: simd.Vec3{X: 2, Y: 2, Z: -2}}
	stretched := turned
	stretched.Scale.X = 5
	for between, local := range []simd.Transform{turned, stretched} {
		parent, start := create(t, g, g.Root(), "parent", local), shapes.Locals(1, 0)[0]
		start.Scale = simd.Vec3{X: 1, Y: 2, Z: 3}
		n := create(t, g, g.Root(), "node", start)
		require.NoError(t, g.Reparent(n, parent, scenegraph.KeepWorld))
		d.Update()
		assert.True(t, exactOf(start).near(g.World(n)))
		assert.Equal(t, between, slices.Index(slices.Collect(g.Ancestors(n)), parent), "shear takes one more node")
		assert.Equal(t, "parent/node", g.Path(n))
	}

	flat, n := create(t, g, g.Root(), "flat", simd.Transform{Rotation: simd.Quat{W: 1}}), create(t, g, g.Root(), "node", turned)
	assert.ErrorContains(t, g.Reparent(n, flat, scenegraph.KeepWorld), "scaled to nothing")
	assert.Equal(t, g.Root(), g.Parent(n))
}

func TestStaleAndWronglyTypedHandlesAreRefused(t *testing.T) {
	d := dbtest.With(t, library(t)...)
	g := d.Scene()
	first := create(t, g, g.Root(), "first", simd.Identity())
	instance := attach(t, d, first, "rock.mesh")
	require.NoError(t, g.Destroy(first))
	for range 2*handle.MaxReuse + 5 { // past the retirement of its slot
		h := create(t, g, g.Root(), "next", simd.Identity())
		if h == first || g.Has(first) || g.Type(instance) != 0 {
			t.Fatal("a stale handle came back to life")
		}
		require.NoError(t, g.Destroy(h))
	}
	live := create(t, g, g.Root(), "live", simd.Identity())
	for _, h := range []handle.Handle{0, first, instance, dbtest.Find(t, d, "rock.mesh"), attach(t, d, live, "rock.mesh"), ^handle.Handle(0)} {
		_, createErr := g.Create(h, "", simd.Identity())
		_, findErr := g.Find(h, "x")
		_, attachErr := g.Attach(h, dbtest.Find(t, d, "bulb.light"))
		_, captureErr := g.Snapshot(h)
		for _, err := range []error{
			createErr, findErr, attachErr, captureErr, g.Destroy(h), g.SetName(h, "x"), g.SetTags(h, "x"), g.SetProp(h, "x", 1),
			g.SetHidden(h, true), g.Reparent(h, live, scenegraph.KeepLocal), g.Reparent(live, h, scenegraph.KeepLocal), g.Detach(h, live),
		} {
			assert.ErrorIs(t, err, scenegraph.ErrStale)
		}
		assert.False(t, g.SetLocal(h, simd.Identity()))
		assert.Zero(t, g.World(h))
		assert.Zero(t, g.ID(h))
		assert.Empty(t, slices.Collect(g.Walk(h)))
	}
}

func TestChurnDoesNotGrowMemory(t *testing.T) {
	d, top, _ := plant(t, shapes.New("rigs", 6400), 1)
	g := d.Scene()
	draft, err := shapes.New("rigs", shapes.RigJoints).Draft("rig.prefab")
	require.NoError(t, err)
	prefab, err := d.Create(draft)
	require.NoError(t, err)
	churn := func(frames int) (most int) {
		for frame := range frames {
			rigs := slices.Collect(g.Children(top))
			require.NoError(t, g.Destroy(rigs[frame*37%len(rigs)]))
			_, err := g.Spawn(top, prefab)
			require.NoError(t, err)
			d.Update()
			most = max(most, g.Bytes())
		}
		return most
	}
	settled := churn(400)
	assert.LessOrEqual(t, churn(1200), settled+settled/10)
}

func TestFind(t *testing.T) {
	d := dbtest.With(t, library(t, "house.scene", `(scene
		(transform "hall" (transform "door") (transform (transform "lamp")))
		(transform "attic" (transform "door") (transform "a/b"))
		(transform "lamp"))`)...)
	g, top := d.Scene(), dbtest.Spawn(t, d, "House.SCENE")
	for selector, path := range map[string]string{
		"hall/door": "hall/door", "hall/lamp": "hall/lamp", "lamp": "lamp", "a/b": "attic/a/b", "attic/a/b": "attic/a/b",
	} {
		assert.Equal(t, path, g.Path(dbtest.Node(t, d, top, selector)))
	}
	_, err := g.Find(top, "door")
	assert.EqualError(t, err, `"door" fits 2 nodes: use a path, such as "hall/door" or "attic/door"`)
	_, err = g.Find(top, "Hall")
	assert.EqualError(t, err, `there is no node "Hall"`)

	attic := dbtest.Node(t, d, g.Root(), "attic")
	require.NoError(t, g.SetName(attic, "loft"))
	assert.Equal(t, "loft/door", g.Path(dbtest.Node(t, d, attic, "door")))
	assert.Equal(t, attic, g.FindID(g.Root(), g.ID(attic)))
}

func TestAccentsMatchHoweverTheyAreEncoded(t *testing.T) {
	const composed, decomposed = "D\u00f6r", "Do\u0308r"
	assert.Equal(t, asset.KeyOf(composed), asset.KeyOf(decomposed))
	d := dbtest.With(t, library(t, "house.scene", `(scene (transform "`+decomposed+`"))`)...)
	g, top := d.Scene(), dbtest.Spawn(t, d, "house.scene")
	door := dbtest.Node(t, d, top, decomposed)
	made, err := g.Create(door, decomposed, simd.Identity())
	require.NoError(t, err)
	assert.Equal(t, made, dbtest.Node(t, d, door, composed))
	assert.Equal(t, composed+"/"+composed, g.Path(made))
}

func TestTagsPropsAndTypes(t *testing.T) {
	d := dbtest.With(t, library(t, "camp.scene", `(scene
		(transform "guard" (tags "enemy" "armed") (props (health 40) (name "Bo")) (light "bulb.light") (mesh "rock.mesh")))`)...)
	g := d.Scene()
	a, b := dbtest.Node(t, d, dbtest.Spawn(t, d, "camp.scene"), "guard"), dbtest.Node(t, d, dbtest.Spawn(t, d, "camp.scene"), "guard")
	require.NoError(t, g.SetProp(a, "health", 15))
	require.NoError(t, g.SetProp(a, "name", nil))
	require.NoError(t, g.SetTags(a, "enemy", "asleep", "asleep"))
	assert.Equal(t, asset.Props{{Name: "health", Value: int64(15)}}, g.Props(a))
	assert.Equal(t, int64(40), g.Props(b).Get("health"), "instances are independent")
	assert.Equal(t, []string{"enemy", "asleep"}, g.Tags(a))
	assert.Equal(t, []handle.Handle{b}, slices.Collect(g.Tagged("armed")))
	assert.ErrorContains(t, g.SetProp(a, "bad", struct{}{}), "use bool, int64")

	require.NoError(t, g.Destroy(b))
	assert.Equal(t, []handle.Handle{a}, slices.Collect(g.Tagged("enemy")))
	for typeID, want := range map[asset.TypeID][]handle.Handle{asset.LightType.ID(): {a}, asset.MeshType.ID(): {a}, asset.CameraType.ID(): nil} {
		var nodes []handle.Handle
		for node := range g.All(typeID) {
			nodes = append(nodes, node)
		}
		assert.Equal(t, want, nodes)
	}
}

func TestDefaultRules(t *testing.T) {
	misplaced := asset.NewScene()
	misplaced.Nodes[0].Assets = []asset.Attachment{{Asset: asset.Named("rock.mesh")}}
	bad, err := misplaced.Draft()
	require.NoError(t, err)
	d := dbtest.With(t, append(library(t), bad.As(asset.Named("bad.scene")), dbtest.Mesh(t, "odd.mesh", "door.lua"))...)
	g := d.Scene()
	desk := create(t, g, create(t, g, g.Root(), "room", simd.Identity()), "desk", simd.Identity())

	attach(t, d, g.Root(), "door.lua")
	_, err = g.Attach(g.Root(), dbtest.Find(t, d, "bulb.light"))
	assert.ErrorContains(t, err, "a Light cannot be under the root: put it under a transform")
	_, err = g.Attach(desk, dbtest.Find(t, d, "oak.material"))
	assert.EqualError(t, err, `"room/desk" breaks the rule "allowed children": a Material cannot be under a Transform`)
	assert.ErrorContains(t, g.SetMaterial(attach(t, d, desk, "rock.mesh"), "", dbtest.Find(t, d, "door.lua")), "where a Material is needed")
	assert.ErrorContains(t, g.Reparent(g.Parent(desk), desk, scenegraph.KeepLocal), `"room" breaks the rule "no cycles"`)

	_, err = d.Spawn("bad.scene")
	assert.ErrorContains(t, err, "bad.scene")
	assert.ErrorContains(t, err, "a Mesh cannot be under the root")
	_, err = d.Find("odd.mesh")
	assert.ErrorContains(t, err, "a Script cannot be under a Mesh")
	assert.Equal(t, 2, g.Len())
}

func TestARefusalLeavesTheGraphAsItWas(t *testing.T) {
	d := dbtest.With(t, library(t,
		"yard.scene", `(scene (transform "a") (transform "shed" (mesh "table.mesh") (transform "b")) 
			(transform "c" (transform "d" (transform "e"))) (transform "vault"))`,
		"bad.scene", `(scene (transform "fine" (mesh "rock.mesh")) (transform "vault" (transform "intruder")))`)...)
	g, top, oak := d.Scene(), dbtest.Spawn(t, d, "yard.scene"), dbtest.Find(t, d, "oak.material")
	sealed := errors.New("it is sealed")
	require.NoError(t, g.AddRule(scenegraph.NewRule("vaults stay empty", func(g *scenegraph.Graph, e scenegraph.Edge) error {
		if g.Name(e.Parent) == "vault" || e.Child == oak || slices.Contains(g.Tags(e.Child), "stolen") {
			return sealed
		}
		return nil
	})))
	shed, vault := dbtest.Node(t, d, top, "shed"), dbtest.Node(t, d, top, "vault")
	table := slices.Collect(g.Children(shed))[0]
	before := written(t, d, g.Root())

	_, createErr := g.Create(vault, "coin", simd.Identity())
	_, attachErr := g.Attach(vault, dbtest.Find(t, d, "rock.mesh"))
	_, spawnErr := d.Spawn("bad.scene")
	for path, err := range map[string]error{
		"vault/coin": createErr, "vault": attachErr, "vault/intruder": spawnErr,
		"vault/shed": g.Reparent(shed, vault, scenegraph.KeepWorld), "shed": g.SetMaterial(table, "", oak),
		"a": g.SetTags(dbtest.Node(t, d, top, "a"), "stolen"), "c/vault/e": g.SetName(dbtest.Node(t, d, top, "d"), "vault"),
	} {
		var refusal *scenegraph.RuleError
		require.ErrorAs(t, err, &refusal, path)
		assert.Equal(t, scenegraph.RuleError{Rule: "vaults stay empty", Path: path, Err: sealed}, *refusal)
	}
	assert.Equal(t, before, written(t, d, g.Root()))
	info, _ := d.Info(oak)
	assert.Zero(t, info.Refs)

	assert.Error(t, g.AddRule(scenegraph.NewRule("nothing", func(*scenegraph.Graph, scenegraph.Edge) error { return sealed })))
	create(t, g, shed, "allowed", simd.Identity())
}

func TestLimits(t *testing.T) {
	drafts := library(t, "p0.prefab", `(scene (transform "a") (transform "b"))`)
	for level := range 40 { // each holds the last one twice
		inner := `(transform (prefab "p` + shapes.Name(level)[4:] + `.prefab"))`
		drafts = append(drafts, dbtest.Text(t, "p"+shapes.Name(level + 1)[4:]+".prefab", "(scene "+inner+inner+")")...)
	}
	deep, err := shapes.New("deep", 100).Draft("deep.scene")
	require.NoError(t, err)
	path := dbtest.Pak(t, pak.LZ4, append(drafts, deep)...)
	for _, c := range []struct {
		limits       asset.Limits
		scene, limit string
	}{{asset.Limits{}, "p40.prefab", "Nodes"}, {asset.Limits{Depth: 99}, "deep.scene", "Depth"}, {asset.Limits{Assets: 90}, "deep.scene", "Assets"}} {
		d := dbtest.Open(t, db.Options{Limits: c.limits}, path)
		_, err := d.Spawn(c.scene)
		var limit *asset.LimitError
		require.ErrorAs(t, err, &limit)
		assert.Equal(t, c.limit, limit.Limit)
		assert.Zero(t, d.Scene().Len())
	}
}
