package jobs

import (
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestForCoversEachIndexOnce(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		rapid.Check(t, func(t *rapid.T) {
			n, grain := rapid.IntRange(-1, 2000).Draw(t, "n"), rapid.IntRange(-1, 300).Draw(t, "grain")
			visits := make([]int, max(0, n))
			require.NoError(t, s.For(n, grain, func(lo, hi int) {
				if grain > 0 && (lo%grain != 0 || hi != min(n, lo+grain)) {
					panic("a range is not aligned to the grain")
				}
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			}))
			for i, v := range visits {
				if v != 1 {
					t.Fatalf("index %d was visited %d times", i, v)
				}
			}
		})
	})
}

func TestForDoesNotOverflow(t *testing.T) {
	s := start(t, Options{Workers: 2})
	for _, grain := range []int{0, math.MaxInt/2 + 1, math.MaxInt - 1, math.MaxInt} {
		var covered atomic.Int64
		require.NoError(t, s.For(math.MaxInt, grain, func(lo, hi int) { covered.Add(int64(hi - lo)) }))
		assert.EqualValues(t, math.MaxInt, covered.Load())
	}
}

func TestForWakesEveryWorker(t *testing.T) {
	s := start(t, Options{Workers: 4})
	eventually(t, "all asleep", func() bool { return s.sleepers.Load() == 3 })
	var meeting sync.WaitGroup
	meeting.Add(4)
	assert.NoError(t, s.For(4, 1, func(int, int) {
		meeting.Done()
		meeting.Wait()
	}))
}

func TestForRunsInOrderWhenAlone(t *testing.T) {
	busy := start(t, Options{Workers: 3})
	defer occupy(busy)()
	for _, s := range []*Scheduler{busy, start(t, Options{Workers: 1})} {
		var starts []int
		require.NoError(t, s.For(1000, 1, func(lo, _ int) { starts = append(starts, lo) }))
		assert.Len(t, starts, 1000)
		assert.IsIncreasing(t, starts)
	}
}

func TestForNests(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		var cells atomic.Int32
		require.NoError(t, s.For(200, 1, func(int, int) {
			assert.NoError(t, s.For(50, 3, func(lo, hi int) { cells.Add(int32(hi - lo)) }))
		}))
		assert.EqualValues(t, 200*50, cells.Load())
	})
}

func TestPanicEndsOnlyItsRange(t *testing.T) {
	eachSize(t, func(t *testing.T, s *Scheduler) {
		for _, bad := range []int{0, 99} {
			var ran atomic.Int32
			assert.EqualError(t, s.For(100, 1, func(lo, _ int) {
				if lo == bad {
					panic("boom")
				}
				ran.Add(1)
			}), `job "for" panicked: boom`)
			assert.EqualValues(t, 99, ran.Load())
			assert.NoError(t, s.For(100, 1, func(int, int) {}))
		}
	})
}
