package db_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/simd"
)

const panels = 8

// A show is a stage on which the gallery has been spawned and uploaded.
type show struct {
	*stage
	root handle.Handle
	full db.GPUStats
}

func newShow(t *testing.T, open driver) *show {
	s := &show{stage: newStage(t, open, gallery(t, panels, 128)...)}
	s.root = dbtest.Spawn(t, s.DB, "gallery.scene")
	s.run()
	s.frame()
	s.full, s.events = s.gpu.Stats(), nil
	return s
}

// detail is, for each panel from near to far, the level that is drawn and the side of its texture.
type detail struct{ levels, sides [panels]int }

// look returns the detail of the last frame, from which nothing may be missing.
func (s *show) look() (d detail) {
	s.t.Helper()
	require.Len(s.t, s.picture.Draws, panels)
	for i := range panels {
		mesh := s.find(fmt.Sprint(i, ".mesh"))
		draw := s.picture.Draws[slices.IndexFunc(s.picture.Draws, func(d db.Draw) bool { return d.Mesh == mesh })]
		require.Equal(s.t, db.ShowingAsset, draw.Showing)
		require.Len(s.t, s.card.ReadBuffer(draw.Buffers.Indices), int(draw.Indices.Count)*draw.IndexSize)
		texture := s.texture(s.find(fmt.Sprint(i, ".png")))
		require.Zero(s.t, s.card.Revealed(texture.Object))
		d.levels[i], d.sides[i] = draw.Buffers.Level, texture.Spec.Width
	}
	return d
}

func (s *show) frames(n int) (last detail) {
	s.t.Helper()
	for range n {
		s.frame()
		last = s.look()
	}
	return last
}

func (s *show) triangles() (n int64) {
	for _, draw := range s.picture.Draws {
		n += int64(draw.Count) * int64(draw.Indices.Count) / 3
	}
	return n
}

// hold checks that nothing changes while the camera sways, as the scene does here.
func (s *show) hold(want detail) {
	s.t.Helper()
	written := s.card.written
	for frame := range 64 {
		s.move(simd.Vec3{Z: float32(frame%2) / 64})
		require.Equal(s.t, want, s.frames(1), "frame %d", frame)
	}
	require.Equal(s.t, written, s.card.written)
}

func (s *show) move(to simd.Vec3) {
	local := s.Scene().Local(s.root)
	local.Position = to
	s.Scene().SetLocal(s.root, local)
}

func TestHalvingTheBudgetsOfARunningScene(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		s := newShow(t, open)
		whole := profile.Budget{GPUMemory: profile.Bytes(s.full.Bytes), Triangles: s.triangles()}
		s.SetProfile(whole)
		best := s.frames(2)
		require.Equal(t, detail{sides: [panels]int(slices.Repeat([]int{128}, panels))}, best, "an exact fit lowers nothing")

		half := profile.Budget{GPUMemory: whole.GPUMemory / 2, Triangles: whole.Triangles / 2}
		s.SetProfile(half)
		took := 0
		for ; s.gpu.Stats().Bytes > int64(half.GPUMemory) || s.triangles() > half.Triangles; took++ {
			require.Less(t, took, 60)
			s.frames(1)
		}
		t.Logf("inside both budgets after %d frames", took)
		lowered, stats := s.frames(60-took), s.gpu.Stats()
		require.Equal(t, s.triangles(), stats.Triangles)
		require.InEpsilon(t, 0.9, float64(stats.Bytes)/float64(half.GPUMemory), 0.1/0.9, "the budget is used")
		require.InEpsilon(t, 0.85, float64(stats.Triangles)/float64(half.Triangles), 0.15/0.85)
		require.InDelta(t, 2, stats.MemoryPressure, 0.01)
		require.Greater(t, stats.TrianglePressure, 1.0)
		require.True(t, slices.IsSorted(lowered.levels[:]) && lowered.levels[0] == 0, "the least visible go first: %v", lowered)
		require.True(t, slices.IsSortedFunc(lowered.sides[:], func(a, b int) int { return b - a }) && lowered.sides[0] == 128, lowered)
		s.hold(lowered)
		require.Equal(t, []string{"detail lowered"}, s.events)

		s.SetProfile(whole)
		require.Equal(t, best, s.frames(60))
		s.hold(best)
		s.expectTexture(s.find("7.png"), noise("7.png", 128, 7), 0)
		s.expectMesh(s.find("7.mesh"), grid(t, "7.mesh", 7.0/1024))
		require.Equal(t, []string{"detail lowered", "detail restored"}, s.events)
		require.Equal(t, s.full.Bytes, s.gpu.Stats().Bytes)
	})
}

