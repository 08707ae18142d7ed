// Package calibrate measures this machine, and works out what a game can afford on it.
package calibrate

import (
	"context"
	"fmt"
	"runtime"

	"github.com/quarry/quarry/profile"
)

// A Machine is what could be measured. The rest is zero.
type Machine struct {
	Cores    int   `json:"cores"`
	Memory   int64 `json:"memory_bytes"`
	ReadRate int64 `json:"read_bits_per_second"`

	GPU          string `json:"gpu"`
	GPUMemory    int64  `json:"gpu_memory_bytes"` // zero too if the driver does not say
	TriangleRate int64  `json:"triangles_per_second"`
}

// Measure takes a few seconds. It times the disk with a temporary file in folder. Gaps says
// what it could not measure, and why; the error is the context's.
func Measure(ctx context.Context, folder string) (m Machine, gaps []error, err error) {
	m.Cores = runtime.GOMAXPROCS(0)
	for _, probe := range []struct {
		what string
		run  func() error
	}{
		{"memory", func() (err error) { m.Memory, err = memory(); return err }},
		{"the disk", func() (err error) { m.ReadRate, err = readRate(ctx, folder); return err }},
		{"the GPU", func() error { return measureGPU(&m) }},
	} {
		gap := probe.run()
		if err := ctx.Err(); err != nil {
			return Machine{}, nil, err
		}
		if gap != nil {
			gaps = append(gaps, fmt.Errorf("%s was not measured: %w", probe.what, gap))
		}
	}
	return m, gaps, nil
}

// Budget returns b with each limit that the measurements decide. The shares leave room for
// the engine and for other programs; docs/budgets.md lists them.
func (m Machine) Budget(b profile.Budget) profile.Budget {
	b.Workers = max(m.Cores-1, 1)
	if m.Memory > 0 {
		b.CPUMemory = wholeMiB(m.Memory / 4)
	}
	switch {
	case m.GPUMemory > 0:
		b.GPUMemory = wholeMiB(m.GPUMemory / 4 * 3)
	case m.Memory > 0 && (b.GPUMemory == 0 || b.GPUMemory > b.CPUMemory): // the GPU may have no other
		b.GPUMemory = b.CPUMemory
	}
	if m.GPUMemory > 0 || m.Memory > 0 {
		b.Quality = qualityFor(b.GPUMemory)
	}
	if m.ReadRate > 0 {
		b.ReadRate = twoDigits(m.ReadRate / 4 * 3)
	}
	if m.TriangleRate > 0 && b.FrameTime > 0 {
		b.Triangles = twoDigits(int64(float64(m.TriangleRate) * b.FrameTime.Seconds() / 4))
	}
	return b
}

func qualityFor(memory profile.Bytes) profile.Quality {
	switch {
	case memory < 512*profile.MiB:
		return profile.LowQuality
	case memory < 2*profile.GiB:
		return profile.MediumQuality
	case memory < 8*profile.GiB:
		return profile.HighQuality
	}
	return profile.UltraQuality
}

// These round down, but never to zero, which would be no limit.

func wholeMiB(bytes int64) profile.Bytes {
	return max(profile.Bytes(bytes)/profile.MiB, 1) * profile.MiB
}

func twoDigits(n int64) int64 {
	unit := int64(1)
	for n/unit >= 100 {
		unit *= 10
	}
	return max(n/unit*unit, 1)
}
