package jobs

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCapCoversChildrenLoopsAndResumedJobs(t *testing.T) {
	for limit := int32(1); limit <= 2; limit++ {
		s := start(t, Options{Workers: 5, Streamers: int(limit)})
		var running, excess atomic.Int32
		busy := func(*Worker, int) {
			if running.Add(1) > limit {
				excess.Add(1)
			}
			for range 20 {
				runtime.Gosched()
			}
			running.Add(-1)
		}
		var load, all Fence
		var started atomic.Int32
		load.Add(1)
		for range 30 {
			s.Submit(Job{Stream: true, Fence: &all, Run: func(w *Worker, _ int) {
				w.Submit(Job{Run: busy, Fence: &all})
				assert.NoError(t, w.For(4, 1, func(int, int) { busy(nil, 0) }))
				started.Add(1)
				assert.NoError(t, w.Wait(&load))
				busy(w, 0)
			}})
		}
		eventually(t, "parked jobs leave room for the rest", func() bool { return started.Load() == 30 })
		load.Finish(nil)
		require.NoError(t, s.Wait(&all))
		assert.Zero(t, excess.Load())
	}
}

func TestCapChangesLive(t *testing.T) {
	s := start(t, Options{Workers: 4, Streamers: 1})
	var started atomic.Int32
	finish := make(chan struct{})
	defer close(finish)
	for range 10 {
		s.Submit(Job{Stream: true, Run: func(*Worker, int) {
			started.Add(1)
			<-finish
		}})
	}
	settlesAt := func(begun, asleep int32) {
		eventually(t, "settled", func() bool { return started.Load() == begun && s.sleepers.Load() == asleep })
	}
	settlesAt(1, 2)
	s.SetStreamers(3)
	settlesAt(3, 0)
	s.SetStreamers(1)
	finish <- struct{}{}
	finish <- struct{}{}
	settlesAt(3, 2)
	finish <- struct{}{}
	settlesAt(4, 2)
}

func TestFrameWaiterLeavesStreamJobsAlone(t *testing.T) {
	s := start(t, Options{Workers: 2})
	var f Fence
	var streamed atomic.Bool
	begun, finish, waited := make(chan bool), make(chan bool), make(chan error)
	s.Submit(Job{Fence: &f, Run: func(*Worker, int) {
		close(begun)
		<-finish
	}})
	<-begun
	s.Submit(Job{Stream: true, Priority: Critical, Run: func(*Worker, int) { streamed.Store(true) }})
	go func() { waited <- s.Wait(&f) }()
	eventually(t, "the waiter parks", parkedOn(&f))

	s.Submit(Job{Run: nothing}) // wakes its stand-in
	eventually(t, "the stand-in is idle again", func() bool { return !s.queued(frame) && s.sleepers.Load() == 1 })
	assert.False(t, streamed.Load())
	close(finish)
	require.NoError(t, <-waited)
	eventually(t, "the worker streams", streamed.Load)
}

func TestFrameJobMayDependOnStreaming(t *testing.T) {
	s := start(t, Options{Workers: 1})
	done := make(chan error)
	s.Submit(Job{Run: func(w *Worker, _ int) {
		var loaded, used Fence
		w.Submit(Job{Run: nothing, Stream: true, Fence: &loaded})
		s.After(&loaded, Job{Run: nothing, Fence: &used})
		done <- w.Wait(&used)
	}})
	assert.NoError(t, <-done)
}
