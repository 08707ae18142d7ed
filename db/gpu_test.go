package db_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/simd"
)

func TestObjectsReturnToZeroAfterUnloading(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		drafts := gallery(t, 2, 256)
		s := newStage(t, open, drafts...)
		s.find("gallery.scene")
		s.run()
		require.Zero(t, s.card.objects(), "nothing has a reference")

		root := dbtest.Spawn(t, s.DB, "gallery.scene")
		s.run()
		s.expectMesh(s.find("0.mesh"), drafts[0])
		s.expectTexture(s.find("0.png"), drafts[1], 0)
		require.Equal(t, standIns+2*(1+2*gridLevels), s.card.objects())
		require.Equal(t, s.card.written, s.gpu.Stats().Bytes, "each byte is written once")
		require.Equal(t, s.card.written, s.gpu.Stats().WantedBytes)

		s.must(s.Scene().Destroy(root))
		s.run()
		written, read := s.card.written, s.Metrics().BytesRead
		root = dbtest.Spawn(t, s.DB, "gallery.scene")
		s.run()
		require.Equal(t, []int64{written, read}, []int64{s.card.written, s.Metrics().BytesRead}, "the copies were cached")

		s.must(s.Scene().Destroy(root))
		s.Collect()
		s.run()
		require.Zero(t, s.card.objects())
		require.Zero(t, s.gpu.Stats().Bytes)

		dbtest.Spawn(t, s.DB, "gallery.scene")
		s.frame()
		s.frame()
		require.NotZero(t, s.card.objects())
		require.NoError(t, s.Close(), "in the middle of the uploads")
		require.Zero(t, s.card.objects())
	})
}

func TestTheCPUCopyIsDroppedAndReadAgain(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		want := noise("a.png", 256, 1)
		s := newStage(t, open, want)
		h := s.acquire("a.png")
		s.frame()
		require.Equal(t, want.Parts, s.Parts(h), "while it uploads")
		s.run()
		require.Nil(t, s.Parts(h))
		require.Equal(t, db.Ready, s.State(h))
		require.Zero(t, s.info(h).CPUBytes)
		s.await(func() bool { s.frame(); return s.Allocated() == 0 })
		require.Zero(t, s.Metrics().Bytes)

		draft, err := s.Draft(h)
		s.must(err)
		require.Equal(t, want.Parts, draft.Parts)

		written := s.card.written
		s.gpu.KeepParts(h, true)
		s.run()
		require.Equal(t, want.Parts, s.Parts(h))
		s.gpu.KeepParts(h, false)
		s.run()
		require.Nil(t, s.Parts(h))
		require.Equal(t, written, s.card.written)

		read := s.Metrics().BytesRead
		s.SetProfile(profile.Budget{Quality: profile.MediumQuality})
		s.run()
		s.expectTexture(h, want, 1)
		require.Less(t, s.Metrics().BytesRead-read, noiseBytes(128), "only the mips that it needs")
		s.awaitBytes(0)
	})
}

func TestAnAssetOutlivesItsPakOnTheGPU(t *testing.T) {
	want := noise("a.png", 64, 1)
	s := newStage(t, openFake, note("other", ""))
	k := s.mountDisk(want)
	h := s.acquire("a.png")
	s.run()
	s.must(s.Unmount("disk"))
	s.SetProfile(profile.Budget{Quality: profile.LowQuality})
	s.run()
	s.expectTexture(h, want, 2)
	require.Zero(t, k.closed())
	s.Release(h)
	s.run()
	s.await(func() bool { s.frame(); return k.closed() == 1 })
	require.Zero(t, s.card.objects())
}

func TestAReplacementKeepsTheOldCopyUntilItIsWhole(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		old, next := noise("a.png", 128, 1), noise("a.png", 256, 2)
		s := newStage(t, open, old, grid(t, "a.mesh", 0))
		mesh := s.acquire("a.mesh")
		made, err := s.Create(noise("made.png", 128, 1))
		s.must(err)
		for h, replace := range map[handle.Handle]func(){
			s.acquire("a.png"): func() { s.overlay(next, grid(t, "a.mesh", 1)) },
			made:               func() { s.must(s.Replace(made, next)) },
		} {
			s.run()
			replace()
			frames := 0
			s.run(func() {
				if s.texture(h).Record.Width == 256 {
					s.expectTexture(h, next, 0)
					return
				}
				s.expectTexture(h, old, 0)
				require.False(t, s.Costs(h)[8].OnGPU)
				frames++
			})
			require.GreaterOrEqual(t, int64(frames), noiseBytes(256)/s.budget)
			s.expectTexture(h, next, 0)
		}
		s.expectMesh(mesh, grid(t, "a.mesh", 1))
		require.Equal(t, standIns+2+2*gridLevels, s.card.objects())
		require.Equal(t, next.Parts, s.Parts(made), "it cannot be read again")
	})
}

