package convert

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

func TestMemoComputesOnceAndForgetsTheOldest(t *testing.T) {
	m := newMemo(2 * memoOverhead)
	var computed atomic.Int64
	get := func(k byte) {
		_, err := m.get(key{k}, func() (*pak.Encoded, error) { computed.Add(1); return &pak.Encoded{}, nil })
		assert.NoError(t, err)
	}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { get(1) })
	}
	callers.Wait()
	for _, k := range []byte{2, 1, 3, 1} {
		get(k)
	}
	require.EqualValues(t, 3, computed.Load())
	get(2)
	require.EqualValues(t, 4, computed.Load())
}

func TestMemoKeepsNoFailure(t *testing.T) {
	m := newMemo(memoOverhead)
	require.Panics(t, func() { _, _ = m.get(key{}, func() (*pak.Encoded, error) { panic("crash") }) })
	_, err := m.get(key{}, func() (*pak.Encoded, error) { return &pak.Encoded{}, errors.New("cancelled") })
	require.Error(t, err)
	require.Empty(t, m.entries)
}

func TestOnlyEqualWorkIsShared(t *testing.T) {
	c := &conversion{Converter: New(asset.NewRegistry(), 1, cache.Open(""), 1<<20), project: &loaders.Project{}}
	encode := func(name string, s profile.Cooking) {
		mesh := dbtest.Mesh(t, name, "Wood")
		mesh.Deps[0], mesh.Props = asset.Named(name+".material"), asset.Props{{Name: "of", Value: name}}
		e, err := c.encode(t.Context(), mesh, s, demands{})
		require.NoError(t, err)
		require.Equal(t, []any{mesh.Dep(), mesh.Deps, mesh.Props}, []any{e.Head.Dep(), e.Head.Deps, e.Head.Props})
	}
	encode("a", profile.Cooking{})
	encode("b", profile.Cooking{})
	require.Len(t, c.memo.entries, 1)
	encode("c", profile.Cooking{LZ4: true})
	encode("d", profile.Cooking{Mesh: profile.Mesh{Compact: true}})
	require.Len(t, c.memo.entries, 3)
}

func TestCrewCoversEverythingAndPassesOnAPanic(t *testing.T) {
	c, visits := make(crew, 4), make([]int, 1000)
	c.split(t.Context(), len(visits), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			visits[i]++
		}
	})
	require.Equal(t, slices.Repeat([]int{1}, len(visits)), visits)
	defer func() {
		require.Regexp(t, `^crash, at convert/memo_test\.go:\d+$`, withPlace(recover()))
		require.Empty(t, c, "every place is given back")
	}()
	c.each(t.Context(), 100, func(int) { panic("crash") })
}
