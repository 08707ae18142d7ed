package gpu_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/jobs"
)

func TestBudgetIsKeptAndFilled(t *testing.T) {
	const row = 64 * 4
	for _, budget := range []int64{1, row - 1, row, 1000, 5000} {
		r := plainRig(t)
		s := texture(1, square(asset.RGBA8, 64, 7))
		u := r.add(s)
		require.NoError(t, r.frame(budget))
		r.settle(budget, func() {
			spent := r.Stats().FrameBytes
			require.Positive(t, spent)
			require.LessOrEqual(t, spent, max(budget, row))
			require.True(t, spent > budget-row || u.State() == gpu.Whole, "another row would have fitted")
			r.holds(u, s)
		})
		require.Equal(t, u.Bytes(), r.Stats().Written)
	}
}

func TestTimeBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := plainRig(t)
		r.device.Fault = func(method string) error {
			if method == "WriteTexture" {
				time.Sleep(time.Millisecond)
			}
			return nil
		}
		u := r.add(texture(1, square(asset.R8, 64, 7)))
		require.NoError(t, r.frame(0))
		require.NoError(t, r.Update(gpu.Budget{Time: 2500 * time.Microsecond}))
		require.Equal(t, []int{4, 5, 6}, levels(u))
		require.NoError(t, r.Update(gpu.Budget{Time: time.Nanosecond}))
		require.Equal(t, []int{3, 4, 5, 6}, levels(u))
	})
}

func TestAllocationIsLazyAndFollowsPriority(t *testing.T) {
	r := plainRig(t)
	a, b := r.add(texture(1, square(asset.R8, 32, 6))), r.add(texture(2, square(asset.R8, 32, 6)))
	b.SetPriority(1)
	require.NoError(t, r.frame(100))
	require.Zero(t, r.device.Batches, "there is no data yet")
	require.NoError(t, r.frame(100))
	require.Equal(t, []int{2, 3, 4, 5}, levels(b))
	require.Zero(t, a.Bytes())

	a.SetPriority(2)
	for a.State() != gpu.Whole {
		require.Equal(t, []int{2, 3, 4, 5}, levels(b))
		require.NoError(t, r.frame(100))
	}
}

func TestEqualsGetTheirCoarseLevelsFirst(t *testing.T) {
	r := plainRig(t)
	a, b, m := r.add(texture(1, square(asset.R8, 64, 7))), r.add(texture(2, square(asset.R8, 64, 7))), r.add(mesh(t, 3, 300, 50))
	r.settle(64, func() {
		require.InDelta(t, len(levels(a)), len(levels(b)), 1)
		if len(levels(a)) > 1 {
			require.True(t, m.Has(1), "a texture was refined while the mesh could not be drawn")
		}
		if m.Has(0) {
			require.True(t, m.Has(1))
		}
	})
}

func TestFailedAllocationFailsOneAsset(t *testing.T) {
	r := plainRig(t)
	r.device.Capacity = 3000
	big, small, m := r.add(texture(1, square(asset.RGBA8, 64, 7))), r.add(texture(2, square(asset.R8, 8, 4))), r.add(mesh(t, 3, 150, 10))
	r.settle(100)
	require.ErrorIs(t, big.Err(), gpu.ErrOutOfMemory)
	require.ErrorContains(t, big.Err(), "noise")
	require.Zero(t, big.Bytes())
	require.Equal(t, gpu.Whole, small.State())
	require.Equal(t, gpu.Failed, m.State())
	require.Equal(t, []int{1}, levels(m))
	require.Equal(t, r.Cost(m.Layout(), gpu.Range{First: 1}), m.Bytes(), "half a level is kept")

	big.SetRange(gpu.Range{First: 2})
	r.settle(100)
	require.NoError(t, big.Err())
	require.Equal(t, []int{2, 3, 4, 5, 6}, levels(big))
	r.device.Capacity = 0
	m.Retry()
	r.settle(100)
	require.Equal(t, []int{0, 1}, levels(m))
}

func TestAFaultInAnyCallIsSurvived(t *testing.T) {
	workers, broken := newWorkers(t), errors.New("broken")
	samples := []sample{texture(1, square(asset.RGBA8, 64, 3)), mesh(t, 2, 2000, 9)}
	for _, fault := range []error{gpu.ErrLost, broken} {
		for n, calls := 1, 1; calls >= n-1; n++ {
			calls = 0
			r := newRig(t, &gputest.Device{Memory: make([]byte, 1<<16), Fault: func(string) error {
				if calls++; calls == n {
					return fault
				}
				return nil
			}}, workers)
			uploads := []*gpu.Upload{r.add(samples[0]), r.add(samples[1])}
			for range 20 {
				if err := r.frame(20_000); errors.Is(err, gpu.ErrLost) {
					require.Empty(t, slices.Concat(levels(uploads[0]), levels(uploads[1])))
					require.ErrorIs(t, r.frame(0), gpu.ErrLost)
					r.device = new(gputest.Device)
					r.Recover(r.device)
				}
				r.WaitForWorkers()
			}
			r.device.Fault = nil
			require.False(t, uploads[0].Err() != nil && uploads[1].Err() != nil, "one fault failed both")
			for i, u := range uploads {
				if u.State() != gpu.Whole {
					require.ErrorIs(t, u.Err(), broken)
					u.Retry()
					r.settle(0)
				}
				require.Len(t, levels(u), u.Layout().Levels)
				r.holds(u, samples[i])
			}
			r.close()
		}
	}
}

