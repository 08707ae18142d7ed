package jobs

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDefaultWorkers(t *testing.T) {
	assert.Equal(t, runtime.GOMAXPROCS(0), start(t, Options{}).Workers())
}

func TestEveryJobRunsOnce(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		const parents, children = 40, 500
		var f Fence
		runs := make([]int, parents*children)
		child := func(_ *Worker, i int) { runs[i]++ }
		for p := range parents {
			s.Submit(Job{Arg: p, Stream: p%4 == 0, Fence: &f, Run: func(w *Worker, p int) {
				for c := range children {
					w.Submit(Job{Run: child, Arg: p*children + c, Fence: &f})
				}
			}})
		}
		require.NoError(t, s.Wait(&f))
		for i, n := range runs {
			if n != 1 {
				t.Fatalf("job %d ran %d times", i, n)
			}
		}
	})
}

// The pauses sweep across the moment at which a spinning worker parks.
func TestJobsProgressWithoutAWaiter(t *testing.T) {
	eachSize(t, func(_ *testing.T, s *Scheduler) {
		ran := make(chan struct{})
		for i := range 200 {
			s.Submit(Job{Stream: i%2 == 0, Run: func(*Worker, int) { ran <- struct{}{} }})
			<-ran
			for until := now() + time.Duration(i)*idleSpin/100; now() < until; {
				runtime.Gosched()
			}
		}
	})
}

func TestIdleWorkersPark(t *testing.T) {
	s := start(t, Options{Workers: 4})
	require.NoError(t, s.For(100, 1, func(int, int) {}))
	eventually(t, "all asleep", func() bool { return s.sleepers.Load() == 3 })
}

func TestOrderOfWork(t *testing.T) {
	s := start(t, Options{Workers: 1})
	release := occupy(s)
	var j journal
	for _, job := range []Job{
		{Arg: 11, Stream: true, Priority: Low},
		{Arg: 10, Stream: true, Priority: Critical},
		{Arg: 8, Priority: Low},
		{Arg: 9, Priority: -100},
		{Arg: 6},
		{Arg: 7},
		{Arg: 5, Priority: High},
		{Arg: 0, Priority: 100},
	} {
		job.Run = j.note
		s.Submit(job)
	}
	s.Submit(Job{Priority: Critical, Run: func(w *Worker, _ int) {
		for arg := 4; arg > 0; arg-- {
			w.Submit(Job{Run: j.note, Arg: arg})
		}
	}})
	release()
	s.Close()
	assert.Equal(t, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, j.args)
}

func TestThiefTakesTheOldestChild(t *testing.T) {
	s := start(t, Options{Workers: 3})
	ran := make(chan int, 3)
	first := make(chan int)
	s.Submit(Job{Run: func(w *Worker, _ int) {
		for i := range 3 {
			w.Submit(Job{Arg: i, Run: func(_ *Worker, i int) { ran <- i }})
		}
		first <- <-ran
	}})
	assert.Equal(t, 0, <-first)
}

func TestPanicFailsOnlyItsJob(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		cause := errors.New("boom")
		var bad, good Fence
		var ran atomic.Int32
		s.Submit(Job{Fence: &good, Run: func(w *Worker, _ int) {
			for i := range 100 {
				w.Submit(Job{Name: "child", Arg: i, Fence: &bad, Run: func(_ *Worker, i int) {
					if i == 50 {
						panic(cause)
					}
					ran.Add(1)
				}})
			}
		}})
		require.NoError(t, s.Wait(&good))
		err := s.Wait(&bad)
		require.EqualError(t, err, `job "child" panicked: boom`)
		assert.ErrorIs(t, err, cause)
		p, _ := errors.AsType[*PanicError](err)
		assert.Contains(t, string(p.Stack), "TestPanicFailsOnlyItsJob")
		assert.EqualValues(t, 99, ran.Load())
	})
}

func TestWorkerSurvivesJobsWithoutAFence(t *testing.T) {
	told := make(chan error)
	s := start(t, Options{Workers: 1, OnPanic: func(p *PanicError) { told <- p }})
	for range 2 {
		s.Submit(Job{Run: func(*Worker, int) { panic(7) }})
		assert.EqualError(t, <-told, "a job panicked: 7")
		s.Submit(Job{Stream: true, Run: func(*Worker, int) { runtime.Goexit() }})
		assert.EqualError(t, <-told, "a job called runtime.Goexit")
	}
}

func TestMisusePanics(t *testing.T) {
	s := start(t, Options{})
	var f Fence
	assert.PanicsWithValue(t, "jobs: Job.Run is nil", func() { s.Submit(Job{Fence: &f}) })
	assert.Panics(t, func() { s.After(&f, Job{Run: nothing, Fence: &f}) })
	assert.Panics(t, func() { f.Add(-1) })
	assert.Panics(t, func() { f.Finish(nil) })
	assert.True(t, f.Done())
}

func TestCloseRunsWhatIsQueued(t *testing.T) {
	before := runtime.NumGoroutine()
	for workers := 1; workers < 5; workers++ {
		s := New(Options{Workers: workers, Streamers: 1})
		var ran atomic.Int32
		var chain func(*Worker, int)
		chain = func(w *Worker, left int) {
			if ran.Add(1); left > 1 {
				w.Submit(Job{Run: chain, Arg: left - 1})
			}
		}
		for i := range 100 {
			s.Submit(Job{Run: chain, Arg: 10, Stream: i%2 == 0})
		}
		s.Close()
		assert.EqualValues(t, 1000, ran.Load())
		check(t, s)
	}
	// Eventually runs its condition on one more goroutine.
	eventually(t, "no goroutine is left", func() bool { return runtime.NumGoroutine() <= before+1 })
}

func TestLateWorkStillRuns(t *testing.T) {
	s := start(t, Options{Workers: 2})
	var load Fence
	load.Add(1)
	ran := make(chan bool)
	s.After(&load, Job{Run: func(*Worker, int) { ran <- true }})
	s.Close()
	load.Finish(nil)
	assert.True(t, <-ran)
}

func TestFinishedJobsAreCollectable(t *testing.T) {
	s := start(t, Options{Workers: 3})
	held := make(chan weak.Pointer[[1024]byte])
	s.Submit(Job{Run: func(w *Worker, _ int) {
		data, stolen := new([1024]byte), make(chan byte)
		w.Submit(Job{Run: func(*Worker, int) { stolen <- data[0] }})
		<-stolen
		held <- weak.Make(data)
	}})
	data := <-held
	eventually(t, "collected", func() bool {
		runtime.GC()
		return data.Value() == nil
	})
}

func TestNothingIsAllocated(t *testing.T) {
	s := start(t, Options{Workers: 2})
	var f Fence
	body := func(int, int) {}
	parent := func(w *Worker, _ int) {
		w.Submit(Job{Run: nothing, Fence: &f})
		assert.NoError(t, w.For(64, 4, body))
	}
	assert.Zero(t, testing.AllocsPerRun(200, func() {
		s.Submit(Job{Run: parent, Fence: &f})
		s.Submit(Job{Run: parent, Fence: &f, Stream: true})
		assert.NoError(t, s.For(64, 4, body))
		assert.NoError(t, s.Wait(&f))
	}))
}
