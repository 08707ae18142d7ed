package jobs

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
)

// Every goroutine pushes, pops and steals, from itself too and with a filter.
func TestDequesHandOutEachTaskOnce(t *testing.T) {
	const owners, each = 3, 30_000
	var deques [owners]deque
	var fences [2]Fence
	filters := []*Fence{nil, &fences[0], &fences[1]}
	taken := make([]atomic.Int32, owners*each)
	var wg sync.WaitGroup
	for o := range owners {
		wg.Go(func() {
			random, own := rand.New(rand.NewPCG(uint64(o), 0)), &deques[o]
			var got task
			pop := func(f *Fence) bool {
				t := own.top(f)
				if t == nil || !own.pop() {
					return false
				}
				got = *t
				return true
			}
			for pushed := 0; pushed < each; {
				f := filters[random.IntN(len(filters))]
				switch op := random.IntN(5); {
				case op < 2:
					if own.full() {
						own.makeRoom(1)
					}
					own.push(&Job{Run: nothing, Arg: o*each + pushed, Fence: &fences[pushed/8%2]}, nil)
					pushed++
				case op < 4 && pop(f), op == 4 && deques[random.IntN(owners)].steal(f, &got, own) > 0:
					if taken[got.arg].Add(1); !got.serves(f) {
						t.Errorf("task %d passed the wrong filter", got.arg)
					}
				}
			}
			for pop(nil) {
				taken[got.arg].Add(1)
			}
		})
	}
	wg.Wait()
	for i := range taken {
		if n := taken[i].Load(); n != 1 {
			t.Fatalf("task %d was taken %d times", i, n)
		}
	}
}
