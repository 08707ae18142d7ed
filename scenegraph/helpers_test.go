package scenegraph_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

// exact is an affine matrix in double precision, computed without the simd package.
type exact [3][4]float64

func exactOf(t simd.Transform) (m exact) {
	x, y, z, w := float64(t.Rotation.X), float64(t.Rotation.Y), float64(t.Rotation.Z), float64(t.Rotation.W)
	rotation := [3][3]float64{
		{1 - 2*(y*y+z*z), 2 * (x*y - w*z), 2 * (x*z + w*y)},
		{2 * (x*y + w*z), 1 - 2*(x*x+z*z), 2 * (y*z - w*x)},
		{2 * (x*z - w*y), 2 * (y*z + w*x), 1 - 2*(x*x+y*y)},
	}
	for r, position := range [3]float32{t.Position.X, t.Position.Y, t.Position.Z} {
		for c, scale := range [3]float32{t.Scale.X, t.Scale.Y, t.Scale.Z} {
			m[r][c] = rotation[r][c] * float64(scale)
		}
		m[r][3] = float64(position)
	}
	return m
}

func (a exact) mul(b exact) (m exact) {
	for r := range m {
		m[r][3] = a[r][3]
		for c := range m[r] {
			for k := range b {
				m[r][c] += a[r][k] * b[k][c]
			}
		}
	}
	return m
}

// near reports whether got is a, with NaN in the same places.
func (a exact) near(got simd.Affine) bool {
	size := 1.0
	for _, row := range a {
		for _, x := range row {
			if !math.IsNaN(x) {
				size = max(size, math.Abs(x))
			}
		}
	}
	for r, row := range a {
		for c, x := range row {
			if y := float64(got[r][c]); math.IsNaN(x) != math.IsNaN(y) || math.Abs(x-y) > 5e-4*size {
				return false
			}
		}
	}
	return true
}

func exactWorlds(t shapes.Tree) []exact {
	worlds := make([]exact, len(t.Parents))
	for i, parent := range t.Parents {
		if worlds[i] = exactOf(t.Locals[i]); parent >= 0 {
			worlds[i] = worlds[parent].mul(worlds[i])
		}
	}
	return worlds
}

// plant spawns a tree in a new database, and returns its nodes in order.
func plant(t testing.TB, tree shapes.Tree, workers int) (*db.DB, handle.Handle, []handle.Handle) {
	t.Helper()
	d := dbtest.Open(t, db.Options{Jobs: jobs.Options{Workers: workers}})
	top, nodes := plantIn(t, d, tree)
	return d, top, nodes
}

func plantIn(t testing.TB, d *db.DB, tree shapes.Tree) (handle.Handle, []handle.Handle) {
	t.Helper()
	draft, err := tree.Draft("tree.scene")
	require.NoError(t, err)
	scene, err := d.Create(draft.As(asset.Dep{}))
	require.NoError(t, err)
	top, err := d.Scene().Spawn(d.Scene().Root(), scene)
	require.NoError(t, err)
	d.Release(scene)
	return top, slices.Collect(func(yield func(handle.Handle) bool) {
		for i := range tree.Parents {
			yield(d.Scene().Keyed(top, shapes.Key(i)))
		}
	})
}

func worldsOf(g *scenegraph.Graph, nodes []handle.Handle) []simd.Affine {
	worlds := make([]simd.Affine, len(nodes))
	for i, h := range nodes {
		worlds[i] = g.World(h)
	}
	return worlds
}

func create(t testing.TB, g *scenegraph.Graph, parent handle.Handle, name string, local simd.Transform) handle.Handle {
	t.Helper()
	h, err := g.Create(parent, name, local)
	require.NoError(t, err)
	return h
}

func attach(t testing.TB, d *db.DB, node handle.Handle, name string) handle.Handle {
	t.Helper()
	h, err := d.Scene().Attach(node, dbtest.Find(t, d, name))
	require.NoError(t, err)
	return h
}

// library returns a few assets of each kind, and the given texts, as name and source in turn.
func library(t testing.TB, texts ...string) []*asset.Draft {
	t.Helper()
	script, record := asset.ScriptType.New()
	record.Source = script.AddPart([]byte("open()"))
	drafts := []*asset.Draft{
		dbtest.Material("wood.material"), dbtest.Material("iron.material"), dbtest.Material("oak.material"),
		dbtest.Mesh(t, "rock.mesh"), dbtest.Mesh(t, "table.mesh", "wood.material", "iron.material"),
		asset.LightType.Draft(asset.Light{Intensity: 1}).As(asset.Named("bulb.light")),
		script.As(asset.Named("door.lua")),
	}
	for i := 0; i < len(texts); i += 2 {
		drafts = append(drafts, dbtest.Text(t, texts[i], texts[i+1])...)
	}
	return drafts
}

func written(t testing.TB, d *db.DB, node handle.Handle) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteText(&b, node, text.WriteOptions{}))
	return b.String()
}

func paths(g *scenegraph.Graph, nodes func(func(handle.Handle) bool)) (all []string) {
	for h := range nodes {
		if g.Name(h) != "" {
			all = append(all, g.Path(h))
		}
	}
	return all
}
