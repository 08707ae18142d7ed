package calibrate

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/profile"
)

func TestBudget(t *testing.T) {
	const gib = 1 << 30
	base := profile.Budget{CPUMemory: profile.GiB, GPUMemory: 4 * profile.GiB, Triangles: 5, FrameTime: 20 * time.Millisecond}
	for name, c := range map[string]struct {
		Machine
		want profile.Budget
	}{
		"a workstation": {
			Machine{Cores: 16, Memory: 64 * gib, ReadRate: 25e9, GPUMemory: 12 * gib, TriangleRate: 4321e6},
			profile.Budget{CPUMemory: 16 * profile.GiB, GPUMemory: 9 * profile.GiB, Triangles: 21e6, ReadRate: 18e9, Workers: 15, Quality: profile.UltraQuality},
		},
		"a GPU that shares the memory": {
			Machine{Cores: 4, Memory: 4*gib - 1, TriangleRate: 1},
			profile.Budget{CPUMemory: 1023 * profile.MiB, GPUMemory: 1023 * profile.MiB, Triangles: 1, Workers: 3, Quality: profile.MediumQuality},
		},
		"a GPU that was not measured": {
			Machine{Cores: 2, Memory: 64 * gib},
			profile.Budget{CPUMemory: 16 * profile.GiB, GPUMemory: 4 * profile.GiB, Triangles: 5, Workers: 1},
		},
		"nothing but a core": {Machine{Cores: 1}, profile.Budget{CPUMemory: profile.GiB, GPUMemory: 4 * profile.GiB, Triangles: 5, Workers: 1}},
	} {
		c.want.FrameTime = base.FrameTime
		require.Equal(t, c.want, c.Budget(base), name)
	}
}

func TestAnInterruptLeavesNoFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	folder := t.TempDir()
	_, err := readRate(ctx, folder)
	require.Error(t, err)
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)
	_, _, err = Measure(ctx, folder)
	require.ErrorIs(t, err, context.Canceled)
}
