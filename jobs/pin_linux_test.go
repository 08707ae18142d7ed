package jobs

import (
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// workerMask returns the affinity of the one background worker of s.
func workerMask(t *testing.T, s *Scheduler) unix.CPUSet { return jobMask(t, s, false) }

func jobMask(t *testing.T, s *Scheduler, streaming bool) unix.CPUSet {
	masks := make(chan unix.CPUSet)
	s.Submit(Job{Stream: streaming, Run: func(*Worker, int) {
		var mask unix.CPUSet
		assert.NoError(t, unix.SchedGetaffinity(0, &mask))
		masks <- mask
	}})
	return <-masks
}

// narrowedThreads returns the masks of the threads that differ from the process.
func narrowedThreads(t *testing.T, process unix.CPUSet) (masks []unix.CPUSet) {
	threads, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	for _, thread := range threads {
		id, err := strconv.Atoi(thread.Name())
		require.NoError(t, err)
		var mask unix.CPUSet
		if unix.SchedGetaffinity(id, &mask) == nil && mask != process { // an error: it has ended
			masks = append(masks, mask)
		}
	}
	return masks
}

func TestMainThreadIsNeverPinned(t *testing.T) {
	var before, during unix.CPUSet
	require.NoError(t, unix.SchedGetaffinity(os.Getpid(), &before))
	for range 200 {
		s := New(Options{Workers: 2})
		workerMask(t, s)
		require.NoError(t, unix.SchedGetaffinity(os.Getpid(), &during))
		s.Close()
		require.Equal(t, before, during)
	}
}

func TestPinning(t *testing.T) {
	var process unix.CPUSet
	require.NoError(t, unix.SchedGetaffinity(0, &process))
	if process.Count() < 2 || runtime.GOMAXPROCS(0) < 2 {
		t.Skip("nothing is pinned with one CPU")
	}
	assert.Equal(t, process, workerMask(t, start(t, Options{Workers: 2, NoPin: true})))

	// Schedulers get distinct CPUs, until only the caller's is left.
	var schedulers []*Scheduler
	for range process.Count() + 1 {
		s := start(t, Options{Workers: 2})
		workerMask(t, s)
		schedulers = append(schedulers, s)
	}
	seen := map[unix.CPUSet]bool{}
	for _, mask := range narrowedThreads(t, process) {
		assert.Equal(t, 1, mask.Count())
		assert.False(t, seen[mask])
		seen[mask] = true
	}
	assert.Len(t, seen, process.Count()-1)

	for _, s := range schedulers {
		s.Close()
	}
	assert.Empty(t, narrowedThreads(t, process))
	mask := workerMask(t, start(t, Options{Workers: 2}))
	assert.Equal(t, 1, mask.Count(), "a released CPU is used again")
}

func TestAWorkerIsUnpinnedWhileItStreams(t *testing.T) {
	var process unix.CPUSet
	require.NoError(t, unix.SchedGetaffinity(0, &process))
	if process.Count() < 2 || runtime.GOMAXPROCS(0) < 2 {
		t.Skip("nothing is pinned with one CPU")
	}
	s := start(t, Options{Workers: 2})
	for range 3 {
		assert.Equal(t, process, jobMask(t, s, true))
		// It cannot settle while it happens to be on the main thread.
		require.Eventually(t, func() bool {
			mask := workerMask(t, s)
			return mask.Count() == 1
		}, 30*time.Second, time.Millisecond)
	}
	s.Close()
	assert.Empty(t, narrowedThreads(t, process))
}
