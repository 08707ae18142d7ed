package pool_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/vmem"
)

// A fixture has two types of the same size, so that only the back link tells them apart.
type fixture struct {
	*pool.Store
	types [2]asset.TypeID
	views [2]pool.View[asset.Data]
}

func newFixture(t *testing.T, limits asset.Limits) fixture {
	registry, before := asset.NewRegistry(), vmem.Live()
	other, err := asset.Register(registry, asset.Spec[asset.Data]{Name: "Other"})
	require.NoError(t, err)
	f := fixture{Store: pool.NewStore(registry, limits), types: [2]asset.TypeID{asset.DataType.ID(), other.ID()}}
	for i, id := range f.types {
		f.views[i] = pool.ViewOf[asset.Data](f.Store, id)
	}
	t.Cleanup(func() {
		f.Close()
		require.Equal(t, before, vmem.Live())
	})
	return f
}

func (f fixture) add(t *testing.T, kind int, value asset.Part) handle.Handle {
	require.NoError(t, f.Assets.Reserve(1))
	return f.Assets.New(f.types[kind], asset.DataType.Draft(asset.Data{Bytes: value}).Record).Handle()
}

func (f fixture) reaches(h handle.Handle) bool {
	return f.Header(h) != nil || f.views[0].Get(h) != nil || f.views[1].Get(h) != nil
}

func TestStaleHandlesFailPastRetirement(t *testing.T) {
	f := newFixture(t, asset.Limits{Assets: 1})
	var stale []handle.Handle
	for i := range 2*(handle.MaxReuse+1) + 3 {
		h := f.add(t, i%2, 1)
		require.Equal(t, handle.Make(uint32(1+i/(handle.MaxReuse+1)), 1, uint32(i%(handle.MaxReuse+1))), h)
		require.NotNil(t, f.views[i%2].Get(h))
		require.Nil(t, f.views[1-i%2].Get(h))
		if i%64 < 2 { // where half of the reuse count wraps
			require.False(t, slices.ContainsFunc(stale, f.reaches))
		}
		f.Assets.Free(f.Header(h))
		require.False(t, f.reaches(h))
		stale = append(stale, h)
	}
}

func TestOnlyIssuedHandlesReachAnything(t *testing.T) {
	f := newFixture(t, asset.Limits{})
	require.False(t, f.reaches(0))
	h := f.add(t, 0, 1)
	f.Assets.Free(f.Header(f.add(t, 0, 2)))
	require.False(t, slices.ContainsFunc([]handle.Handle{0, ^handle.Handle(0), handle.Make(0, 0, 1), handle.Make(2, 0, 1), handle.Make(2, 2, 1)}, f.reaches))
	for bit := range 64 {
		require.False(t, f.reaches(h^1<<bit), "bit %d", bit)
	}
}

func TestChurnAcrossPages(t *testing.T) {
	f, random := newFixture(t, asset.Limits{}), rand.New(rand.NewPCG(1, 2))
	records := map[handle.Handle]*asset.Data{}
	var live, stale []handle.Handle
	for range 40_000 {
		if len(live) > 0 && random.IntN(3) == 0 {
			i := random.IntN(len(live))
			f.Assets.Free(f.Header(live[i]))
			stale, live[i] = append(stale, live[i]), live[len(live)-1]
			live = live[:len(live)-1]
			continue
		}
		kind := random.IntN(2)
		h := f.add(t, kind, asset.Part(len(records)))
		require.EqualValues(t, len(records), f.views[kind].Get(h).Bytes)
		live, records[h] = append(live, h), f.views[kind].Get(h)
	}
	require.False(t, slices.ContainsFunc(stale, f.reaches))
	var listed []handle.Handle
	for kind, id := range f.types {
		for h := range f.All(id) {
			listed = append(listed, h)
			require.Same(t, records[h], f.views[kind].Get(h), "records never move")
			require.Nil(t, f.views[1-kind].Get(h))
			require.Zero(t, uintptr(unsafe.Pointer(f.Header(h)))%64)
		}
	}
	require.Equal(t, slices.Sorted(slices.Values(live)), slices.Sorted(slices.Values(listed)))
	require.Equal(t, len(live), f.Assets.Len())
}

