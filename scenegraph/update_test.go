package scenegraph_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

func requireWorlds(t *testing.T, g *scenegraph.Graph, tree shapes.Tree, nodes []handle.Handle) {
	t.Helper()
	for i, want := range exactWorlds(tree) {
		if got := g.World(nodes[i]); !want.near(got) {
			t.Fatalf("node %d of %d is at %v, want %v", i, len(nodes), got, want)
		}
	}
}

func TestUpdateAgreesWithFloat64AtEverySize(t *testing.T) {
	d := dbtest.Open(t, db.Options{})
	for n := range 100 {
		tree := shapes.New("random", n)
		top, nodes := plantIn(t, d, tree)
		d.Update()
		requireWorlds(t, d.Scene(), tree, nodes)
		require.NoError(t, d.Scene().Destroy(top))
	}
}

func TestEveryShapeAcrossTiles(t *testing.T) {
	for _, shape := range shapes.Names {
		t.Run(shape, func(t *testing.T) {
			tree := shapes.New(shape, 13_001)
			d, _, nodes := plant(t, tree, 1)
			d.Update()
			requireWorlds(t, d.Scene(), tree, nodes)
			want := worldsOf(d.Scene(), nodes)
			for _, workers := range []int{2, 5} {
				other, _, nodes := plant(t, tree, workers)
				other.Update()
				require.True(t, slices.Equal(want, worldsOf(other.Scene(), nodes)), "the bits differ with %d workers", workers)
			}
		})
	}
}

func TestPartialUpdateHasTheBitsOfAFullOne(t *testing.T) {
	for _, shape := range shapes.Names {
		t.Run(shape, func(t *testing.T) {
			tree, random := shapes.New(shape, 9000), rand.New(rand.NewPCG(1, 1))
			d, top, nodes := plant(t, tree, 2)
			g := d.Scene()
			d.Update()
			for _, changes := range []int{1, 3, 40, 3000} {
				moved := make([]bool, len(nodes))
				for _, local := range shapes.Locals(changes, uint64(changes)) {
					i := random.IntN(len(nodes))
					require.True(t, g.SetLocal(nodes[i], local))
					moved[i] = true
				}
				d.Update()
				var want []handle.Handle
				for i, parent := range tree.Parents {
					if moved[i] = moved[i] || (parent >= 0 && moved[parent]); moved[i] {
						want = append(want, nodes[i])
					}
				}
				slices.Sort(want)
				require.True(t, slices.Equal(want, slices.Sorted(g.Moved())), "the wrong nodes moved")
				partial := worldsOf(g, nodes)
				g.SetLocal(top, simd.Identity())
				d.Update()
				require.True(t, slices.Equal(partial, worldsOf(g, nodes)))
			}
			d.Update()
			assert.Empty(t, slices.Collect(g.Moved()))
		})
	}
}

func TestNaNSpoilsOnlyItsSubtree(t *testing.T) {
	for _, shape := range shapes.Names {
		tree := shapes.New(shape, 5000)
		d, _, nodes := plant(t, tree, 1)
		d.Update()
		sound := tree.Locals[700]
		tree.Locals[700].Rotation.X = float32(math.NaN())
		d.Scene().SetLocal(nodes[700], tree.Locals[700])
		d.Update()
		requireWorlds(t, d.Scene(), tree, nodes)

		tree.Locals[700] = sound
		d.Scene().SetLocal(nodes[700], sound)
		d.Update()
		requireWorlds(t, d.Scene(), tree, nodes)
	}
}

func TestWorldsBetweenUpdates(t *testing.T) {
	d := dbtest.Open(t, db.Options{})
	g := d.Scene()
	parent := create(t, g, g.Root(), "parent", simd.At(1, 0, 0))
	child := create(t, g, parent, "child", simd.At(0, 2, 0))
	assert.Equal(t, simd.At(1, 2, 0).Affine(), g.World(child), "before its first update")
	d.Update()
	g.SetLocal(parent, simd.At(5, 0, 0))
	assert.Equal(t, simd.At(1, 2, 0).Affine(), g.World(child))
	assert.Equal(t, simd.At(5, 2, 0).Affine(), g.CurrentWorld(child))
	g.SetLocal(g.Root(), simd.At(0, 0, -7))
	d.Update()
	assert.Equal(t, []simd.Mat4{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 2, -7, 1}}, g.Matrices(nil, []handle.Handle{child}))
}

