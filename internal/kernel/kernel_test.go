package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/simd"
)

func TestGatherCopiesBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	src := make([]simd.Transform, 37)
	for i := range raw.Bytes(src) {
		raw.Bytes(src)[i] = byte(random.Uint32())
	}
	for _, blocks := range blockCounts {
		for _, atEnd := range []bool{false, true} {
			from := make([]uint32, blocks*Lanes)
			for i := range from { // often the first and the last, which touch the guards
				from[i] = uint32(min(max(random.IntN(2*len(src))-len(src)/2, 0), len(src)-1))
			}
			got, twin := guarded(t, make([]Locals, blocks), atEnd), make([]Locals, blocks)
			var to []uint16
			for _, block := range random.Perm(blocks) {
				to = append(to, uint16(block))
			}
			Gather(got, guarded(t, to, atEnd), guarded(t, src, atEnd), guarded(t, from, atEnd))
			gatherGo(twin, to, src, from)
			require.Equal(t, string(raw.Bytes(twin)), string(raw.Bytes(got)))
			for i, position := range from {
				lane := got[to[i/Lanes]].Get(uint32(i))
				require.Equal(t, raw.Of(&src[position]), raw.Of(&lane))
			}
		}
	}
}

// touches reports whether some corner of the box is inside each plane.
func touches(f *simd.Frustum, center, extent simd.Vec3) bool {
	for _, p := range f {
		inside := false
		for corner := range 8 {
			side := func(axis int) float32 { return float32(corner>>axis&1*2 - 1) }
			at := center.Add(simd.Vec3{X: side(0) * extent.X, Y: side(1) * extent.Y, Z: side(2) * extent.Z})
			inside = inside || at.Dot(simd.Vec3{X: p[0], Y: p[1], Z: p[2]})+p[3] >= 0
		}
		if !inside {
			return false
		}
	}
	return true
}

// Small integers make every sum exact, so boxes that only graze a plane are tested too.
func TestCullMatchesCorners(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	number := func(least, most int) float32 { return float32(least + random.IntN(most-least+1)) }
	seen := map[bool]int{}
	for _, blocks := range blockCounts {
		for _, atEnd := range []bool{false, true} {
			f := &guarded(t, make([]simd.Frustum, 1), atEnd)[0]
			for p := range f {
				f[p] = [4]float32{number(-3, 3), number(-3, 3), number(-3, 3), number(0, 12)}
			}
			boxes, want := guarded(t, make([]Boxes, blocks), atEnd), make([]uint8, blocks)
			for i := range blocks * Lanes {
				for c := range 3 {
					boxes[i/Lanes][c][i%Lanes], boxes[i/Lanes][3+c][i%Lanes] = number(-8, 8), number(0, 3)
				}
				if random.IntN(10) == 0 {
					boxes[i/Lanes][random.IntN(6)][i%Lanes] = nan
				}
				center, extent := boxes[i/Lanes].Get(uint32(i))
				visible := touches(f, center, extent)
				if seen[visible]++; visible {
					want[i/Lanes] |= 1 << (i % Lanes)
				}
			}
			for _, cull := range []func([]uint8, []Boxes, *simd.Frustum){Cull, cullGo} {
				got := guarded(t, make([]uint8, blocks), atEnd)
				for b := range got {
					got[b] = ^want[b]
				}
				cull(got, boxes, f)
				require.Equal(t, string(want), string(got))
			}
		}
	}
	require.Greater(t, min(seen[false], seen[true]), 1000)
}

func TestCullAtTheExtremes(t *testing.T) {
	boxes := make([]Boxes, 1)
	const far = math.MaxFloat32
	boxes[0].Set(1, simd.Vec3{Z: 5}, simd.Vec3{X: far, Y: far, Z: far})
	boxes[0].Set(6, simd.Vec3{Z: -5}, simd.Vec3{})
	for _, cull := range []func([]uint8, []Boxes, *simd.Frustum){Cull, cullGo} {
		visible, f := []uint8{0}, simd.Perspective(60, 1, 1, 0).Frustum()
		cull(visible, boxes, &f)
		require.EqualValues(t, 1<<1|1<<6, visible[0])
		cull(visible, boxes, &simd.Frustum{})
		require.EqualValues(t, 0xff, visible[0], "the zero frustum holds everything")
	}
}

// The test runs itself again, on emulated processors.
func TestKernelSuitsTheProcessor(t *testing.T) {
	const variable = "QUARRY_TEST_KERNEL"
	switch want := os.Getenv(variable); {
	case want != "":
		require.Equal(t, want, Name())
		return
	case instructionSet == "":
		require.Equal(t, "go", Name())
		return
	case runtime.GOARCH == "arm64":
		require.Equal(t, "neon", Name())
		return
	case runtime.GOOS != "linux":
		t.Skip("QEMU runs only Linux programs")
	}
	qemu := testenv.Tool(t, "qemu-x86_64")
	self, err := os.Executable()
	require.NoError(t, err)
	for processor, want := range map[string]string{"Nehalem": "go", "SandyBridge": "go", "Haswell,-fma": "go", "Haswell": "avx2"} {
		cmd := exec.Command(qemu, "-cpu", processor, self, "-test.run", "^"+t.Name()+"$|Extremes|OnlyItsBlocks")
		cmd.Env = append(os.Environ(), variable+"="+want)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s: %s", processor, out)
	}
}
