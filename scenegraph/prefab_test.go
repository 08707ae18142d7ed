package scenegraph_test

import (
	"fmt"
	"slices"
	"strings"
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

const (
	lampPrefab = `(prefab (transform "post" (position 0 1 0) (mesh "rock.mesh") (transform "bulb" (position 0 1 0) (light "bulb.light"))))`
	deskPrefab = `(prefab
  (transform "top" (tags "furniture") (props (weight 30)) (mesh "table.mesh")
    (transform "left" (position -1 0 0) (prefab "lamp.prefab" (at "bulb" (position 0 2 0))))
    (transform "right" (position 1 0 0) (prefab "lamp.prefab"))
    (transform "drawer" (transform "key"))))`
	officeScene = `(scene
  (script "door.lua")
  (transform "a" (position 10 0 0)
    (prefab "desk.prefab"
      (at "top" (tags "boss") (props (weight 45.5)) (material "oak.material" (slot "wood.material")))
      (at "top/right/post" (hidden))
      (at "drawer" (transform "secret" (mesh "rock.mesh" (material "iron.material"))))))
  (transform "b" (euler 0 90 0)
    (prefab "desk.prefab")
    (light point (color 1 0.9 0.7) (intensity 40)))
  (transform "spare" (prefab "desk.prefab#node/drawer")))`
)

func office(t *testing.T) (*db.DB, handle.Handle) {
	d := dbtest.With(t, library(t, "lamp.prefab", lampPrefab, "desk.prefab", deskPrefab, "office.scene", officeScene)...)
	return d, dbtest.Spawn(t, d, "office.scene")
}

func firstChild(g *scenegraph.Graph, h handle.Handle) handle.Handle {
	return slices.Collect(g.Children(h))[0]
}

func TestNestedPrefabsWithOverrides(t *testing.T) {
	d, top := office(t)
	d.Update()
	g, node := d.Scene(), func(path string) handle.Handle { return dbtest.Node(t, d, top, path) }
	assert.Equal(t, simd.Vec3{X: 9, Y: 3}, g.World(node("a/top/left/post/bulb")).Column(3))
	assert.Equal(t, simd.Vec3{X: 11, Y: 2}, g.World(node("a/top/right/post/bulb")).Column(3))
	assert.False(t, g.Shown(node("a/top/right/post/bulb")))
	assert.True(t, g.Shown(node("b/top/right/post/bulb")))
	assert.Equal(t, []string{"furniture", "boss"}, g.Tags(node("a/top")))
	assert.Equal(t, 45.5, g.Props(node("a/top")).Get("weight"))
	assert.Equal(t, []string{"a/top/drawer", "a/top/drawer/key", "a/top/drawer/secret"}, paths(g, g.Walk(node("a/top/drawer"))))
	assert.Equal(t, []string{"spare", "spare/drawer", "spare/drawer/key"}, paths(g, g.Walk(node("spare"))))
	for desk, want := range map[string]string{"a/top": "oak.material", "b/top": "wood.material"} {
		table := firstChild(g, node(desk))
		assert.Equal(t, want, d.Identify(g.Material(table, 0)).Name)
		assert.Equal(t, "iron.material", d.Identify(g.Material(table, 1)).Name)
	}

	require.NoError(t, g.Destroy(top))
	for _, info := range d.List("", "") {
		assert.Zero(t, info.Refs, info.Name)
	}
}

func TestABrokenSceneIsRefusedWholeWithItsChain(t *testing.T) {
	for want, texts := range map[string][]string{
		`x.scene -> y.prefab -> z.prefab -> y.prefab: "y.prefab" breaks the rule "no cycles"`: {
			"y.prefab", `(prefab (transform (prefab "z.prefab")))`, "z.prefab", `(prefab (transform (prefab "y.prefab")))`},
		`x.scene -> y.prefab -> gone.mesh: not in any mounted pak`: {"y.prefab", `(prefab (transform (mesh "gone.mesh")))`},
		`x.scene: y.prefab: there is no node "shade"`:              {"y.prefab", `(prefab (transform (prefab "lamp.prefab" (at "shade" (hidden)))))`},
		`x.scene: y.prefab: in lamp.prefab there is no node "arm"`: {"y.prefab", `(prefab (transform (prefab "lamp.prefab#node/arm")))`},
		`there is no slot "Wood": table.mesh has "wood.material", "iron.material"`: {
			"y.prefab", `(prefab (transform (mesh "table.mesh" (material "oak.material" (slot "Wood")))))`},
		`rock.mesh is a Mesh, and only a Scene can be spawned`: {"y.prefab", `(prefab (transform (prefab "rock.mesh")))`},
	} {
		texts = append(texts, "lamp.prefab", lampPrefab, "x.scene", `(scene (transform "ok" (mesh "rock.mesh")) (transform (prefab "y.prefab")))`)
		d := dbtest.With(t, library(t, texts...)...)
		_, err := d.Spawn("x.scene")
		assert.ErrorContains(t, err, want)
		assert.Zero(t, d.Scene().Len())
		for _, info := range d.List("", "") {
			assert.Zero(t, info.Refs, info.Name)
		}
	}
}

func TestManyOverridesOfOnePrefab(t *testing.T) {
	var nodes, overrides strings.Builder
	for i := range 30 {
		fmt.Fprintf(&nodes, `(transform "n%d")`, i)
		// Neither the new child nor the new name may confuse a later override.
		fmt.Fprintf(&overrides, `(at "n%d" (position %d 0 0) (rename "n%d") (transform "n%d"))`, i, i, i+1, i+1)
	}
	d := dbtest.With(t, library(t, "row.prefab", "(prefab "+nodes.String()+")", "s.scene", `(scene (transform "t" (prefab "row.prefab" `+overrides.String()+`)))`)...)
	top := dbtest.Spawn(t, d, "s.scene")
	for i := range 30 {
		assert.Equal(t, simd.At(float32(i), 0, 0), d.Scene().Local(dbtest.Node(t, d, top, fmt.Sprintf("t/n%d", i+1))))
	}
}

func TestIDsAreDistinctAndSurviveRebuilding(t *testing.T) {
	d, first := office(t)
	g, second := d.Scene(), dbtest.Spawn(t, d, "office.scene")
	ids := map[handle.ID]bool{}
	for h := range g.Walk(g.Root()) {
		ids[g.ID(h)] = true
	}
	assert.Len(t, ids, 1+g.Len())

	grown := strings.Replace(deskPrefab, `(transform "left"`, `(transform "vase") (transform "left"`, 1)
	rebuilt := dbtest.With(t, library(t, "lamp.prefab", lampPrefab, "desk.prefab", grown, "office.scene", officeScene)...)
	for _, top := range []handle.Handle{first, second} {
		const path = "b/top/right/post/bulb"
		again := dbtest.Node(t, rebuilt, dbtest.Spawn(t, rebuilt, "office.scene"), path)
		assert.Equal(t, g.ID(dbtest.Node(t, d, top, path)), rebuilt.Scene().ID(again))
	}
}

// respawn reads a text into a database that has the office's prefabs, and spawns it.
func respawn(t *testing.T, source string) (*db.DB, handle.Handle) {
	d := dbtest.With(t, library(t, "lamp.prefab", lampPrefab, "desk.prefab", deskPrefab)...)
	scene, err := d.ReadText("office.scene", []byte(source), nil)
	require.NoError(t, err, source)
	top, err := d.Scene().Spawn(d.Scene().Root(), scene)
	require.NoError(t, err, source)
	return d, top
}

func TestTextToGraphToTextIsAFixedPoint(t *testing.T) {
	d, top := office(t)
	d.Update()
	canonical := written(t, d, top)
	formatted, err := text.Format("office.scene", []byte(canonical))
	require.NoError(t, err)
	assert.Equal(t, canonical, string(formatted))
	assert.NotContains(t, canonical, "(key")
	assert.Contains(t, canonical, `(at "top/right/post" (hidden))`)
	assert.Contains(t, canonical, `(light point (color 1 0.9 0.7) (intensity 40))`)

	for name, saved := range map[string]string{
		"canonical": canonical, "as typed": officeScene,
		"BOM and CRLF":      "\ufeff" + strings.ReplaceAll(officeScene, "\n", "\r\n"),
		"tabs and capitals": strings.NewReplacer("  ", "\t", "(transform", "(TRANSFORM", "10 0 0", "+1e1 0. .0", "door.lua", `.\Door.LUA`).Replace(officeScene),
	} {
		again, top := respawn(t, saved)
		assert.Equal(t, canonical, written(t, again, top), name)
	}
}

func TestMovingOneNodeChangesOneLine(t *testing.T) {
	for _, path := range []string{"a", "spare", "a/top/drawer/secret", "a/top/right/post"} {
		d, top := office(t)
		before := strings.Split(written(t, d, top), "\n")
		d.Scene().SetLocal(dbtest.Node(t, d, top, path), simd.At(7, 8, 9))
		after := strings.Split(written(t, d, top), "\n")
		require.Len(t, after, len(before))
		var changed []string
		for i, line := range after {
			if line != before[i] {
				changed = append(changed, line)
			}
		}
		require.Len(t, changed, 1, path)
		assert.Contains(t, changed[0], "(position 7 8 9)")
	}
}

func TestAPrefabOfAGapIsRefused(t *testing.T) {
	scene := dbtest.Text(t, "x.scene", `(scene (instance "y.prefab"))`)[0]
	scene.Deps[0] = asset.Dep{}
	_, err := dbtest.With(t, scene).Spawn("x.scene")
	require.EqualError(t, err, "x.scene: the scene of a prefab is a gap among the dependencies")
}