func TestLocalsCanBeSetFromSeveralJobs(t *testing.T) {
	const n, groups = 9000, 7
	tree := shapes.New("rigs", n)
	d, _, nodes := plant(t, tree, 4)
	g := d.Scene()
	d.Update()
	tree.Locals = shapes.Locals(n, 9)
	// Neighbouring lanes go to different jobs, which write by handle and by binding in turn.
	require.NoError(t, d.Jobs().For(groups, 1, func(lo, hi int) {
		for group := lo; group < hi; group++ {
			var mine []handle.Handle
			var locals []simd.Transform
			for i := group; i < n; i += groups {
				if group%2 == 0 {
					g.SetLocal(nodes[i], tree.Locals[i])
				} else {
					mine, locals = append(mine, nodes[i]), append(locals, tree.Locals[i])
				}
			}
			g.Bind(mine).Set(locals)
		}
	}))
	d.Update()
	requireWorlds(t, g, tree, nodes)
}

func TestBindingStaysRightThroughEdits(t *testing.T) {
	const n = 6400
	d, top, nodes := plant(t, shapes.New("rigs", n), 1)
	g := d.Scene()
	binding := g.Bind(nodes) // while the nodes are still staged
	for frame := range 30 {
		locals := shapes.Locals(n, uint64(frame))
		binding.Set(locals)
		d.Update()
		for i, h := range nodes {
			if g.Has(h) && (g.Local(h) != locals[i] || !g.HasMoved(h)) {
				t.Fatalf("frame %d: node %d was not set", frame, i)
			}
		}
		if rig := nodes[frame*shapes.RigJoints]; frame%10 == 8 {
			require.NoError(t, g.Reparent(rig, top, scenegraph.KeepLocal))
		} else if frame%10 == 9 {
			require.NoError(t, g.Destroy(rig))
			stranger := create(t, g, top, "stranger", simd.At(1, 2, 3))
			binding.Set(locals)
			require.Equal(t, simd.At(1, 2, 3), g.Local(stranger))
		}
	}
	assert.Panics(t, func() { binding.Set(nil) })
}

func TestSteadyFrameAllocatesNothing(t *testing.T) {
	d, top, nodes := plant(t, shapes.New("random", 20_000), 2)
	g, locals := d.Scene(), shapes.Locals(len(nodes), 1)
	d.Update()
	binding := g.Bind(nodes)
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		g.SetLocal(top, simd.Identity())
		binding.Set(locals)
		d.Update()
		for h := range g.Moved() {
			g.World(h)
		}
		d.Update()
	}))
}

func TestANodeTakesAtMost224Bytes(t *testing.T) {
	const n = 100_000
	for _, shape := range shapes.Names {
		d, _, _ := plant(t, shapes.New(shape, n), 1)
		d.Update()
		assert.LessOrEqual(t, d.Scene().Bytes()/n, 224, shape)
		require.NoError(t, d.Close())
	}
}

func TestStreamingGivesTheSameBitsAndBounds(t *testing.T) {
	for _, shape := range shapes.Names {
		var worlds, visible [2][]simd.Affine
		for streamed := range 2 {
			d := dbtest.With(t, library(t)...)
			g := d.Scene()
			if streamed == 1 {
				g.ShrinkCache()
			}
			top, nodes := plantIn(t, d, shapes.New(shape, 13_001))
			for i := 0; i < len(nodes); i += 29 {
				attach(t, d, nodes[i], "rock.mesh")
			}
			for frame := range 3 {
				g.SetLocal(top, simd.At(float32(frame), 0, -5))
				d.Update()
			}
			g.SetLocal(nodes[12_000], simd.At(1, 2, 3)) // needs its parent's world as it was streamed
			d.Update()
			worlds[streamed] = worldsOf(g, nodes)
			for draw := range g.Visible(simd.Perspective(20, 1, 0.5, 25).Frustum()) {
				visible[streamed] = append(visible[streamed], draw.World)
			}
		}
		assert.True(t, slices.Equal(worlds[0], worlds[1]), shape)
		assert.True(t, len(visible[0]) > 0 && slices.Equal(visible[0], visible[1]), shape)
	}
}