func TestRecoveryKeepsRangesAndSuitsTheNewDevice(t *testing.T) {
	r := plainRig(t)
	u := r.add(texture(1, square(asset.BC7, 16, 5)))
	u.SetRange(gpu.Range{First: 1})
	r.settle(0)
	r.device = &gputest.Device{Lacks: lacksBC7}
	r.Recover(r.device)
	require.Empty(t, levels(u))
	r.settle(0)
	texture, _ := gpu.TextureOf(u)
	require.Equal(t, square(asset.RGBA8, 8, 4), texture.Spec)
	require.Equal(t, r.Cost(u.Layout(), u.Range()), r.Stats().Bytes)
	require.Equal(t, 2, r.supplied)
}

func TestWorkersDoTheCopying(t *testing.T) {
	r := newRig(t, &gputest.Device{Memory: make([]byte, 300_000), Latency: 2}, newWorkers(t))
	defer r.close()
	s := texture(1, square(asset.RGBA8, 512, 10))
	u := r.add(s)
	r.settle(1 << 16)
	r.holds(u, s)
	require.Greater(t, r.Stats().Staged, r.Stats().Written*9/10)
}

// stuckWorkers runs no upload job until it is released.
func stuckWorkers(t *testing.T) (workers *jobs.Scheduler, release func()) {
	workers, gate, started := newWorkers(t), make(chan struct{}), make(chan struct{})
	workers.SetStreamers(1)
	workers.Submit(jobs.Job{Stream: true, Run: func(*jobs.Worker, int) { close(started); <-gate }})
	<-started
	return workers, sync.OnceFunc(func() { close(gate) })
}

func TestBusyWorkersHoldUpOnlyConversions(t *testing.T) {
	workers, release := stuckWorkers(t)
	d := &gputest.Device{Memory: make([]byte, 1<<17), Lacks: lacksBC7}
	r := newRig(t, d, workers)
	defer r.close()
	defer release()
	s := texture(1, square(asset.RGBA8, 256, 9))
	native, foreign := r.add(s), r.add(texture(2, square(asset.BC7, 8, 1)))
	require.NoError(t, r.frame(1<<16))
	for native.State() != gpu.Whole {
		require.NoError(t, r.frame(1<<16))
		require.Positive(t, r.Stats().FrameBytes)
	}
	r.holds(native, s)
	require.Zero(t, r.Stats().Converted, "the context's thread has converted")
	require.Equal(t, 2, r.pinned, "workers may yet read the data")
	release()
	r.settle(0)
	require.Equal(t, gpu.Whole, foreign.State())
}

func TestAConversionThatWaitsLeavesTheBudgetToOthers(t *testing.T) {
	workers, release := stuckWorkers(t)
	r := newRig(t, &gputest.Device{Memory: make([]byte, 1<<22), Lacks: lacksBC7}, workers)
	defer r.close()
	defer release()
	r.add(texture(1, square(asset.BC7, 512, 1)))
	require.NoError(t, r.frame(1<<20))
	r.add(texture(2, square(asset.R8, 1024, 1)))
	require.NoError(t, r.frame(1<<20))
	require.NoError(t, r.frame(1<<20))
	require.EqualValues(t, 1<<20, r.Stats().FrameBytes)
}

func TestFramesAllocateNothing(t *testing.T) {
	r := plainRig(t)
	u, m := r.add(texture(1, square(asset.RGBA8, 256, 9))), r.add(mesh(t, 2, 30, 9))
	frame := func() {
		u.SetPriority(3)
		u.SetRange(gpu.Range{})
		_ = r.Update(gpu.Budget{Bytes: 1024})
		gpu.TextureOf(u)
		gpu.MeshOf(m, 0)
	}
	require.NoError(t, r.frame(1))
	require.Zero(t, testing.AllocsPerRun(100, frame))
	require.Equal(t, gpu.Uploading, u.State())
	r.settle(0)
	batches := r.device.Batches
	require.Zero(t, testing.AllocsPerRun(100, frame))
	require.Equal(t, batches, r.device.Batches)
	require.Empty(t, r.Changed())
}
