package gpu_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
)

func TestIdenticalDataIsUploadedOnce(t *testing.T) {
	r := plainRig(t)
	s := texture(1, square(asset.BC1, 32, 6))
	a := r.add(s)
	r.settle(0)
	b := r.add(s)
	b.SetRange(gpu.Range{First: 2})
	r.settle(0)
	require.Equal(t, []*gpu.Upload{b}, r.Changed())
	require.Equal(t, a.Object(0), b.Object(0))
	require.Equal(t, 1, r.supplied)
	require.Equal(t, a.Bytes(), r.Stats().Written)

	a.Release()
	delete(r.samples, a)
	r.settle(0)
	require.Equal(t, []int{2, 3, 4, 5}, levels(b))
	b.Release()
	require.NoError(t, r.frame(0))
	require.Zero(t, r.device.Objects())
}

func TestTheZeroKeyIsNotShared(t *testing.T) {
	r := plainRig(t)
	a, b := r.add(texture(0, square(asset.R8, 4, 1))), r.add(texture(0, square(asset.R8, 4, 1)))
	r.settle(0)
	require.NotEqual(t, a.Object(0), b.Object(0))
}

func TestTextureRangeChanges(t *testing.T) {
	r := plainRig(t)
	s := texture(1, square(asset.RGBA8, 64, 7))
	u := r.add(s)
	r.settle(0)
	for want, to := range map[gpu.TextureSpec]gpu.Range{
		square(asset.RGBA8, 16, 5): {First: 2}, square(asset.RGBA8, 32, 2): {First: 1, Count: 2},
		square(asset.RGBA8, 1, 1): {First: 99}, square(asset.RGBA8, 64, 3): {First: -1, Count: 3},
	} {
		old, _ := gpu.TextureOf(u)
		u.SetRange(to)
		r.settle(100, func() {
			now, _ := gpu.TextureOf(u)
			require.Equal(t, u.State() != gpu.Whole, now == old, "the old copy lasts just until the new is whole")
			r.holds(u, s)
		})
		now, _ := gpu.TextureOf(u)
		require.Equal(t, want, now.Spec)
		require.Equal(t, want.Bytes(), r.device.Bytes)
	}
}

func TestGoingBackToARangeCostsNothing(t *testing.T) {
	r := plainRig(t)
	u := r.add(texture(1, square(asset.RGBA8, 64, 7)))
	r.settle(0)
	object, bytes := u.Object(0), u.Bytes()
	u.SetRange(gpu.Range{First: 1})
	require.NoError(t, r.frame(100))
	require.NoError(t, r.frame(100))
	require.Greater(t, u.Bytes(), bytes)
	u.SetRange(gpu.Range{})
	require.NoError(t, r.frame(100))
	require.Equal(t, []any{gpu.Whole, object, bytes, 0}, []any{u.State(), u.Object(0), r.device.Bytes, r.pinned})
}

func TestMeshRangeChanges(t *testing.T) {
	r := plainRig(t)
	s := mesh(t, 1, 400, 101, 20)
	u := r.add(s)
	r.settle(0)
	written := r.Stats().Written
	u.SetRange(gpu.Range{First: 2})
	require.NoError(t, r.frame(0))
	require.Equal(t, []int{2}, levels(u))
	require.EqualValues(t, 20*(12+6+12), r.device.Bytes)
	require.Equal(t, written, r.Stats().Written)
	require.Equal(t, 1, r.supplied)

	u.SetRange(gpu.Range{Count: 1})
	r.settle(500, func() {
		m, ok := gpu.MeshOf(u, 0)
		require.True(t, ok)
		require.Equal(t, u.State() == gpu.Whole, m.Level == 0)
		r.holds(u, s)
	})
	require.Equal(t, []int{0}, levels(u))
}

