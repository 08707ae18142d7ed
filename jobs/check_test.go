package jobs

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience bounds waits that only a bug can make long.
const patience = time.Minute

// start returns a scheduler that is closed and checked when the test ends.
func start(t testing.TB, o Options) *Scheduler {
	s := New(o)
	t.Cleanup(func() {
		if !t.Failed() {
			s.Close()
			check(t, s)
		}
	})
	return s
}

// check asserts that a closed scheduler has given everything back.
func check(t testing.TB, s *Scheduler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	background := max(1, s.workers-1)
	assert.Zero(t, s.goroutines, "goroutines")
	assert.Len(t, s.asleep, background, "sleepers")
	assert.EqualValues(t, background, s.sleepers.Load(), "count of sleepers")
	assert.Zero(t, s.gate.held+s.gate.returning, "passes")
	for c := range classes {
		assert.False(t, s.queued(c), "work is left")
		assert.Zero(t, s.surplus[c].Load(), "surplus stand-ins")
	}
	for _, w := range *s.all.Load() {
		assert.Equal(t, w.index < background, w.taken.Load(), "%s is taken", w.lane)
	}
}

// eachSize runs a test with one background worker, with the caller counted and
// not, and with several.
func eachSize(t *testing.T, test func(*testing.T, *Scheduler)) {
	for _, n := range []int{1, 2, 5} {
		t.Run(fmt.Sprint(n, " workers"), func(t *testing.T) { test(t, start(t, Options{Workers: n})) })
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, patience, 200*time.Microsecond, what)
}

// occupy keeps every background worker in a job until release is called.
func occupy(s *Scheduler) (release func()) {
	var started sync.WaitGroup
	released := make(chan struct{})
	for range max(1, s.workers-1) {
		started.Add(1)
		s.Submit(Job{Run: func(*Worker, int) {
			started.Done()
			<-released
		}})
	}
	started.Wait()
	return func() { close(released) }
}

func parkedOn(f *Fence) func() bool {
	return func() bool { return f.state.Load()&fenceWatched != 0 }
}

func nothing(*Worker, int) {}

// A journal lists the arguments of jobs in the order they ran.
type journal struct {
	mu   sync.Mutex
	args []int
}

func (j *journal) note(_ *Worker, arg int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.args = append(j.args, arg)
}
