package farm

import (
	"io/fs"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

func holds(t *testing.T, c *Client, key cook.Key, want []byte) {
	t.Helper()
	got, err := c.Get(t.Context(), key)
	require.NoError(t, err)
	require.Equal(t, digest(want), digest(got))
}

func lacks(t *testing.T, c *Client, key cook.Key) {
	t.Helper()
	_, err := c.Get(t.Context(), key)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func state(t *testing.T, c *Client, config jetstream.StreamConfig) jetstream.StreamState {
	t.Helper()
	stream, err := c.js.Stream(t.Context(), config.Name)
	require.NoError(t, err)
	return stream.CachedInfo().State
}

func TestValuesOfAnySizeOutlastARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := serve(t, ServerOptions{Dir: dir})
	c := dial(t, s.URL(), Options{})
	sizes := []int{0, 1, maxPage - 1, maxPage, maxPage + 1, 2 * maxPage, 40 << 20}
	for i, size := range sizes {
		lacks(t, c, cook.Key{byte(i)})
		require.NoError(t, c.Put(t.Context(), cook.Key{byte(i)}, noise(1, size)))
	}
	s.Close()
	c = dial(t, serve(t, ServerOptions{Dir: dir, CacheLimit: 100 << 20}).URL(), Options{})
	for i, size := range sizes {
		holds(t, c, cook.Key{byte(i)}, noise(1, size))
	}
}

func TestRacingPutsLeaveOneCopy(t *testing.T) {
	t.Parallel()
	s, value := serve(t, ServerOptions{}), noise(1, 8*maxPage)
	var racing sync.WaitGroup
	c := dial(t, s.URL(), Options{})
	for range 8 {
		racing.Go(func() { assert.NoError(t, c.Put(t.Context(), cook.Key{}, value)) })
	}
	racing.Wait()
	holds(t, c, cook.Key{}, value)
	before := state(t, c, cacheConfig(0))
	require.EqualValues(t, 8, before.Msgs)

	require.NoError(t, c.Put(t.Context(), cook.Key{}, value))
	require.Equal(t, before.LastSeq, state(t, c, cacheConfig(0)).LastSeq, "the same value is not written again")

	require.NoError(t, c.Put(t.Context(), cook.Key{}, []byte("better")))
	holds(t, c, cook.Key{}, []byte("better"))
	require.EqualValues(t, 1, state(t, c, cacheConfig(0)).Msgs)
}

func TestADamagedEntryIsMissingAndCanBePutAgain(t *testing.T) {
	t.Parallel()
	c, value := dial(t, serve(t, ServerOptions{}).URL(), Options{}), noise(1, 3*maxPage)
	page := func(m *nats.Msg) string { return storedSubject + pageName(m.Header.Get(idHeader), 1) }
	for name, damage := range map[string]func(*nats.Msg){
		"first page":  func(m *nats.Msg) { m.Data[5] ^= 1 },
		"later page":  func(m *nats.Msg) { *m = nats.Msg{Subject: page(m), Data: noise(2, maxPage)} },
		"empty page":  func(m *nats.Msg) { *m = nats.Msg{Subject: page(m)} },
		"no headers":  func(m *nats.Msg) { m.Header = nil },
		"large size":  func(m *nats.Msg) { m.Header.Set(sizeHeader, "4000000000") },
		"absurd size": func(m *nats.Msg) { m.Header.Set(sizeHeader, "9000000000000000000") },
		"wildcard":    func(m *nats.Msg) { m.Header.Set(idHeader, "*") },
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, c.Put(t.Context(), cook.Key{1}, value))
			require.NoError(t, c.Put(t.Context(), cook.Key{2}, value))
			entry, err := c.load(t.Context(), entryOf(cook.Key{1}))
			require.NoError(t, err)
			m := nats.NewMsg(entry.Subject)
			m.Data = entry.Data
			for _, header := range []string{idHeader, sizeHeader, hashHeader} {
				m.Header.Set(header, entry.Header.Get(header))
			}
			damage(m)
			_, err = c.publish(t.Context(), m)
			require.NoError(t, err)

			lacks(t, c, cook.Key{1})
			holds(t, c, cook.Key{2}, value)
			require.NoError(t, c.Put(t.Context(), cook.Key{1}, value))
			holds(t, c, cook.Key{1}, value)
		})
	}
}

func TestAFullCacheMakesRoom(t *testing.T) {
	t.Parallel()
	var warnings []error
	c := dial(t, serve(t, ServerOptions{CacheLimit: 4 << 20}).URL(), Options{Warn: func(err error) { warnings = append(warnings, err) }})
	for i := range byte(10) {
		require.NoError(t, c.Put(t.Context(), cook.Key{i}, noise(i, 1<<20)))
	}
	require.LessOrEqual(t, state(t, c, cacheConfig(0)).Bytes, uint64(4<<20))
	for i := range byte(7) { // the last of these has lost only its first pages
		lacks(t, c, cook.Key{i})
	}
	require.Empty(t, warnings)

	for range 2 {
		require.NoError(t, c.Put(t.Context(), cook.Key{99}, noise(0, 3<<20)))
	}
	require.Len(t, warnings, 1)
	require.ErrorContains(t, warnings[0], "is not shared")
	for i := byte(7); i < 10; i++ {
		holds(t, c, cook.Key{i}, noise(i, 1<<20))
	}
}

func TestACacheThatRefusesWritesWarnsOnce(t *testing.T) {
	t.Parallel()
	var warnings []error
	c := dial(t, serve(t, ServerOptions{}).URL(), Options{Warn: func(err error) { warnings = append(warnings, err) }})
	config := cacheConfig(minCacheLimit)
	config.Discard = jetstream.DiscardNew
	_, err := c.js.UpdateStream(t.Context(), config)
	require.NoError(t, err)
	for i := range byte(6) {
		require.NoError(t, c.Put(t.Context(), cook.Key{i}, noise(i, 400<<10)))
	}
	holds(t, c, cook.Key{0}, noise(0, 400<<10))
	lacks(t, c, cook.Key{5})
	require.Len(t, warnings, 1)
	require.ErrorContains(t, warnings[0], "its cache does not take them")
	require.EqualValues(t, 4, state(t, c, config).Msgs, "no stray pages remain")
}