func TestReplacementWaitsUntilWhole(t *testing.T) {
	r := plainRig(t)
	old, next := mesh(t, 1, 40, 10), mesh(t, 2, 90, 50, 30)
	u := r.add(old)
	r.settle(0)

	r.device.Capacity = r.device.Bytes + 1000
	r.replace(u, next)
	r.settle(100)
	require.ErrorIs(t, u.Err(), gpu.ErrOutOfMemory)
	require.Equal(t, []int{0, 1}, levels(u))

	r.device.Capacity = 0
	u.Retry()
	r.settle(100, func() {
		if u.State() != gpu.Whole {
			require.Equal(t, []int{0, 1}, levels(u))
			r.holds(u, old)
		}
	})
	require.Equal(t, []*gpu.Upload{u}, r.Changed())
	r.holds(u, next)
	require.Equal(t, r.Cost(&next.Layout, gpu.Range{}), r.device.Bytes)
}

func TestDataMayArriveAPartAtATime(t *testing.T) {
	r := plainRig(t)
	u := r.add(texture(1, square(asset.R8, 8, 4)))
	u.SetRange(gpu.Range{First: 1})
	for missing := []asset.Part{4, 3, 2}; len(missing) > 0; missing = missing[1:] {
		require.NoError(t, r.Update(gpu.Budget{Time: time.Hour}))
		require.Equal(t, []*gpu.Upload{u}, r.Changed())
		require.Equal(t, gpu.NeedsData, u.State())
		require.Equal(t, missing, slices.Collect(u.Missing()))
		require.Len(t, levels(u), 3-len(missing))
		r.supply(u, missing[0])
	}
	require.NoError(t, r.frame(0))
	require.Equal(t, gpu.Whole, u.State())
	require.Zero(t, r.pinned)
}

func TestDataOfTheWrongSizeFails(t *testing.T) {
	r := plainRig(t)
	u := r.add(texture(1, square(asset.R8, 8, 1)))
	u.Supply([][]byte{make([]byte, 63)}, nil)
	r.settle(0)
	require.EqualError(t, u.Err(), "uploading noise: part 1 has 63 bytes where 64 are needed")
	u.Retry()
	r.settle(0)
	require.Equal(t, gpu.Whole, u.State())
}

func TestMalformedLayoutsAreRefused(t *testing.T) {
	r := plainRig(t)
	_, err := r.Add(gpu.Source{Name: "x"})
	require.EqualError(t, err, "uploading x: a layout cannot have 0 levels")
	for cause, resource := range map[string]gpu.Resource{
		"no part":       {Buffer: gpu.BufferSpec{Size: 4}},
		"-1 bytes":      {Part: 1, Buffer: gpu.BufferSpec{Size: -1}},
		"level 1 of 1":  {Part: 1, Level: 1},
		"format 99":     {Part: 1, Texture: square(99, 4, 1)},
		"cannot be 0×0": {Part: 1, Texture: square(asset.R8, 0, 1)},
		"4 mips":        {Part: 1, Texture: square(asset.R8, 4, 4)},
		"a cube map":    {Part: 1, Texture: gpu.TextureSpec{Format: asset.R8, Cube: true, Width: 1, Height: 1, Layers: 5, Mips: 1}},
	} {
		_, err := r.Add(gpu.Source{Layout: gpu.Layout{Levels: 1, Resources: []gpu.Resource{resource}}})
		require.ErrorContains(t, err, cause)
	}
}

func TestAReleasedUploadIsInert(t *testing.T) {
	r := plainRig(t)
	s := mesh(t, 1, 9)
	u := r.add(s)
	r.settle(0)
	u.Release()
	u.Release()
	u.SetPriority(1)
	u.SetRange(gpu.Range{First: 1})
	u.Retry()
	r.replace(u, s)
	r.supply(u, 1)
	require.Zero(t, r.pinned)
	require.NoError(t, r.frame(0))
	_, ok := gpu.MeshOf(u, 0)
	require.False(t, ok)
	require.Zero(t, r.device.Objects())
}
