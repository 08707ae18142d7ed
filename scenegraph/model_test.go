package scenegraph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// A naive is a node of the obvious pointer tree, or an attachment in one.
type naive struct {
	handle   handle.Handle
	parent   *naive
	children []*naive
	asset    string // "" for a transform
	local    simd.Transform
	hidden   bool
	tagged   bool
	stirred  bool // set, made or reparented since the last update
}

func (n *naive) each(visit func(*naive)) {
	visit(n)
	for _, child := range n.children {
		child.each(visit)
	}
}

func (n *naive) adopt(child *naive) *naive {
	child.parent, child.stirred, n.children = n, true, append(n.children, child)
	return child
}

func (n *naive) leave() {
	n.parent.children = slices.DeleteFunc(n.parent.children, func(sibling *naive) bool { return sibling == n })
}

// A model makes the same random edits to a graph and to a naive tree.
type model struct {
	*testing.T
	d       *db.DB
	g       *scenegraph.Graph
	random  *rand.Rand
	root    *naive
	nodes   []*naive // the transforms
	dead    []handle.Handle
	largest int // of the trees that it spawns
}

func TestRandomEditsAgainstANaiveTree(t *testing.T) {
	for seed, run := range []struct{ steps, largest int }{{600, 3}, {600, 12}, {500, 40}, {300, 400}, {100, 6000}} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := dbtest.With(t, library(t)...)
			m := &model{T: t, d: d, g: d.Scene(), random: rand.New(rand.NewPCG(uint64(seed), 7)), largest: run.largest}
			m.root = &naive{handle: m.g.Root(), local: simd.Identity(), stirred: true}
			for range run.steps {
				m.nodes = m.nodes[:0]
				m.root.each(func(n *naive) {
					if n.asset == "" {
						m.nodes = append(m.nodes, n)
					}
				})
				m.step()
				require.NoError(t, m.g.Check())
			}
			m.update()
			for _, h := range m.dead {
				require.Zero(t, m.g.Type(h))
			}
		})
	}
}

func (m *model) pick() *naive { return m.nodes[m.random.IntN(len(m.nodes))] }

func (m *model) step() {
	n := m.pick()
	switch action := m.random.IntN(20); {
	case action < 3:
		local := m.local()
		n.adopt(&naive{handle: create(m, m.g, n.handle, "made", local), local: local})
	case action < 4 && len(m.nodes) < 3*m.largest+20:
		m.spawn(n)
	case action < 8:
		n.local, n.stirred = m.local(), true
		require.True(m, m.g.SetLocal(n.handle, n.local))
	case action < 10:
		m.update()
	case n == m.root:
		require.Error(m, m.g.Destroy(n.handle))
	case action < 13:
		m.reparent(n, m.pick())
	case action < 14: // away and back, within one frame
		home := n.parent
		m.reparent(n, m.root)
		m.reparent(n, home)
	case action < 16:
		m.destroy(n)
	case action < 18:
		m.toggle(n, [...]string{"table.mesh", "bulb.light"}[action-16])
		if m.random.IntN(3) == 0 {
			m.toggle(n, "table.mesh")
			m.toggle(n, "table.mesh")
		}
	case action < 19:
		n.hidden = !n.hidden
		require.NoError(m, m.g.SetHidden(n.handle, n.hidden))
	default:
		n.tagged = true
		require.NoError(m, m.g.SetTags(n.handle, "tag"))
	}
}

func (m *model) local() simd.Transform {
	local := shapes.Locals(1, m.random.Uint64())[0]
	switch m.random.IntN(40) {
	case 0:
		local.Position.Y = float32(math.NaN())
	case 1:
		local.Scale = simd.Vec3{}
	case 2, 3:
		local.Scale.Z = 0
	case 4, 5, 6, 7:
		local.Scale.X = -1
	}
	return local
}

