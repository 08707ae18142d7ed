//go:build peers

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/bench/internal/stage"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
)

func runtimeContests() []contest {
	return []contest{
		{"load/100000", "assimp", loadMatch},
		{"lookup/10000", "slice", lookupMatch},
		{"gc/1000000", "go-tree", func() (*match, error) { return onStage("rigs", million, 1, gcMatch) }},
	}
}

// lookupMatch reads one field of each of 10,000 records, in a random order.
func lookupMatch() (*match, error) {
	const n = 10_000
	d, err := db.Open(db.Options{})
	if err != nil {
		return nil, err
	}
	lights, made := make([]asset.Light, n), make([]handle.Handle, n)
	for i := range lights {
		lights[i].Kind = asset.LightKind(i % 3)
		if made[i], err = d.Create(asset.LightType.Draft(lights[i])); err != nil {
			return nil, errors.Join(err, d.Close())
		}
	}
	random := rand.New(rand.NewPCG(1, 5))
	indices, handles := make([]int, n), make([]handle.Handle, n)
	for k := range indices {
		indices[k] = random.IntN(n)
		handles[k] = made[indices[k]]
	}
	var ours, theirs asset.LightKind
	view := db.View(d, asset.LightType)
	return &match{
		ours:   func() { ours = sumByHandle(view, handles) },
		theirs: func() { theirs = sumByIndex(lights, indices) },
		close:  func() { d.Close() },
		check: func() error {
			if ours != theirs {
				return fmt.Errorf("the sums are %d and %d", ours, theirs)
			}
			return nil
		},
	}, nil
}

//go:noinline
func sumByHandle(lights db.Pool[asset.Light], handles []handle.Handle) (sum asset.LightKind) {
	for _, h := range handles {
		if light := lights.Get(h); light != nil {
			sum += light.Kind
		}
	}
	return sum
}

//go:noinline
func sumByIndex(lights []asset.Light, indices []int) (sum asset.LightKind) {
	for _, i := range indices {
		sum += lights[i].Kind
	}
	return sum
}

// gcMatch times one collection. The pointer tree exists only during its own turns.
// Before each turn the heap's free pages go back to the OS, or the runtime would be
// handing back the tree's on another thread while the collection is timed.
func gcMatch(s *stage.Stage) (*match, error) {
	var root *goNode
	return &match{
		ours: runtime.GC, theirs: runtime.GC,
		beforeOurs: func() {
			root = nil
			debug.FreeOSMemory()
		},
		beforeTheirs: func() {
			root, _ = newGoTree(s.Tree)
			debug.FreeOSMemory()
		},
		check: func() error {
			count := 0
			for pending := []*goNode{root}; len(pending) > 0; count++ {
				pending = append(pending[1:], pending[0].children...)
			}
			if count != s.Graph.Len() {
				return fmt.Errorf("%d nodes survived, and of the peer's %d", s.Graph.Len(), count)
			}
			return nil
		},
	}, nil
}