func TestReusedSlotsStartClean(t *testing.T) {
	f := newFixture(t, asset.Limits{})
	header := f.Header(f.add(t, 0, 9))
	header.Refs, header.Flags = 3, 1
	header.SetState(3)
	f.Assets.Slab.Append(&header.Children, 5)
	f.Assets.Free(header)
	require.Zero(t, f.Assets.Slab.Words())
	require.Same(t, header, f.Assets.New(f.types[0], make([]byte, 8)), "a record from an older version is short")
	require.Zero(t, header.State())
	require.True(t, header.Refs == 0 && header.Flags == 0 && header.Children == pool.Range{})
	require.Zero(t, f.views[0].Get(header.Handle()).Bytes)
}

func TestBothSidesShareTheLimit(t *testing.T) {
	f := newFixture(t, asset.Limits{Assets: 2})
	f.add(t, 0, 1)
	require.ErrorAs(t, f.Nodes.Reserve(2), new(*asset.LimitError))
	require.NoError(t, f.Nodes.Reserve(1))
	node, _ := f.Nodes.NewNode(asset.TransformType.ID())
	require.Error(t, f.Assets.Reserve(1))
	f.Nodes.Free(node)
	require.NoError(t, f.Nodes.Reserve(0))
	require.NoError(t, f.Assets.Reserve(1))
	require.Error(t, newFixture(t, asset.Limits{}).Nodes.Reserve(handle.MaxSlots))
}

func TestSidesAndLookupsOverlap(t *testing.T) {
	const n = 10_000
	f := newFixture(t, asset.Limits{})
	first := f.add(t, 0, 7)
	var group sync.WaitGroup
	group.Go(func() {
		assert.NoError(t, f.Nodes.Reserve(n))
		for range n {
			header, h := f.Nodes.NewNode(asset.TransformType.ID())
			assert.Same(t, header, f.Header(h))
			assert.EqualValues(t, 7, f.views[0].Get(first).Bytes)
		}
	})
	for range n {
		require.Equal(t, f.types[0], f.Header(f.add(t, 0, 1)).Type)
	}
	group.Wait()
	require.Zero(t, testing.AllocsPerRun(10, func() { f.reaches(first + 1) }))
}

func TestViewOfRefusesAnotherRecord(t *testing.T) {
	f := newFixture(t, asset.Limits{})
	require.Panics(t, func() { pool.ViewOf[asset.Mesh](f.Store, f.types[0]) })
	require.Panics(t, func() { pool.ViewOf[asset.Data](f.Store, f.types[1]+1) })
}

func TestSlabKeepsRangesApartAndReusesThem(t *testing.T) {
	f := newFixture(t, asset.Limits{})
	slab := &f.Nodes.Slab
	round := func() (bytes int) {
		random := rand.New(rand.NewPCG(3, 4))
		var ranges [100]pool.Range
		var want [100][]handle.Handle
		for range 300 {
			i := random.IntN(len(ranges))
			for range random.IntN(1 << random.IntN(16)) { // some are longer than a page
				h := handle.Handle(random.Uint64())
				slab.Append(&ranges[i], h)
				want[i] = append(want[i], h)
			}
		}
		for i, r := range ranges {
			require.True(t, slices.Equal(want[i], slab.Handles(r)))
			slab.Free(r)
		}
		require.Zero(t, slab.Words())
		return f.Bytes()
	}
	require.Equal(t, round(), round())
}

func TestLists(t *testing.T) {
	slab := &newFixture(t, asset.Limits{}).Nodes.Slab
	for _, n := range []int{0, 1, 2, 3, 33, 8189, 8190, 8191, 50_000} {
		items := slices.Repeat([]float32{1.5}, n)
		a, b := pool.CopyList(slab, items), pool.CopyList(slab, items)
		a.Free(slab)
		a = pool.NewList[float32](slab, n)
		require.True(t, slices.Equal(make([]float32, n), a.In(slab)) && slices.Equal(items, b.In(slab)))
		a.Free(slab)
		b.Free(slab)
		require.Zero(t, slab.Words())
	}
}

func ExampleView() {
	store := pool.NewStore(asset.NewRegistry(), asset.Limits{})
	defer store.Close()
	lights := pool.ViewOf[asset.Light](store, asset.LightType.ID())
	if err := store.Assets.Reserve(1); err != nil {
		panic(err)
	}
	header := store.Assets.New(asset.LightType.ID(), asset.LightType.Draft(asset.Light{Intensity: 40}).Record)
	lamp := header.Handle()
	fmt.Println(lights.Get(lamp).Intensity)
	store.Assets.Free(header)
	fmt.Println(lights.Get(lamp) == nil)
	// Output:
	// 40
	// true
}
