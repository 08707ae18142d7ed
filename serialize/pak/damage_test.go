package pak

import (
	"bytes"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// use reads a pak in every way that there is, and returns the verdict of opening or verifying it.
func use(file []byte) error {
	r, err := read(file)
	if err != nil {
		return err
	}
	r.Base()
	if e, ok := r.Main(); ok {
		e.Shape()
	}
	for e := range r.Entries("") {
		r.FindID(e.Dep().ID)
		r.Find(e.Dep().Name)
		r.Removes(e.Dep().ID)
	}
	return r.Verify(asset.NewRegistry())
}

// repaired returns a copy of file with the right checksums, as far as they can be found.
func repaired(file []byte) []byte {
	file = slices.Clone(file)
	if len(file) < headerSize {
		return file
	}
	h := raw.At[header](file)
	if h.indexOffset >= headerSize && h.indexOffset <= uint64(len(file)) {
		index := slices.Clone(file[h.indexOffset:])
		for _, e := range h.entries.In(index) {
			parts := e.parts.In(index)
			for i, p := range parts {
				if p.Offset >= 0 && p.Stored >= 0 && p.Stored <= int64(len(file))-p.Offset {
					parts[i].CRC = crc32.ChecksumIEEE(file[p.Offset:][:p.Stored])
				}
			}
		}
		copy(file[h.indexOffset:], index)
		h.indexCRC = crc32.ChecksumIEEE(index)
	}
	h.crc = h.checksum()
	return file
}

func TestEveryChangedByteIsCaught(t *testing.T) {
	for _, codec := range []Codec{Raw, LZ4} {
		file := patch(t, codec, small()...)
		require.NoError(t, use(file))
		for i := range file {
			for _, flip := range []byte{1, 0xff} {
				file[i] ^= flip
				require.ErrorContains(t, use(file), "game.pak: ", "byte %d", i)
				file[i] ^= flip
			}
		}
	}
}

func TestEveryOtherLengthIsCaught(t *testing.T) {
	file := patch(t, LZ4, small()...)
	require.EqualError(t, use(nil), "game.pak: not a pak: the file is empty")
	for n := 1; n < len(file); n++ {
		require.ErrorContains(t, use(file[:n]), "game.pak: damaged pak: it has been cut short")
	}
	require.ErrorContains(t, use(append(file, 0)), "game.pak: damaged pak: 1 stray bytes")
}

// With the checksums repaired, a change is refused, or is to no asset's content.
func TestRepairedChecksumsHideNothing(t *testing.T) {
	original := patch(t, LZ4, small()...)
	require.Equal(t, original, repaired(original))
	for i := range original {
		for _, flip := range []byte{8, 0x80} {
			file := slices.Clone(original)
			file[i] ^= flip
			file = repaired(file)
			if err := use(file); err != nil {
				require.ErrorContains(t, err, "game.pak: ")
				continue
			}
			r := mustRead(t, file)
			for _, want := range small() {
				e, found := r.FindID(want.ID)
				require.True(t, found, "byte %d", i)
				got, err := e.Draft()
				require.NoError(t, err)
				got.Deps = want.Deps // no hash covers their names
				require.Equal(t, describe(want), describe(got), "byte %d", i)
			}
		}
	}
}

// A forgery is views of one pak's bytes: its header, its main asset, and that one's LZ4 part.
type forgery struct {
	*header
	index []byte
	entry *entry
	part  *Part
}

var forgeries = map[string]func(f forgery){
	"index in the header":     func(f forgery) { f.indexOffset = 64 },
	"index beyond the end":    func(f forgery) { f.indexOffset = math.MaxUint64 },
	"version zero":            func(f forgery) { f.version = 0 },
	"no such main":            func(f forgery) { f.main = f.entries.Count + 1 },
	"too many types":          func(f forgery) { f.types.Count = math.MaxUint32 },
	"misaligned entries":      func(f forgery) { f.entries.Offset++ },
	"too few names":           func(f forgery) { f.byName.Count-- },
	"no such name":            func(f forgery) { f.byName.In(f.index)[0] = f.entries.Count },
	"names out of order":      func(f forgery) { slices.Reverse(f.byName.In(f.index)) },
	"removals out of order":   func(f forgery) { slices.Reverse(f.removed.In(f.index)) },
	"repeated ID":             func(f forgery) { f.entries.In(f.index)[1].id = f.entries.In(f.index)[0].id },
	"long type":               func(f forgery) { f.types.In(f.index)[0].name = asset.Text{Count: longestType + 1} },
	"tables over others":      func(f forgery) { f.entry.tables = asset.Span[byte]{Count: uint32(len(f.index))} },
	"properties over others":  func(f forgery) { f.entry.props = asset.Span[byte]{Count: uint32(len(f.index))} },
	"name over others":        func(f forgery) { f.entry.name = asset.Text{Count: uint32(len(f.index))} },
	"no such type":            func(f forgery) { f.entry.typ = f.types.Count },
	"short record":            func(f forgery) { f.entry.record.Count = 4 },
	"tables outside":          func(f forgery) { f.entry.tables.Offset = 1 << 31 },
	"too many parts":          func(f forgery) { f.entry.parts.Count = 1 << 28 },
	"dependency outside":      func(f forgery) { f.entry.deps.In(f.index)[1].name.Count = 1 << 20 },
	"part in the header":      func(f forgery) { f.part.Offset = 64 },
	"part in the index":       func(f forgery) { f.part.Offset = int64(f.indexOffset) },
	"part that wraps around":  func(f forgery) { f.part.Offset = math.MaxInt64 - 63 },
	"negative part":           func(f forgery) { f.part.Stored, f.part.Size, f.part.Codec = -1, -1, Raw },
	"raw part that grows":     func(f forgery) { f.part.Codec = Raw },
	"unknown codec":           func(f forgery) { f.part.Codec = 2 },
	"impossible ratio":        func(f forgery) { f.part.Size = 1 << 29 },
	"more stored than it has": func(f forgery) { f.part.Size = 1 }, // which would slip past the Bytes limit
}

func forged(t testing.TB, forge func(forgery)) []byte {
	file := patch(t, LZ4, small()...)
	h := raw.At[header](file)
	index := file[h.indexOffset:]
	e := &h.entries.In(index)[h.main-1]
	forge(forgery{h, index, e, &e.parts.In(index)[0]})
	return repaired(file)
}

func TestOpenChecksOffsetsAndCounts(t *testing.T) {
	for name, forge := range forgeries {
		_, err := read(forged(t, forge))
		require.ErrorIs(t, err, ErrCorrupt, name)
		require.ErrorContains(t, err, "game.pak: ", name)
	}
}

func TestANewerPakIsRefusedWhateverItsShape(t *testing.T) {
	const want = "game.pak: the pak is of format version 2, from a newer Quarry; this one reads up to version 1"
	require.EqualError(t, use(forged(t, func(f forgery) { f.version++ })), want)
	for _, rest := range []int{0, 20, headerSize, 1000} {
		require.EqualError(t, use(slices.Concat([]byte(Magic+"\x02\x00\x00\x00"), noise(rest))), want)
	}
	damaged := patch(t, Raw, small()...)
	raw.At[header](damaged).version++
	require.ErrorIs(t, use(damaged), ErrCorrupt, "only its version has changed")
}

// counted is a file that counts the bytes read from it.
type counted struct {
	io.ReaderAt
	read int
}

func (c *counted) ReadAt(p []byte, at int64) (int, error) {
	c.read += len(p)
	return c.ReaderAt.ReadAt(p, at)
}

func TestVerifyReadsASharedPartOnce(t *testing.T) {
	var drafts []*asset.Draft
	for i := range 100 {
		drafts = append(drafts, data(strconv.Itoa(i), noise(50_000+i%3)))
	}
	file := patch(t, Raw, drafts...)
	for _, limit := range []int64{0, 60_000} { // room for all three parts, and for one
		source := &counted{ReaderAt: bytes.NewReader(file)}
		r, err := NewReader(source, int64(len(file)), "game.pak", Options{Limits: asset.Limits{Bytes: limit}})
		require.NoError(t, err)
		require.NoError(t, r.Verify(asset.NewRegistry()))
		require.Equal(t, len(file), source.read)
	}
}

func TestVerifyRefusesPartsThatOverlap(t *testing.T) {
	require.ErrorIs(t, use(forged(t, func(f forgery) { f.part.Stored += partAlign })), errOverlap)
}

func FuzzRepairedPak(f *testing.F) {
	f.Add(patch(f, Raw, small()...))
	f.Add(patch(f, LZ4, small()...))
	for _, forge := range forgeries {
		f.Add(forged(f, forge))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if err := use(repaired(file)); err != nil {
			require.ErrorContains(t, err, "game.pak: ")
		}
	})
}

func TestLimits(t *testing.T) {
	file := patch(t, LZ4, data("a", make([]byte, 1<<20)), data("b", nil))
	for _, limits := range []asset.Limits{{Assets: 1}, {Bytes: 100}, {Bytes: 1<<20 - 1}} {
		r, err := NewReader(bytes.NewReader(file), int64(len(file)), "game.pak", Options{Limits: limits})
		if err == nil {
			err = r.Verify(asset.NewRegistry())
		}
		require.ErrorAs(t, err, new(*asset.LimitError))
	}
}

func TestOpenNamesWhatIsNoPak(t *testing.T) {
	folder := t.TempDir()
	text := filepath.Join(folder, "notes.txt")
	require.NoError(t, os.WriteFile(text, []byte("hello"), 0o666))
	for _, path := range []string{folder, text} {
		_, err := Open(path, Options{})
		require.ErrorContains(t, err, path+": not a pak")
	}
}
