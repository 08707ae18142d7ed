package remote

import (
	"slices"
	"sync"
)

// A read smaller than a block fetches the whole blocks that it lies in. Assets that
// are needed together mostly lie together, so that saves their round trips.
const (
	blockSize  = 256 << 10
	keptBlocks = 16
)

type blockCache struct {
	mu     sync.Mutex
	recent []*block // the least recently used first
}

type block struct {
	number int64
	data   func() ([]byte, error) // fetches once, for all who wait
}

// get returns a block's data. A failure is not kept, so that the next read tries again.
func (c *blockCache) get(number int64, fetch func(number int64) ([]byte, error)) ([]byte, error) {
	b := c.use(number, fetch)
	data, err := b.data()
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.recent = slices.DeleteFunc(c.recent, func(other *block) bool { return other == b })
	}
	return data, err
}

func (c *blockCache) use(number int64, fetch func(number int64) ([]byte, error)) (b *block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.recent, func(b *block) bool { return b.number == number }); i >= 0 {
		b = c.recent[i]
		c.recent = slices.Delete(c.recent, i, i+1)
	} else {
		b = &block{number, sync.OnceValues(func() ([]byte, error) { return fetch(number) })}
		c.recent = slices.Delete(c.recent, 0, max(len(c.recent)+1-keptBlocks, 0))
	}
	c.recent = append(c.recent, b)
	return b
}

func (f *File) fetchBlock(number int64) ([]byte, error) {
	data := make([]byte, blockSize)
	n, err := f.fetch(data, number*blockSize)
	return data[:n], err
}

// readSmall fills dst, which lies within the file, from blocks.
func (f *File) readSmall(dst []byte, offset int64) (n int, err error) {
	for n < len(dst) {
		at := offset + int64(n)
		data, err := f.blocks.get(at/blockSize, f.fetchBlock)
		if err != nil {
			return n, err
		}
		n += copy(dst[n:], data[at%blockSize:])
	}
	return n, nil
}
