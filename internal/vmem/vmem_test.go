package vmem

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(&b[0])) }

func all(b []byte, value byte) bool { return bytes.Count(b, []byte{value}) == len(b) }

func fill(b []byte, value byte) {
	b[0] = value
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}

func TestAllocGivesZeroPages(t *testing.T) {
	before := Live()
	for _, n := range []int{1, pageSize + 1, HugePage, HugePage + 1} {
		b, err := Alloc(n)
		require.NoError(t, err)
		require.True(t, len(b) == n && all(b, 0) && address(b)%pageSize == 0)
		fill(b[:cap(b)], 1)
		Free(b)
	}
	Free(Sparse(0))
	require.Equal(t, before, Live())
}

func TestClassesAreDenseAndTight(t *testing.T) {
	lastClass, lastSize := Class(0)
	for n := 1; n < 1<<18; n++ {
		class, size := Class(n)
		wantClass := lastClass
		if n > lastSize {
			wantClass++
		}
		if class != wantClass || (class == lastClass) != (size == lastSize) || size < n || size > n+n/8 {
			t.Fatalf("%d has class %d of size %d", n, class, size)
		}
		lastClass, lastSize = class, size
	}
}

func TestArenaBlocksAreZeroAndApart(t *testing.T) {
	before := Live()
	var a Arena
	var group sync.WaitGroup
	for seed := range uint64(3) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			var blocks [40][]byte
			for range 400 {
				i := random.IntN(len(blocks))
				mark := byte(1 + i + int(seed)*len(blocks))
				assert.True(t, all(blocks[i], mark))
				a.Free(blocks[i][:len(blocks[i])/2])
				blocks[i] = a.Alloc(1 + random.IntN(1<<random.IntN(24)))
				assert.True(t, all(blocks[i], 0) && address(blocks[i])%line == 0)
				fill(blocks[i], mark)
			}
			for _, b := range blocks {
				a.Free(b)
			}
		})
	}
	group.Wait()
	require.Zero(t, a.Used())
	a.Alloc(largeBlock)
	a.Close()
	require.Equal(t, before, Live())
}

// Beyond maxIdle, free blocks give up their pages, though not those that they share.
func TestDiscardSparesNeighbours(t *testing.T) {
	const size = 9 << 9 // a page and an eighth
	var a Arena
	defer a.Close()
	blocks := make([][]byte, 3*maxIdle/size)
	for i := range blocks {
		blocks[i] = a.Alloc(size)
		fill(blocks[i], 1)
	}
	chunks := len(a.chunks)
	for pair := range slices.Chunk(blocks, 2) {
		a.Free(pair[0])
	}
	for pair := range slices.Chunk(blocks, 2) {
		require.True(t, all(a.Alloc(size), 0) && (len(pair) == 1 || all(pair[1], 1)))
	}
	require.Len(t, a.chunks, chunks, "the free blocks are reused")
}

func TestVec(t *testing.T) {
	var a Arena
	defer a.Close()
	var v Vec[[3]uint32]
	for i := range uint32(1000) {
		v.Append(&a, [3]uint32{2: i})
	}
	for i, item := range v.Items {
		require.EqualValues(t, i, item[2])
	}
	for _, n := range []int{10, 900, 5000} {
		require.Equal(t, make([][3]uint32, n), v.Zeros(&a, n))
	}
	v.Reset(&a, 5000)
	require.True(t, len(v.Items) == 0 && a.Used() > 0)
	v.Reset(&a, 0)
	require.Zero(t, a.Used())
}

func TestGuardHidesNothingElse(t *testing.T) {
	require.ErrorIs(t, Guard(func() error { return io.EOF }), io.EOF)
	require.PanicsWithValue(t, "bug", func() { _ = Guard(func() error { panic("bug") }) })
}

// Dirty touches pages ahead of its block, which by then other goroutines may be filling.
func TestDirtySparesOtherBlocks(t *testing.T) {
	var a Arena
	defer a.Close()
	var group sync.WaitGroup
	for mark := range byte(3) {
		group.Go(func() {
			var blocks [][]byte
			for range 16 {
				b, err := a.Dirty(HugePage / 8)
				assert.NoError(t, err)
				fill(b, mark+1)
				blocks = append(blocks, b)
			}
			for _, b := range blocks {
				assert.True(t, all(b, mark+1))
			}
		})
	}
	group.Wait()
}
