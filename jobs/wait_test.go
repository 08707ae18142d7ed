package jobs

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fib(w *Worker, n int) int {
	if n < 2 {
		return n
	}
	var f Fence
	var a int
	w.Submit(Job{Fence: &f, Run: func(w *Worker, _ int) { a = fib(w, n-1) }})
	b := fib(w, n-2)
	if err := w.Wait(&f); err != nil {
		panic(err)
	}
	return a + b
}

func TestForkJoin(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		for _, streamers := range []int{0, 1, 2} {
			s.SetStreamers(streamers)
			var f Fence
			var got int
			s.Submit(Job{Stream: streamers > 0, Fence: &f, Run: func(w *Worker, _ int) { got = fib(w, 19) }})
			require.NoError(t, s.Wait(&f))
			assert.Equal(t, 4181, got)
		}
	})
}

func TestWaitHelpsWhenEveryWorkerIsBusy(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		defer occupy(s)()
		for _, isStream := range []bool{false, true} {
			var first, last Fence
			var j journal
			s.Submit(Job{Run: j.note, Arg: 1, Stream: isStream, Fence: &first})
			s.After(&first, Job{Run: j.note, Arg: 2, Stream: isStream, Fence: &last})
			require.NoError(t, s.Wait(&last))
			assert.Equal(t, []int{1, 2}, j.args)
		}
	})
}

// Each job waits for the one before it. A waiter that ran the next job on its own
// stack could never return.
func TestWaiterDoesNotBuryItself(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		const n = 200
		fences := make([]Fence, n+1)
		var started atomic.Int32
		var j journal
		fences[0].Add(1)
		for i := range n {
			s.Submit(Job{Arg: i, Fence: &fences[i+1], Run: func(w *Worker, i int) {
				started.Add(1)
				assert.NoError(t, w.Wait(&fences[i]))
				j.note(w, i)
			}})
		}
		eventually(t, "all are waiting", func() bool { return started.Load() == n })
		fences[0].Finish(nil)
		require.NoError(t, s.Wait(&fences[n]))
		assert.Len(t, j.args, n)
		assert.IsIncreasing(t, j.args)
		eventually(t, "the stand-ins are forgotten", func() bool {
			s.Submit(Job{Run: nothing})
			return len(*s.all.Load()) < n/4
		})
	})
}

func TestWaiterLeavesJobsThatNeedItToReturn(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		var first, later, all Fence
		later.Add(1)
		s.Submit(Job{Fence: &all, Run: func(w *Worker, _ int) {
			w.Submit(Job{Run: nothing, Fence: &first})
			w.Submit(Job{Fence: &all, Run: func(w *Worker, _ int) { assert.NoError(t, w.Wait(&later)) }})
			assert.NoError(t, w.Wait(&first))
			later.Finish(nil)
		}})
		require.NoError(t, s.Wait(&all))
	})
}

// Jobs of every kind wait for random earlier ones, while the cap keeps changing.
func TestRandomGraphsFinish(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		var users sync.WaitGroup
		for seed := range uint64(4) {
			users.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				for range 20 {
					runGraph(t, s, random)
				}
			})
		}
		users.Wait()
	})
}

func runGraph(t *testing.T, s *Scheduler, random *rand.Rand) {
	const n = 30
	fences, depth, want := make([]Fence, n), make([]int, n), make([]int, n)
	for i := 1; i < n; i++ {
		earlier, kind := random.IntN(i), random.IntN(4)
		want[i] = want[earlier] + 1
		job := Job{Stream: random.IntN(2) == 0, Priority: Priority(random.IntN(4)) + Low, Fence: &fences[i]}
		job.Run = func(w *Worker, _ int) {
			assert.NoError(t, w.Wait(&fences[earlier]))
			switch kind {
			case 1:
				assert.Equal(t, 8, fib(w, 6))
			case 2:
				var sum atomic.Int64
				assert.NoError(t, w.For(9, 2, func(lo, hi int) { sum.Add(int64(hi - lo)) }))
				assert.EqualValues(t, 9, sum.Load())
			}
			depth[i] = depth[earlier] + 1
		}
		if kind == 3 {
			s.After(&fences[earlier], job)
		} else {
			s.Submit(job)
		}
	}
	s.SetStreamers(random.IntN(3))
	for _, i := range random.Perm(n) {
		assert.NoError(t, s.Wait(&fences[i]))
	}
	assert.Equal(t, want, depth)
}

// With one worker and no other waiter, each child is still on the deque when its parent waits.
func TestAChildFailsAloneInsideWait(t *testing.T) {
	s := start(t, Options{Workers: 1})
	var parent, children Fence
	var errs []string
	ran := 0
	fork := func(w *Worker, child func(*Worker, int)) {
		w.Submit(Job{Run: func(*Worker, int) { ran++ }, Fence: &children})
		w.Submit(Job{Run: child, Name: "child", Fence: &children})
		errs = append(errs, fmt.Sprint(w.Wait(&children), ran))
	}
	done := make(chan struct{})
	s.Submit(Job{Name: "parent", Fence: &parent, Run: func(w *Worker, _ int) {
		fork(w, func(*Worker, int) { panic("boom") })
		fork(w, nothing)
		fork(w, func(*Worker, int) { runtime.Goexit() })
	}})
	s.After(&parent, Job{Run: func(*Worker, int) { close(done) }})
	<-done
	require.Equal(t, []string{`job "child" panicked: boom 1`, "<nil> 2"}, errs)
	require.EqualError(t, parent.Err(), `job "parent" called runtime.Goexit`)
	require.EqualError(t, s.Wait(&children), `job "child" called runtime.Goexit`)
	require.Equal(t, 3, ran)
}