func TestDetailFollowsWhatIsSeen(t *testing.T) {
	s := newShow(t, openFake)
	s.SetProfile(profile.Budget{GPUMemory: profile.Bytes(s.full.Bytes / 5)})
	require.Less(t, s.frames(30).sides[panels-1], 128)
	s.move(simd.Vec3{Z: 6 * (panels - 1)}) // all but the last are now behind the camera
	for range 200 {
		s.frame()
	}
	require.Equal(t, 128, s.texture(s.find("7.png")).Spec.Width)
	require.Less(t, s.texture(s.find("0.png")).Spec.Width, 128)
	require.LessOrEqual(t, s.gpu.Stats().Bytes, s.full.Bytes/5)
}

func TestFarMeshesAreDrawnCoarselyWithoutABudget(t *testing.T) {
	s := newShow(t, openFake)
	s.move(simd.Vec3{Z: -170})
	// An error of 0.2 is one pixel at a distance of 0.2 × 540 / tan 30° = 187.
	require.Equal(t, [panels]int{1, 1, 1, 2, 2, 2, 2, 2}, s.frames(1).levels)
	require.Empty(t, s.events)
}

func TestBudgetsThatNothingFitsLeaveTheLeastDetail(t *testing.T) {
	s := newShow(t, openFake)
	s.SetProfile(profile.Budget{GPUMemory: 1, Triangles: 1})
	least := s.frames(10)
	for i := range panels {
		require.Equal(t, []int{gridLevels - 1, 1}, []int{least.levels[i], least.sides[i]})
	}
	require.Equal(t, []string{"detail lowered", "over GPU budget"}, s.events)
}

func TestTextureQuality(t *testing.T) {
	s := newShow(t, openFake)
	for quality, side := range []int{profile.HighQuality: 128, profile.UltraQuality: 128, profile.MediumQuality: 64, profile.LowQuality: 32} {
		s.SetProfile(profile.Budget{Quality: profile.Quality(quality)})
		s.run(func() { s.look() })
		require.Equal(t, detail{sides: [panels]int(slices.Repeat([]int{side}, panels))}, s.look())
		require.Equal(t, profile.Quality(quality).Filtering(), s.gpu.Filtering())
	}
	require.Empty(t, s.events, "a setting is no pressure")
}

func TestReturningDetailStaysNearTheBudget(t *testing.T) {
	const n, side = 16, 128
	s := newStage(t, openFake, gallery(t, n, side)...)
	s.SetProfile(profile.Budget{Quality: profile.MediumQuality})
	root := dbtest.Spawn(t, s.DB, "gallery.scene")
	s.run()
	s.awaitBytes(s.Bill(root, db.Detail{}).CPUBytes + 4096) // or an upload could begin with the mips that are still there
	s.SetProfile(profile.Budget{})
	s.run()
	stats := s.gpu.Stats()
	require.Equal(t, stats.WantedBytes, stats.Bytes)
	require.LessOrEqual(t, stats.PeakBytes-stats.Bytes, 3*noiseBytes(side/2), "few old copies outlast the making of the last new one")
}

func TestMipsThatTheQualityLeavesOutAreNotRead(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		drafts := gallery(t, 1, 256)
		s := newStage(t, open, drafts...)
		s.SetProfile(profile.Budget{Quality: profile.LowQuality})
		root := dbtest.Spawn(t, s.DB, "gallery.scene")
		s.run()
		require.Equal(t, s.Bill(root, db.Detail{Texture: 2}).DownloadBytes, s.Metrics().BytesRead)
		h := s.find("0.png")
		s.expectTexture(h, drafts[1], 2)
		draft, err := s.Draft(h)
		s.must(err)
		require.Equal(t, drafts[1].Parts, draft.Parts)

		s.SetProfile(profile.Budget{})
		s.run()
		s.expectTexture(h, drafts[1], 0)
	})
}

func TestATextureThatIsAskedForIsReadWhole(t *testing.T) {
	want := noise("heights.png", 64, 1)
	s := newStage(t, openFake, want)
	s.SetProfile(profile.Budget{Quality: profile.LowQuality})
	require.Equal(t, want.Parts, s.Parts(s.load("heights.png")))
}