func TestAReloadUnderWayIsNotSettled(t *testing.T) {
	next := noise("a.png", 64, 2)
	s := newStage(t, openFake, noise("a.png", 64, 1))
	h := s.acquire("a.png")
	s.run()
	s.SetStreaming(false)
	s.overlay(next)
	s.hurriedFrame()
	require.False(t, s.gpu.Settled())
	s.SetStreaming(true)
	s.run()
	s.expectTexture(h, next, 0)
}

func TestALostDeviceIsRecovered(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		drafts := gallery(t, 1, 256)
		s := newStage(t, open, append(drafts, noise("cached.png", 64, 9))...)
		dbtest.Spawn(t, s.DB, "gallery.scene")
		cached, pattern := s.acquire("cached.png"), noise("made.png", 16, 8)
		made, err := s.Create(pattern)
		s.must(err)
		s.run()
		s.awaitBytes(noiseBytes(64) - 1)
		s.Release(cached)
		s.events = nil
		for _, midway := range []bool{true, false} {
			s.gpu.Abandon()
			s.card.lose()
			s.frame()
			s.frame()
			require.ErrorIs(t, s.gpu.Err(), gpu.ErrLost)
			require.False(t, s.gpu.Settled())
			require.Empty(t, s.picture.Draws)

			s.card = open(t)
			s.gpu.Recover(s.card)
			for midway && s.card.written < 2*s.budget {
				s.frame()
			}
		}
		s.run()
		require.Equal(t, []string{"device lost", "evicted cached.png", "device lost"}, s.events)
		s.expectMesh(s.find("0.mesh"), drafts[0])
		s.expectTexture(s.find("0.png"), drafts[1], 0)
		s.expectTexture(made, pattern, 0)
		require.Len(t, s.picture.Draws, 1)
		require.Nil(t, s.Parts(s.find("0.png")))
		require.NoError(t, s.Close()) // before the card that it has now
	})
}

func TestUpdateFindsThatTheDeviceIsLost(t *testing.T) {
	want := noise("a.png", 256, 1)
	s := newStage(t, openFake, want)
	h := s.acquire("a.png")
	s.frame()
	s.card.lose()
	require.Equal(t, []string{"device lost"}, s.update())
	_, showing := s.gpu.Texture(h)
	require.Equal(t, db.ShowingNothing, showing)
	s.card = openFake(t)
	s.gpu.Recover(s.card)
	s.run()
	s.expectTexture(h, want, 0)
}

func TestAFailedAllocationFailsThatAssetAlone(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		const height = 17
		huge := asset.TextureType.Draft(asset.Texture{Width: tooWide, Height: height, Layers: 1, Mips: 1, Format: asset.RGBA8})
		huge.AddPart(make([]byte, 4*tooWide*height))
		before, after := noise("before.png", 128, 1), noise("after.png", 128, 2)
		s := newStage(t, open, before, huge.As(asset.Named("huge.png")), after)
		s.budget = 4 * tooWide // a row
		first, h, last := s.acquire("before.png"), s.acquire("huge.png"), s.acquire("after.png")
		s.run()
		require.ErrorContains(t, s.info(h).Err, "uploading huge.png")
		require.Equal(t, []string{"failed huge.png"}, slices.DeleteFunc(s.events, func(e string) bool { return e[0] == 'l' }))
		placeholder, showing := s.gpu.Texture(h)
		require.Equal(t, db.ShowingFailure, showing)
		require.Equal(t, []byte{255, 0, 255, 255}, s.mips(placeholder)[0][:4])
		s.expectTexture(first, before, 0)
		s.expectTexture(last, after, 0)
		require.Equal(t, standIns+2, s.card.objects())
		require.NoError(t, s.gpu.Err())
	})
}

func TestReloadGivesAFailedUploadAnotherTry(t *testing.T) {
	want := noise("a.png", 128, 1)
	s := newStage(t, openFake, want)
	device := s.card.Reader.(*gputest.Device)
	device.Capacity = 10_000
	h := s.acquire("a.png")
	s.run()
	require.ErrorIs(t, s.info(h).Err, gpu.ErrOutOfMemory)
	device.Capacity = 0
	s.Reload(h)
	s.await(s.idle)
	s.run()
	require.NoError(t, s.info(h).Err)
	s.expectTexture(h, want, 0)
}

func TestAFailedReadLeavesTheGPUCopy(t *testing.T) {
	want := noise("a.png", 64, 1)
	s := newStage(t, openFake, note("other", ""))
	k := s.mountDisk(want)
	s.SetProfile(profile.Budget{Quality: profile.MediumQuality})
	h := s.acquire("a.png")
	s.run()
	k.with(func() { k.before = func(string) error { return errors.New("the disk is gone") } })
	s.SetProfile(profile.Budget{})
	s.run()
	require.ErrorContains(t, s.info(h).Err, "the disk is gone")
	require.Contains(t, s.events, "failed a.png")
	s.expectTexture(h, want, 1)
}

