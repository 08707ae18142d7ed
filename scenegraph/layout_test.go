package scenegraph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// regularTree returns a tree in which nearly all nodes of a level have equally many
// children. Its woven blocks lie beside plain ones, and its long limbs make a trunk.
func regularTree(random *rand.Rand, n int) shapes.Tree {
	var parents []int
	for len(parents) < n {
		stem := random.IntN(2) * random.IntN(300)
		level := slices.Repeat([]int{random.IntN(len(parents)+1) - 1}, 1+random.IntN(40))
		for depth := 0; len(level) > 0 && len(level) < 2000 && len(parents) < n; depth++ {
			children := random.IntN(5)
			if depth < stem {
				children = 1
			}
			var next []int
			for _, parent := range level {
				next, parents = append(next, slices.Repeat([]int{len(parents)}, children)...), append(parents, parent)
			}
			level = next[min(len(next), random.IntN(20)/19):]
		}
	}
	return shapes.Tree{Parents: parents[:n], Locals: shapes.Locals(n, 0)}
}

func TestRunsOfChangesInRegularTrees(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			tree := regularTree(random, 500+random.IntN(12_000))
			d, top, nodes := plant(t, tree, 1+int(seed%2))
			g := d.Scene()
			g.ShrinkCache()
			d.Update()
			for range 6 {
				// Moved lists the nodes as they lie, so a stretch of its list cuts through blocks anywhere.
				g.SetLocal(top, simd.Identity())
				d.Update()
				laid := slices.DeleteFunc(slices.Collect(g.Moved()), func(h handle.Handle) bool { return h == top })
				stirred := map[handle.Handle]bool{}
				for range 1 + random.IntN(4) {
					run := laid[random.IntN(len(laid)):]
					run = run[:min(len(run), 1+random.IntN(1<<random.IntN(9)))]
					g.Bind(run).Set(shapes.Locals(len(run), random.Uint64()))
					for _, h := range run {
						stirred[h] = true
					}
				}
				if i := random.IntN(len(nodes)); random.IntN(2) == 0 {
					require.NoError(t, g.Reparent(nodes[i], top, scenegraph.KeepLocal))
					tree.Parents[i], stirred[nodes[i]] = -1, true
				}
				d.Update()

				for i, h := range nodes {
					tree.Locals[i] = g.Local(h)
					if stirred[g.Parent(h)] {
						stirred[h] = true
					}
					if g.HasMoved(h) != stirred[h] {
						t.Fatalf("HasMoved of node %d is %t", i, g.HasMoved(h))
					}
				}
				requireWorlds(t, g, tree, nodes)
			}
			require.NoError(t, g.Check())
		})
	}
}

func TestBindingPassesOverStaleHandlesAndSurvivesRepeatedOnes(t *testing.T) {
	tree, random := shapes.New("bushy", 600), rand.New(rand.NewPCG(1, 2))
	d, top, nodes := plant(t, tree, 1)
	g := d.Scene()
	gone := create(t, g, top, "gone", simd.Identity())
	d.Update()
	require.NoError(t, g.Destroy(gone))

	tree.Locals = shapes.Locals(len(nodes), 1)
	list, locals := append(slices.Clone(nodes), 0, gone), append(slices.Clone(tree.Locals), simd.Transform{}, simd.Transform{})
	for range 100 {
		i := random.IntN(len(list))
		list, locals = append(list, list[i]), append(locals, locals[i])
	}
	g.Bind(list).Set(locals)
	d.Update()
	requireWorlds(t, g, tree, nodes)
}