// newJam returns a stage whose loads have stopped, far over its CPU memory, for want of a frame.
func newJam(t *testing.T) (s *stage, drafts []*asset.Draft, size int64) {
	const n, side = 80, 32
	for i := range uint64(n) {
		drafts = append(drafts, noise(fmt.Sprint(i, ".png"), side, i))
	}
	s = newStage(t, openFake, drafts...)
	s.SetProfile(profile.Budget{CPUMemory: profile.Bytes(8 * noiseBytes(side))})
	for _, d := range drafts {
		s.acquire(d.Name)
	}
	s.await(func() bool { m := s.Metrics(); return m.InFlight == 0 && m.Loads > 9 })
	require.NotZero(t, s.Metrics().Queued)
	return s, drafts, noiseBytes(side)
}

func TestLoadsWaitForUploadsToFreeMemory(t *testing.T) {
	s, drafts, size := newJam(t)
	s.await(func() bool { s.hurriedFrame(); return s.gpu.Settled() })
	for _, d := range drafts {
		s.expectTexture(s.find(d.Name), d, 0)
	}
	const budget, inFlight = 9, 32
	require.LessOrEqual(t, s.Metrics().PeakBytes, (budget+inFlight)*size+2*s.budget, "workers may still be staging some")
}

func TestLoadsThatAreWaitedForDoNotWaitForUploads(t *testing.T) {
	const last = "79.png"
	for name, wait := range map[string]func(*stage){
		"blocking": func(s *stage) { s.load(last) },
		"fenced":   func(s *stage) { s.await(s.request(jobs.Normal, last).Fence().Done) },
		"critical": func(s *stage) {
			r := s.request(jobs.Critical, last)
			s.await(func() bool { return r.Progress().Assets == 1 })
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, _, _ := newJam(t)
			wait(s)
			s.hurriedFrame()
			require.Equal(t, db.Ready, s.State(s.find(last)))
		})
	}
}

func TestSlowFramesCostTriangles(t *testing.T) {
	s := newShow(t, openFake)
	s.SetProfile(profile.Budget{FrameTime: time.Second})
	play := func(frames int, perTriangle time.Duration) {
		for range frames {
			s.gpu.ReportFrame(time.Duration(s.triangles()) * perTriangle)
			s.frame()
		}
	}
	play(150, 3*time.Second/2/time.Duration(s.full.Triangles))
	require.InDelta(t, 0.9, s.gpu.Stats().FramePressure, 0.2)
	require.Less(t, s.triangles(), s.full.Triangles*3/4)
	play(400, 0)
	require.Equal(t, s.full.Triangles, s.triangles())
	require.Equal(t, []string{"detail lowered", "detail restored"}, s.events)
}

func TestCachedCopiesMakeRoom(t *testing.T) {
	room := 5 * noiseBytes(64) / 2
	for name, budget := range map[string]profile.Budget{
		"within GPU memory":          {GPUMemory: profile.Bytes(room + noiseBytes(64))},
		"or else as much as the CPU": {CPUMemory: profile.Bytes(room)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, openFake, gallery(t, 5, 64)...)
			s.SetProfile(budget)
			for i := range 5 {
				h := s.acquire(fmt.Sprint(i, ".png"))
				s.run()
				if s.expectTexture(h, noise("", 64, uint64(i)), 0); i < 4 {
					s.Release(h)
				}
			}
			s.frame()
			require.Equal(t, []db.State{db.Evicted, db.Evicted, db.Ready, db.Ready, db.Ready}, s.states("0.png", "1.png", "2.png", "3.png", "4.png"))
			require.Equal(t, standIns+3, s.card.objects())
			require.NotContains(t, strings.Join(s.events, ","), "lowered")
		})
	}
}

func TestAProfileSetsTheOtherBudgets(t *testing.T) {
	f := newFixture(t, db.Options{Budget: 1000})
	f.SetProfile(profile.Low().Budget)
	require.EqualValues(t, 512<<20, f.Metrics().Budget)
	require.Equal(t, profile.Low().Budget, f.Profile())
	f.SetProfile(profile.Budget{})
	require.EqualValues(t, 1000, f.Metrics().Budget)
}

func TestASteadyFrameWithAGPUAllocatesNothing(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		s := newShow(t, open)
		for _, budget := range []profile.Budget{{}, {GPUMemory: profile.Bytes(s.full.Bytes / 2), Triangles: s.full.Triangles / 2, FrameTime: time.Second}} {
			s.SetProfile(budget)
			s.frames(40)
			require.Zero(t, testing.AllocsPerRun(3, func() {
				for range 32 { // so that the governor plans again
					s.Update()
					s.see()
					s.gpu.ReportFrame(time.Millisecond)
					s.gpu.Stats()
				}
			}))
		}
	})
}
