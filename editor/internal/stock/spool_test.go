package stock

import (
	"bytes"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASpoolKeepsDataAndReusesRoom(t *testing.T) {
	const size, class = 1000, 10
	var s spool
	until := func(condition func() bool) { require.Eventually(t, condition, time.Minute, time.Millisecond) }
	keep := func(values ...byte) (kept []*stretch) {
		for _, value := range values {
			kept = append(kept, s.keep(bytes.Repeat([]byte{value}, size)))
		}
		for _, k := range kept {
			until(func() bool { return k.data.Load() == nil })
		}
		return kept
	}
	first := keep(1, 2)[0]
	until(func() bool {
		runtime.GC()
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.free[class]) == 1
	})
	for value, k := range map[byte]*stretch{1: first, 3: keep(3)[0]} {
		data, err := io.ReadAll(io.NewSectionReader(k, 0, size))
		require.NoError(t, err)
		assert.Equal(t, bytes.Repeat([]byte{value}, size), data)
	}
	assert.Equal(t, int64(2<<class), s.end)
}
