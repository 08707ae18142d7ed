package profile

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOutsideABrowserNothingIsLimited(t *testing.T) { assert.Zero(t, Default()) }

func TestBrowserBudgets(t *testing.T) {
	const smooth, slow = 16667 * time.Microsecond, 33333 * time.Microsecond
	modest := Budget{CPUMemory: 512 * MiB, GPUMemory: GiB, Triangles: 2e6, FrameTime: smooth}
	most := Budget{CPUMemory: GiB, GPUMemory: 2 * GiB, Triangles: 8e6, FrameTime: smooth}
	for said, want := range map[[2]float64]Budget{
		{4, 4}: modest, {0, 0}: modest, {-1, math.NaN()}: modest,
		{64, 32}: most, {math.Inf(1), math.Inf(1)}: most,
		{8, 2}:     {CPUMemory: 256 * MiB, GPUMemory: 512 * MiB, Triangles: 4e6, FrameTime: smooth, Quality: MediumQuality},
		{1, 1e-30}: {CPUMemory: 32 * MiB, GPUMemory: 64 * MiB, Triangles: 5e5, FrameTime: slow, Quality: LowQuality},
	} {
		assert.Equal(t, want, browserBudget(said[0], said[1]), said)
	}
}
