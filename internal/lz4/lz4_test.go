package lz4

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/testenv"
)

// A sample is a block that is written a sequence at a time, with what it must decode to.
type sample struct {
	*rand.Rand
	Block
}

func newSample(seed int) *sample { return &sample{Rand: rand.New(rand.NewPCG(uint64(seed), 0))} }

// add appends a sequence. The last of a block has a length of 0.
func (s *sample) add(literals, offset, length int) {
	goOn := func(n int) {
		for n -= 15; n >= 0; n -= 255 {
			s.Src = append(s.Src, byte(min(n, 255)))
		}
	}
	extra := max(length-4, 0)
	s.Src = append(s.Src, byte(min(literals, 15)<<4|min(extra, 15)))
	goOn(literals)
	for range literals {
		b := byte(s.Uint32())
		s.Src, s.Dst = append(s.Src, b), append(s.Dst, b)
	}
	if length == 0 {
		return
	}
	s.Src = binary.LittleEndian.AppendUint16(s.Src, uint16(offset))
	goOn(extra)
	for range length {
		s.Dst = append(s.Dst, s.Dst[len(s.Dst)-offset])
	}
}

// randomBlock has counts of every magnitude.
func randomBlock(seed, sequences int) Block {
	s := newSample(seed)
	upTo := func(bits int) int { return s.IntN(1 << s.IntN(bits+1)) }
	for i := range sequences {
		literals := upTo(10)
		if i == 0 {
			literals++
		}
		s.add(literals, 1+upTo(16)%min(len(s.Dst)+literals, 1<<16-1), 4+upTo(10))
	}
	s.add(1+upTo(9), 0, 0)
	return s.Block
}

// byTheFormat decodes a block of a known size a byte at a time, as the format's document describes it.
// That lets a decoder take a block that ends in a match, which no encoder may write.
func byTheFormat(src []byte, size int) (dst []byte, ok bool) {
	ok = true
	next := func() (b int) {
		if ok = ok && len(src) > 0; ok {
			b, src = int(src[0]), src[1:]
		}
		return b
	}
	count := func(n int) int {
		for more := n == 15; more; {
			b := next()
			n, more = n+b, b == 255
		}
		return n
	}
	for ok && len(src) > 0 {
		token := next()
		for n := count(token >> 4); n > 0 && ok; n-- {
			dst = append(dst, byte(next()))
		}
		if len(src) == 0 && token&15 == 0 {
			break
		}
		offset, length := next()|next()<<8, 4+count(token&15)
		for ok = ok && offset > 0 && offset <= len(dst) && len(dst)+length <= size; ok && length > 0; length-- {
			dst = append(dst, dst[len(dst)-offset])
		}
	}
	return dst, ok && len(dst) == size
}

// requireAsTheLibrary decodes blocks that may be damaged, against a page that faults on one side.
func requireAsTheLibrary(t *testing.T, atEnd bool, blocks ...Block) (sound bool) {
	sound = true
	var ours, theirs []Block
	for _, b := range blocks {
		want := make([]byte, len(b.Dst))
		ours = append(ours, Block{testenv.Guarded(t, want, atEnd), testenv.Guarded(t, b.Src, atEnd)})
		n, err := lz4.UncompressBlock(b.Src, want)
		theirs, sound = append(theirs, Block{want, b.Src}), sound && err == nil && n == len(want)
		if plain, ok := byTheFormat(b.Src, len(want)); ok || sound {
			require.True(t, ok && err == nil && bytes.Equal(plain, want[:n]), "the library and the format disagree")
		}
	}
	require.Equal(t, sound, Decode(ours...))
	for i := 0; sound && i < len(blocks); i++ {
		require.True(t, bytes.Equal(theirs[i].Dst, ours[i].Dst), "block %d", i)
	}
	return sound
}

// cases thins a test out where the library does all the work, as under the race detector.
func cases(n int) int {
	if !accelerated {
		return n / 4
	}
	return n
}

func TestEveryShortOffsetAndLength(t *testing.T) {
	var want, got []Block
	for offset := 1; offset <= cases(71); offset++ {
		s := newSample(offset)
		s.add(offset, offset, 4)
		for length := 4; length < 600; length++ {
			s.add((length+offset)%300, offset, length)
		}
		s.add(5, 0, 0)
		want, got = append(want, s.Block), append(got, Block{make([]byte, len(s.Dst)), s.Src})
	}
	require.True(t, Decode(got...))
	for i := range want {
		require.True(t, bytes.Equal(want[i].Dst, got[i].Dst), "offset %d", i+1)
	}
}

