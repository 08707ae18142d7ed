//go:build gl && cgo && linux

package viewer

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/profile"
)

// A slowDisk holds up each read that is larger than its limit.
type slowDisk struct {
	*bytes.Reader
	limit atomic.Int64
}

func (d *slowDisk) ReadAt(p []byte, offset int64) (int, error) {
	for int64(len(p)) > d.limit.Load() {
		time.Sleep(time.Millisecond)
	}
	return d.Reader.ReadAt(p, offset)
}

func (d *slowDisk) Close() error {
	d.limit.Store(math.MaxInt64)
	return nil
}

func isGrey(c color.RGBA) bool {
	return !alike(c, empty) && c.R > 64 && c.R < 192 && max(c.R, c.G, c.B)-min(c.R, c.G, c.B) < 8
}

func TestASlowLoadShowsGreyThenCoarseThenAll(t *testing.T) {
	// The wall is magnified, so it shows the finest mip that has arrived.
	data, err := os.ReadFile(level(t, place(-2, 0, "quad", "wall", "(scale 2)")+place(2, 0, "disc", "green", "(scale 2)"),
		pyramid("bricks", 256, green, red), mesh(t, "disc", disc(2000, 0)),
		material(t, "wall", `(unlit) (texture base-color "bricks" (scale 0.01 0.01))`)))
	require.NoError(t, err)
	v, disk := open(t), &slowDisk{Reader: bytes.NewReader(data)}
	disk.limit.Store(math.MaxInt64)
	require.NoError(t, v.db.MountSource("slow.pak", disk))
	_, err = v.db.Load(t.Context(), "quad")
	require.NoError(t, err)
	v.db.SetStreaming(false)
	require.NoError(t, v.spawn("test.scene"))
	require.NoError(t, v.useCamera("eye"))

	const budget = 16 << 10
	v.gpu.SetUploadBudget(gpu.Budget{Bytes: budget, Time: time.Hour})
	var wall []color.RGBA
	until := func(what string, done func(picture) bool) picture {
		t.Helper()
		for start := time.Now(); ; {
			p := frame(t, v)
			require.LessOrEqual(t, v.gpu.Stats().FrameBytes, int64(budget))
			if wall = append(wall, p.at(-2, 0)); done(p) {
				return p
			}
			require.Less(t, time.Since(start), time.Minute, "waiting for %s", what)
		}
	}

	p := frame(t, v)
	grey := p.at(-2, 0)
	require.True(t, isGrey(grey), "the texture's placeholder is %v", grey)
	require.True(t, isGrey(p.at(3.8, 1.8)), "the corner of the box around the disc is %v", p.at(3.8, 1.8))

	disk.limit.Store(32 << 10)
	v.db.SetStreaming(true)
	until("coarse mips", func(p picture) bool { return p.at(-2, 0) == red })
	require.Equal(t, db.Loading, v.db.State(dbtest.Find(t, v.db, "bricks")))

	disk.limit.Store(math.MaxInt64)
	p = until("the end", func(picture) bool { return v.db.Metrics().States[db.Loading] == 0 && v.gpu.Settled() })
	p.expect(t, 2, 0, green, "the disc")
	p.expect(t, 3.8, 1.8, empty, "beside the disc")
	require.Greater(t, len(wall), 256*256*4/budget)
	require.Equal(t, []color.RGBA{grey, red, green}, slices.Compact(append([]color.RGBA{grey}, wall...)))
}

func TestHalvedBudgetsLeaveNothingMissing(t *testing.T) {
	const discs = 9
	spot := func(i int) (x, y float64) { return float64(i%3-1) * 2.5, float64(i/3-1) * 2.5 }
	// Red tells the discs apart, and green is there only in the finest mip.
	tint := func(i int, green uint8) color.RGBA { return color.RGBA{uint8(95 + 20*i), green, 0, 255} }
	nodes, assets := "", []*asset.Draft{mesh(t, "disc", disc(64, 0), disc(24, 0.2), disc(5, 0.4))}
	for i := range discs {
		x, y := spot(i)
		nodes += place(x, y, "disc", fmt.Sprint("paint", i), fmt.Sprintf("(scale %g)", 0.8+0.05*float64(i)))
		assets = append(assets, pyramid(fmt.Sprint("picture", i), 128, tint(i, 255), tint(i, 0)),
			material(t, fmt.Sprint("paint", i), fmt.Sprintf(`(unlit) (texture base-color "picture%d" (scale 0.01 0.01))`, i)))
	}
	v := show(t, nodes, assets...)
	v.gpu.SetUploadBudget(gpu.Budget{Time: time.Hour})
	before, full := frame(t, v), v.gpu.Stats()
	require.EqualValues(t, discs*62, full.Triangles)

	within60Frames := func(b profile.Budget, done func(picture, db.GPUStats) bool) picture {
		t.Helper()
		v.db.SetProfile(b)
		for n := range 60 {
			p := frame(t, v)
			for i := range discs {
				require.Equal(t, tint(i, 0).R, p.at(spot(i)).R, "disc %d in frame %d", i, n)
			}
			if done(p, v.gpu.Stats()) {
				return p
			}
			time.Sleep(16 * time.Millisecond)
		}
		require.Failf(t, "60 frames are over", "%+v under %+v", v.gpu.Stats(), b)
		return picture{}
	}
	half := profile.Budget{GPUMemory: profile.Bytes(full.Bytes / 2), Triangles: full.Triangles / 2}
	lowered := within60Frames(half, func(_ picture, s db.GPUStats) bool {
		return s.Bytes <= int64(half.GPUMemory) && s.Triangles <= half.Triangles
	})
	require.Equal(t, tint(0, 0), lowered.at(spot(0)), "the smallest disc loses its finest mip")
	require.Equal(t, tint(discs-1, 255), lowered.at(spot(discs-1)), "the largest keeps it")
	require.Contains(t, v.describe(), "budget  200% wanted: detail is lowered")

	within60Frames(profile.Budget{GPUMemory: profile.Bytes(full.Bytes), Triangles: full.Triangles},
		func(p picture, _ db.GPUStats) bool { return bytes.Equal(before.Pix, p.Pix) })
}

func TestAScreenshotWaitsForTheGovernor(t *testing.T) {
	v := show(t, place(0, 0, "disc", "red", "(scale 3)"), mesh(t, "disc", disc(64, 0), disc(4, 0.3)))
	for _, triangles := range []int64{2, 62} {
		v.db.SetProfile(profile.Budget{Triangles: triangles})
		require.NoError(t, v.settle())
		require.Equal(t, triangles, v.gpu.Stats().Triangles)
	}
}