func (m *model) spawn(parent *naive) {
	tree := shapes.New(shapes.Names[m.random.IntN(len(shapes.Names))], 1+m.random.IntN(m.largest))
	top, nodes := plantIn(m, m.d, tree)
	require.NoError(m, m.g.Reparent(top, parent.handle, scenegraph.KeepLocal))
	made := []*naive{parent.adopt(&naive{handle: top, local: simd.Identity()})}
	for i, h := range nodes {
		made = append(made, made[tree.Parents[i]+1].adopt(&naive{handle: h, local: tree.Locals[i]}))
	}
}

func (m *model) reparent(n, parent *naive) {
	err := m.g.Reparent(n.handle, parent.handle, scenegraph.KeepLocal)
	for above := parent; above != nil; above = above.parent {
		if above == n {
			require.ErrorContains(m, err, "no cycles")
			return
		}
	}
	require.NoError(m, err)
	n.leave()
	parent.adopt(n)
}

func (m *model) destroy(n *naive) {
	require.NoError(m, m.g.Destroy(n.handle))
	n.leave()
	n.each(func(gone *naive) {
		if gone.asset != "bulb.light" {
			m.dead = append(m.dead, gone.handle)
		}
	})
}

// toggle attaches an asset, or detaches it if it is there.
func (m *model) toggle(n *naive, name string) {
	i := slices.IndexFunc(n.children, func(child *naive) bool { return child.asset == name })
	if i < 0 {
		n.adopt(&naive{handle: attach(m, m.d, n.handle, name), asset: name})
		return
	}
	require.NoError(m, m.g.Detach(n.handle, n.children[i].handle))
	n.children[i].leave()
}

// expectation is what the naive tree says that the graph's queries give.
type expectation struct {
	order, moved, tagged, drawn []handle.Handle
	uses                        map[string]int
}

func (m *model) update() {
	m.d.Update()
	want := expectation{uses: map[string]int{}}
	m.compare(m.root, exactOf(simd.Identity()), false, true, &want)
	same := func(want, got []handle.Handle, what string) {
		require.True(m, slices.Equal(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))), what)
	}
	require.True(m, slices.Equal(want.order, slices.Collect(m.g.Walk(m.g.Root()))), "order")
	same(want.moved, slices.Collect(m.g.Moved()), "moved")
	same(want.tagged, slices.Collect(m.g.Tagged("tag")), "tagged")
	var list scenegraph.DrawList
	m.g.Cull(&list, simd.Frustum{})
	same(slices.Concat(want.drawn, want.drawn), list.Instances, "drawn") // a table has two submeshes
	for _, name := range []string{"table.mesh", "bulb.light"} {
		info, _ := m.d.Info(dbtest.Find(m, m.d, name))
		require.Equal(m, want.uses[name], info.Refs, name)
	}
}

func (m *model) compare(n *naive, above exact, moved, shown bool, want *expectation) {
	world := above.mul(exactOf(n.local))
	moved, shown, n.stirred = moved || n.stirred, shown && !n.hidden, false
	got := m.g.World(n.handle)
	if !world.near(got) || m.g.Shown(n.handle) != shown {
		m.Fatalf("%v is at %v and shown is %v, want %v and %v", n.handle, got, !shown, world, shown)
	}
	want.order = append(want.order, n.handle)
	if moved {
		want.moved = append(want.moved, n.handle)
	}
	if n.tagged {
		want.tagged = append(want.tagged, n.handle)
	}
	children := slices.Collect(m.g.Children(n.handle))
	if !slices.EqualFunc(n.children, children, func(a *naive, b handle.Handle) bool { return a.handle == b }) {
		m.Fatalf("the children of %v are %v", n.handle, children)
	}
	for _, child := range n.children {
		want.uses[child.asset]++
		if child.asset == "" {
			m.compare(child, world, moved, shown, want)
		}
		if sum := world[0][3] + world[1][3] + world[2][3]; child.asset == "table.mesh" && !math.IsNaN(sum) {
			require.Less(m, m.g.Bounds(child.handle).Center().Sub(got.Column(3)).Length(), float32(1e-3), "bounds")
			if shown {
				want.drawn = append(want.drawn, child.handle)
			}
		}
	}
}
