package convert

import (
	"container/list"
	"crypto/sha256"
	"sync"

	"github.com/quarry/quarry/serialize/pak"
)

// memoOverhead is roughly what an entry takes beyond its data.
const memoOverhead = 1 << 10

type key [sha256.Size]byte

// A memo keeps the results that were asked for last, up to a number of bytes.
type memo struct {
	mu      sync.Mutex
	entries map[key]*memoEntry
	recent  list.List // of the keys of finished entries, the latest first
	room    int
}

type memoEntry struct {
	done   chan struct{}
	result *pak.Encoded // nil after a failure
	size   int
	place  *list.Element
}

func newMemo(bytes int) *memo { return &memo{entries: map[key]*memoEntry{}, room: bytes} }

// get returns the result for k, which is read-only. It calls compute unless the result
// is known or on its way. Failures are not shared, since they name an asset.
func (m *memo) get(k key, compute func() (*pak.Encoded, error)) (*pak.Encoded, error) {
	m.mu.Lock()
	e, known := m.entries[k]
	if !known {
		e = &memoEntry{done: make(chan struct{})}
		m.entries[k] = e
	} else if e.place != nil {
		m.recent.MoveToFront(e.place)
	}
	m.mu.Unlock()
	if known {
		if <-e.done; e.result == nil {
			return compute()
		}
		return e.result, nil
	}
	defer m.settle(k, e) // also if compute panics
	result, err := compute()
	if err == nil {
		e.result = result
	}
	return result, err
}

// settle wakes those who wait for an entry, and makes room for it.
func (m *memo) settle(k key, e *memoEntry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(e.done)
	if e.result == nil {
		delete(m.entries, k)
		return
	}
	e.size = memoOverhead + len(e.result.Head.Tables)
	for _, stored := range e.result.Stored {
		e.size += cap(stored)
	}
	e.place = m.recent.PushFront(k)
	for m.room -= e.size; m.room < 0; {
		oldest := m.recent.Remove(m.recent.Back()).(key)
		m.room += m.entries[oldest].size
		delete(m.entries, oldest)
	}
}