func TestTheAssemblyLeavesOnlyTheEnd(t *testing.T) {
	if !accelerated {
		t.Skip("there is no assembly for this machine or build")
	}
	const longestEnd = 8 << 10
	a, b := randomBlock(1, 2000), randomBlock(2, 4000)
	pair := [2]cursor{{Block: Block{make([]byte, len(a.Dst)), a.Src}}, {Block: Block{make([]byte, len(b.Dst)), b.Src}}}
	decodeTwoAsm(&pair)
	require.InDelta(t, len(a.Dst), pair[0].written, longestEnd)
	require.Greater(t, pair[1].written, len(b.Dst)/4)
	decodeOneAsm(&pair[1])
	require.InDelta(t, len(b.Dst), pair[1].written, longestEnd)
}

func TestDamageGetsTheLibrarysVerdictAndStaysInBounds(t *testing.T) {
	for name, damage := range map[string]func(*Block, *rand.Rand){
		"none":        func(*Block, *rand.Rand) {},
		"a byte":      func(b *Block, r *rand.Rand) { b.Src[r.IntN(len(b.Src))] = byte(r.Uint32()) },
		"zeros":       func(b *Block, r *rand.Rand) { copy(b.Src[r.IntN(len(b.Src)):], make([]byte, 40)) },
		"ones":        func(b *Block, r *rand.Rand) { copy(b.Src[r.IntN(len(b.Src)):], bytes.Repeat([]byte{255}, r.IntN(999))) },
		"cut short":   func(b *Block, r *rand.Rand) { b.Src = b.Src[:r.IntN(len(b.Src))] },
		"little room": func(b *Block, r *rand.Rand) { b.Dst = b.Dst[:r.IntN(len(b.Dst))] },
		"much room":   func(b *Block, r *rand.Rand) { b.Dst = make([]byte, len(b.Dst)+1+r.IntN(300)) },
	} {
		t.Run(name, func(t *testing.T) {
			refused := 0
			for seed := range cases(300) {
				random := newSample(seed).Rand
				var blocks []Block
				for i := range 1 + seed%3 {
					blocks = append(blocks, randomBlock(3*seed+i, random.IntN(40)))
				}
				damage(&blocks[random.IntN(len(blocks))], random)
				if !requireAsTheLibrary(t, seed%2 == 0, blocks...) {
					refused++
				}
			}
			require.Equal(t, name != "none", refused > 0)
		})
	}
}

// The offsets are the least and the greatest that are wrong.
func TestAMatchCannotBeginOutsideTheOutput(t *testing.T) {
	for _, offset := range []uint16{0, 11, 1<<16 - 1} {
		for _, length := range []int{4, 18, 100} {
			s := newSample(0)
			s.add(10, 10, length)
			s.add(500, 0, 0)
			binary.LittleEndian.PutUint16(s.Src[11:], offset)
			require.False(t, requireAsTheLibrary(t, false, s.Block), fmt.Sprint(offset, length))
		}
	}
}

func FuzzDecode(f *testing.F) {
	for seed := range 8 {
		b := randomBlock(seed, 20)
		f.Add(b.Src, uint16(len(b.Dst)), seed%2 == 0)
	}
	other := randomBlock(8, 30)
	f.Fuzz(func(t *testing.T, src []byte, size uint16, atEnd bool) {
		room := make([]byte, size)
		if n, err := lz4.UncompressBlock(src, room); err == nil {
			room = room[:n]
		}
		if requireAsTheLibrary(t, atEnd, Block{room, src}, other) {
			requireAsTheLibrary(t, !atEnd, other, Block{room, src})
		}
	})
}

// BenchmarkDecode has short sequences, as most game data has.
func BenchmarkDecode(b *testing.B) {
	var blocks []Block
	size := 0
	for seed := range 16 {
		s := newSample(seed)
		for s.add(4096, 1, 4); len(s.Dst) < 256<<10; {
			s.add(s.IntN(18), 1+s.IntN(4096), 4+s.IntN(32))
		}
		s.add(5, 0, 0)
		blocks, size = append(blocks, s.Block), size+len(s.Dst)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		require.True(b, Decode(blocks...))
	}
}
