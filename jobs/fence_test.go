package jobs

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFenceKeepsTheFirstErrorUntilReported(t *testing.T) {
	s := start(t, Options{})
	first := errors.New("first")
	var f Fence
	require.NoError(t, s.Wait(&f))
	for _, err := range []error{first, errors.New("second"), nil} {
		f.Add(1)
		assert.False(t, f.Done())
		assert.NoError(t, f.Err())
		f.Finish(err)
		assert.True(t, f.Done())
	}
	assert.Same(t, first, s.Wait(&f))
	assert.Same(t, first, f.Err())

	s.Submit(Job{Run: nothing, Fence: &f})
	assert.NoError(t, s.Wait(&f))
}

func TestEveryWaiterSeesTheError(t *testing.T) {
	s := start(t, Options{Workers: 2})
	failed := errors.New("unreadable")
	var f Fence
	var waiters sync.WaitGroup
	f.Add(1)
	for range 20 {
		waiters.Go(func() { assert.Same(t, failed, s.Wait(&f)) })
	}
	eventually(t, "a waiter parks", parkedOn(&f))
	f.Finish(failed)
	waiters.Wait()
}

func TestContinuationsRunInOrderAfterTheFence(t *testing.T) {
	s := start(t, Options{Workers: 1})
	var first, then Fence
	var j journal
	first.Add(1)
	for i := 1; i <= 3; i++ {
		s.After(&first, Job{Run: j.note, Arg: i, Fence: &then})
	}
	assert.False(t, then.Done())
	j.note(nil, 0)
	first.Finish(errors.New("they run all the same"))
	s.After(&first, Job{Run: j.note, Arg: 4, Fence: &then})
	s.Close()
	assert.True(t, then.Done())
	assert.Equal(t, []int{0, 1, 2, 3, 4}, j.args)
}

func TestSharedFenceLosesNoWatcher(t *testing.T) {
	s := start(t, Options{Workers: 3})
	var shared, then Fence
	var ran atomic.Int32
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			for range 2000 {
				shared.Add(1)
				s.After(&shared, Job{Fence: &then, Run: func(*Worker, int) { ran.Add(1) }})
				shared.Finish(nil)
			}
		})
	}
	users.Wait()
	require.NoError(t, s.Wait(&then))
	assert.EqualValues(t, 8000, ran.Load())
}

// The race detector objects if the finisher touches a fence that is done.
func TestDoneFenceMayBeOverwritten(t *testing.T) {
	s := start(t, Options{Workers: 2})
	f := new(Fence)
	for range 2000 {
		s.Submit(Job{Run: nothing, Fence: f})
		s.After(f, Job{Run: nothing})
		require.NoError(t, s.Wait(f))
		*f = Fence{}
	}
}
