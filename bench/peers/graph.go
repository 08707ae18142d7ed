//go:build peers

package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/bench/internal/stage"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/simd"
)

const million = 1_000_000

func graphContests() (contests []contest) {
	add := func(kind, shape string, n int, peer string, threads int, setup func(*stage.Stage) (*match, error)) {
		contests = append(contests, contest{fmt.Sprintf("%s/%s/%d", kind, shape, n), peer, func() (*match, error) {
			return onStage(shape, n, threads, setup)
		}})
	}
	for _, n := range []int{1000, 10_000, 100_000, million} {
		for _, shape := range shapes.Names {
			for _, peer := range []string{"cglm", "plain-c", "glm", "ready-made"} {
				add("update", shape, n, peer, 1, againstFlat(peer))
			}
			if n < million {
				add("update", shape, n, "go-tree", 1, againstGoTree)
			} else {
				add("update", shape, n, "copy", 1, func(s *stage.Stage) (*match, error) { return againstCopy(s, true) })
				add("update", shape, n, "plain-copy", 1, func(s *stage.Stage) (*match, error) { return againstCopy(s, false) })
			}
		}
	}
	for _, kind := range []string{"frame-bound", "frame-each"} {
		for _, peer := range []string{"cglm", "plain-c"} {
			add(kind, "rigs", 100_000, peer, 1, func(s *stage.Stage) (*match, error) {
				return frameMatch(s, newFlatTree(s.Tree, peer), kind == "frame-bound"), nil
			})
		}
	}
	for _, shape := range shapes.Names {
		add("parallel", shape, 100_000, "self", 2, func(s *stage.Stage) (*match, error) {
			return onStage(shape, len(s.Nodes), 1, func(one *stage.Stage) (*match, error) {
				check := func() error { return errors.Join(allComputed(s), identical(s, one)) }
				return &match{ours: s.UpdateAll, theirs: one.UpdateAll, check: check}, nil
			})
		})
	}
	add("sparse", "random", million, "self", 1, func(s *stage.Stage) (*match, error) { return againstFull(s, (*stage.Stage).Sparse) })
	add("still", "random", million, "self", 1, func(s *stage.Stage) (*match, error) {
		return againstFull(s, func(s *stage.Stage) func() { return s.Update })
	})
	add("edit", "rigs", million, "self", 1, func(s *stage.Stage) (*match, error) {
		return onStage("rigs", 10_000, 1, func(small *stage.Stage) (*match, error) { return editMatch(s, small) })
	})
	return contests
}

// onStage returns a match on a new stage, which is closed along with it.
func onStage(shape string, n, threads int, setup func(*stage.Stage) (*match, error)) (*match, error) {
	s, err := stage.New(shape, n, threads)
	if err != nil {
		return nil, err
	}
	m, err := setup(s)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	inner := m.close
	m.close = func() {
		if s.Close(); inner != nil {
			inner()
		}
	}
	return m, nil
}

// agree compares the stage's worlds with a peer's, allowing for rounding along a deep chain.
// A frame repeats the one before, so it also makes sure that the last one left nothing out.
func agree(s *stage.Stage, world func(i int) simd.Mat4) error {
	if err := allComputed(s); err != nil {
		return err
	}
	for i, h := range s.Nodes {
		ours, theirs := s.Graph.World(h).Mat4(), world(i)
		var size, difference float64
		for k := range ours {
			size, difference = max(size, math.Abs(float64(theirs[k]))), max(difference, math.Abs(float64(ours[k]-theirs[k])))
		}
		if !(difference <= 1e-3*size) {
			return fmt.Errorf("node %d is at %v, and for the peer at %v", i, ours, theirs)
		}
	}
	return nil
}

func allComputed(s *stage.Stage) error {
	if i := slices.IndexFunc(s.Nodes, func(h handle.Handle) bool { return !s.Graph.HasMoved(h) }); i >= 0 {
		return fmt.Errorf("the last update passed over node %d", i)
	}
	return nil
}

func identical(a, b *stage.Stage) error {
	for i := range a.Nodes {
		if a.Graph.World(a.Nodes[i]) != b.Graph.World(b.Nodes[i]) {
			return fmt.Errorf("the worlds of node %d differ", i)
		}
	}
	return nil
}

func againstFlat(peer string) func(*stage.Stage) (*match, error) {
	return func(s *stage.Stage) (*match, error) {
		f := newFlatTree(s.Tree, peer)
		return &match{ours: s.UpdateAll, theirs: f.update, check: func() error { return agree(s, f.world) }, close: f.free}, nil
	}
}

func againstGoTree(s *stage.Stage) (*match, error) {
	root, nodes := newGoTree(s.Tree)
	world := func(i int) simd.Mat4 { return nodes[i].world }
	return &match{ours: s.UpdateAll, theirs: root.update, check: func() error { return agree(s, world) }}, nil
}

// againstCopy races the memory limit. A copy computes no worlds, so cglm checks Quarry's.
func againstCopy(s *stage.Stage, pastCache bool) (*match, error) {
	n := len(s.Nodes)
	memory, err := vmem.Alloc((40 + 48) * n)
	if err != nil {
		return nil, err
	}
	from, to := raw.Slice[float32](memory[:40*n]), raw.Slice[float32](memory[40*n:])
	copy(raw.Bytes(from), raw.Bytes(s.Locals))
	return &match{ours: s.UpdateAll, theirs: func() { copyNodes(to, from, pastCache) }, close: func() { vmem.Free(memory) }, check: func() error {
		if to[len(to)-17] != from[len(from)-1] {
			return errors.New("the copy is incomplete")
		}
		f := newFlatTree(s.Tree, "cglm")
		defer f.free()
		f.update()
		return agree(s, f.world)
	}}, nil
}

// frameMatch writes every local and updates. Quarry is given the locals rig by rig,
// as an animation system makes them; the peer has them in its own layout, ready to copy.
func frameMatch(s *stage.Stage, f *flatTree, bound bool) *match {
	locals := shapes.Locals(len(s.Nodes), 1)
	columns, binding := f.columns(locals), s.Graph.Bind(s.Nodes)
	m := &match{ours: func() { s.SetEach(locals) }, check: func() error { return agree(s, f.world) }, close: f.free}
	m.theirs = func() {
		f.set(columns)
		f.update()
	}
	if bound {
		m.ours = func() {
			binding.Set(locals)
			s.Update()
		}
	}
	return m
}

// againstFull races a frame against a full update of a like scene that has had that frame once.
func againstFull(s *stage.Stage, frame func(*stage.Stage) func()) (*match, error) {
	return onStage("random", len(s.Nodes), 1, func(full *stage.Stage) (*match, error) {
		frame(full)()
		check := func() error { return errors.Join(allComputed(full), identical(s, full)) }
		return &match{ours: frame(s), theirs: full.UpdateAll, check: check}, nil
	})
}

func editMatch(large, small *stage.Stage) (*match, error) {
	var failure error
	churn := func(s *stage.Stage) func() {
		frame, err := s.Churn()
		failure = errors.Join(failure, err)
		return func() { failure = errors.Join(failure, frame()) }
	}
	m := &match{ours: churn(large), theirs: churn(small)}
	m.check = func() error { return errors.Join(failure, large.Graph.Check(), small.Graph.Check()) }
	return m, failure
}