func TestACPUCopyThatCannotBeReadFailsOnce(t *testing.T) {
	s := newStage(t, openFake, note("other", ""))
	k := s.mountDisk(noise("a.png", 64, 1))
	h := s.acquire("a.png")
	s.run()
	s.awaitBytes(0)
	k.with(func() { k.before = func(string) error { return errors.New("the disk is gone") } })
	s.events = nil
	s.gpu.KeepParts(h, true)
	for range 10 {
		s.frame()
	}
	require.True(t, s.gpu.Settled())
	require.ErrorContains(t, s.info(h).Err, "the disk is gone")
	require.Equal(t, []string{"failed a.png"}, s.events)
}

func TestANewDeviceGivesAFailedUploadAnotherTry(t *testing.T) {
	want := noise("a.png", 128, 1)
	s := newStage(t, openFake, want)
	s.SetProfile(profile.Budget{Quality: profile.LowQuality})
	h := s.acquire("a.png")
	s.run()
	s.card.Reader.(*gputest.Device).Capacity = 10_000
	s.SetProfile(profile.Budget{})
	s.run()
	require.ErrorIs(t, s.info(h).Err, gpu.ErrOutOfMemory)
	s.card = openFake(t)
	s.gpu.Recover(s.card)
	s.run()
	s.expectTexture(h, want, 0)
}

func TestIdenticalDataIsUploadedOnce(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		want, twin := noise("a.png", 128, 1), noise("b.png", 128, 1)
		twin.Props = asset.Props{{Name: "author", Value: "another"}}
		s := newStage(t, open, want, twin)
		a := s.acquire("a.png")
		s.run()
		written := s.card.written
		b := s.acquire("b.png")
		s.run()
		require.Equal(t, written, s.card.written)
		require.Equal(t, written, s.gpu.Stats().WantedBytes)
		require.Equal(t, s.texture(a).Object, s.texture(b).Object)

		s.Release(a)
		s.Collect()
		s.run()
		s.expectTexture(b, want, 0)
	})
}

func TestASlowLoadShowsPlaceholdersThenCoarseMips(t *testing.T) {
	eachDriver(t, func(t *testing.T, open driver) {
		drafts := gallery(t, 1, 256)
		s := newStage(t, open, drafts[2:]...)
		k := s.mountDisk(drafts[:2]...)
		k.hold() // the first part of each, which is the finest
		dbtest.Spawn(t, s.DB, "gallery.scene")
		s.hurriedFrame()
		h := s.find("0.png")
		grey, showing := s.gpu.Texture(h)
		require.Equal(t, db.ShowingLoading, showing)
		require.Equal(t, []byte{128, 128, 128, 255}, s.mips(grey)[0][:4])
		require.Len(t, s.picture.Draws, 1)
		require.Equal(t, db.ShowingLoading, s.picture.Draws[0].Showing)
		require.Equal(t, simd.Vec3{X: 1, Y: 1, Z: -4}, s.picture.Worlds[0].Point(simd.Vec3{X: 1, Y: 1}), "a box on the mesh's bounds")

		s.await(func() bool {
			s.hurriedFrame()
			t, showing := s.gpu.Texture(h)
			return showing == db.ShowingAsset && t.Mip == 0
		})
		require.Equal(t, db.Loading, s.State(h))
		s.expectTexture(h, drafts[1], 2)

		k.letGo()
		s.run(func() { s.texture(h) })
		s.expectTexture(h, drafts[1], 0)
		require.Equal(t, db.ShowingAsset, s.picture.Draws[0].Showing)
	})
}

func TestUploadsGoByPriorityAndFromCoarseToFine(t *testing.T) {
	want := noise("urgent.png", 256, 1)
	s := newStage(t, openFake, noise("later.png", 256, 2), want)
	later, urgent := s.request(jobs.Normal, "later.png").Handle(), s.request(jobs.High, "urgent.png").Handle()
	var finest []int
	for !s.Costs(urgent)[0].OnGPU {
		require.False(t, s.Costs(later)[1].OnGPU)
		before := s.card.written
		s.frame()
		require.Greater(t, s.card.written, before)
		texture := s.texture(urgent)
		require.Equal(t, want.Parts[texture.Mip:], s.mips(texture))
		finest = append(finest, texture.Mip)
	}
	require.Subset(t, finest, []int{1, 0})
	require.GreaterOrEqual(t, finest[0], 2)
	require.IsNonIncreasing(t, finest)
}

func TestWhatWasLoadedBeforeTheDeviceIsUploaded(t *testing.T) {
	want := noise("a.png", 64, 1)
	s := &stage{fixture: fixtureOf(t, want), card: openFake(t), budget: 1 << 20}
	h := s.load("a.png")
	_, err := s.AttachGPU(nil, db.GPUOptions{})
	require.ErrorContains(t, err, "needs a device")
	s.attach()
	s.run()
	s.expectTexture(h, want, 0)
	_, err = s.AttachGPU(s.card, db.GPUOptions{})
	require.ErrorContains(t, err, "Recover")
}
