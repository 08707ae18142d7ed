package blender_test

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/blendertest"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// A studio is one test's use of Blender: an empty scene, and a project folder.
type studio struct {
	*testing.T
	blender *blendertest.Blender
	root    string
}

func newStudio(t *testing.T, b *blendertest.Blender) studio {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s := studio{t, b, root}
	s.do(`
		import os, stages, truth
		from kit import *
		reset()
		root, objects = args[0], lambda name: bpy.data.objects[name]`, root)
	return s
}

func (s studio) do(code string, args ...any) { s.Helper(); s.blender.Do(s, code, args...) }

func get[T any](s studio, code string, args ...any) T {
	s.Helper()
	return blendertest.Get[T](s, s.blender, code, args...)
}

func (s studio) path(name string) string { return filepath.Join(s.root, filepath.FromSlash(name)) }

func (s studio) write(name, content string) {
	require.NoError(s, os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	require.NoError(s, os.WriteFile(s.path(name), []byte(content), 0o666))
}

func (s studio) read(name string) []byte {
	data, err := os.ReadFile(s.path(name))
	require.NoError(s, err)
	return data
}

// problems returns what the panel lists.
func (s studio) problems() []string {
	return get[[]string](s, `[str(problem) for problem in addon.report.latest]`)
}

// export uses File > Export, and plays the result.
func (s studio) export() game {
	s.Helper()
	s.do(`assert bpy.ops.export_scene.quarry(filepath=args[0]) == {"FINISHED"}`, s.path("level.pak"))
	return s.play(s.path("level.pak"))
}

// play checks a pak as quarry verify does, and spawns its main scene.
func (s studio) play(path string) game {
	s.Helper()
	r, err := pak.Open(path, pak.Options{})
	require.NoError(s, err)
	defer r.Close()
	require.NoError(s, r.Verify(asset.NewRegistry()))
	d := dbtest.Open(s, db.Options{}, path)
	require.Empty(s, d.CheckLinks())
	main, ok := r.Main()
	require.True(s, ok)
	return s.spawn(d, main.Dep().Name)
}

func (s studio) spawn(d *db.DB, scene string) game {
	s.Helper()
	_, err := d.Load(s.Context(), scene)
	require.NoError(s, err)
	g := game{s, d, scene, dbtest.Spawn(s, d, scene)}
	d.Update()
	return g
}

// A game has the studio's scene spawned.
type game struct {
	studio
	db    *db.DB
	scene string
	top   handle.Handle
}

func (g game) node(name string) handle.Handle { g.Helper(); return dbtest.Node(g, g.db, g.top, name) }

func (g game) part(label string) handle.Handle {
	g.Helper()
	return dbtest.Find(g, g.db, g.scene+"#"+label)
}

func (g game) draft(label string) *asset.Draft {
	g.Helper()
	d, err := g.db.Draft(g.part(label))
	require.NoError(g, err)
	return d
}

// labels lists the scene's parts of one type.
func (g game) labels(typeName string) (labels []string) {
	for _, info := range g.db.List("", typeName) {
		if label, ok := strings.CutPrefix(info.Name, g.scene+"#"); ok {
			labels = append(labels, label)
		}
	}
	return labels
}

// A view is what truth.py returns.
type view struct {
	Worlds   map[string]simd.Affine
	Surfaces map[string]surface
}

type surface struct {
	Points    [][3]float32
	Triangles int
}

// view returns what the game shows, by the names of the scene's own nodes.
func (g game) view() view {
	graph, v := g.db.Scene(), view{map[string]simd.Affine{}, map[string]surface{}}
	objects := get[[]string](g.studio, `[obj.name for obj in bpy.context.scene.objects]`)
	bones := get[map[string][]string](g.studio, `{obj.name: obj.pose.bones.keys() for obj in bpy.data.objects if obj.pose}`)
	var visit func(h handle.Handle, owner string)
	visit = func(h handle.Handle, owner string) {
		switch graph.Type(h) {
		case asset.TransformType.ID():
			name := graph.Name(h)
			_, seen := v.Worlds[owner+"/"+name]
			if root, _ := graph.Instance(h); root == g.top && !seen && slices.Contains(bones[owner], name) {
				v.Worlds[owner+"/"+name] = graph.World(h)
			} else if root == g.top && slices.Contains(objects, name) {
				owner, v.Worlds[name] = name, graph.World(h)
			}
			for child := range graph.Children(h) {
				visit(child, owner)
			}
		case asset.MeshInstanceType.ID():
			if graph.Shown(graph.Parent(h)) {
				v.Surfaces[owner] = g.addSurface(v.Surfaces[owner], h)
			}
		}
	}
	visit(g.top, "")
	return v
}

func (g game) addSurface(s surface, instance handle.Handle) surface {
	points, err := g.db.Animator().PosedVertices(nil, instance)
	require.NoError(g, err)
	for _, p := range points {
		s.Points = append(s.Points, [3]float32{p.X, p.Y, p.Z})
	}
	mesh := db.Get(g.db, asset.MeshInstanceType, instance).Mesh
	s.Triangles += int(db.Get(g.db, asset.MeshType, mesh).Levels.In(g.db.Tables(mesh))[0].IndexCount) / 3
	return s
}

// matchesBlender holds every world matrix and vertex to Blender's own: to 1e-4, or to float32's
// precision in a scene that is over 100 m across.
func (g game) matchesBlender() {
	g.Helper()
	want, got := get[view](g.studio, `truth.view()`), g.view()
	require.NotEmpty(g, want.Worlds)
	tolerance := max(1e-4, 1e-6*want.reach())
	for name, world := range want.Worlds {
		placed, ok := got.Worlds[name]
		if assert.True(g, ok, "there is no %s", name) {
			assert.InDeltaSlice(g, numbers(world), numbers(placed), tolerance, "the world of %s", name)
		}
	}
	assert.Len(g, got.Surfaces, len(want.Surfaces))
	for name, w := range want.Surfaces {
		s := got.Surfaces[name]
		assert.Equal(g, w.Triangles, s.Triangles, "the triangles of %s", name)
		assert.Zero(g, strays(w.Points, s.Points, tolerance)+strays(s.Points, w.Points, tolerance), "the vertices of %s", name)
	}
}

func numbers(a simd.Affine) []float32 { return slices.Concat(a[0][:], a[1][:], a[2][:]) }

func (v view) reach() (most float64) {
	for _, world := range v.Worlds {
		most = max(most, float64(slices.Max(numbers(world))), -float64(slices.Min(numbers(world))))
	}
	for _, s := range v.Surfaces {
		for _, p := range s.Points {
			most = max(most, float64(slices.Max(p[:])), -float64(slices.Min(p[:])))
		}
	}
	return most
}

// strays counts the points that have none of the others within the tolerance on every axis.
func strays(points, others [][3]float32, tolerance float64) (count int) {
	along := func(p [3]float32) float64 { return 0.5*float64(p[0]) + 0.31*float64(p[1]) + 0.19*float64(p[2]) }
	others = slices.SortedFunc(slices.Values(others), func(a, b [3]float32) int { return cmp.Compare(along(a), along(b)) })
	search := func(at float64) int {
		i, _ := slices.BinarySearchFunc(others, at, func(p [3]float32, at float64) int { return cmp.Compare(along(p), at) })
		return i
	}
	for _, p := range points {
		near := func(q [3]float32) bool {
			return slices.EqualFunc(p[:], q[:], func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance })
		}
		if !slices.ContainsFunc(others[search(along(p)-tolerance):search(along(p)+tolerance)], near) {
			count++
		}
	}
	return count
}
