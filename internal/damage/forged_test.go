package damage_test

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/serialize/pak"
)

// These are as docs/pak.md has them.
type (
	header struct {
		_             [3]uint64
		indexOffset   uint64
		_             uint64
		entries       asset.Span[entry]
		_             uint64
		removed       asset.Span[handle.ID]
		hash          pak.Hash
		_             [40]byte
		indexCRC, crc uint32
	}
	entry struct {
		id    handle.ID
		hash  pak.Hash
		name  asset.Text
		_     [5]uint64
		parts asset.Span[pak.Part]
		_     uint64
	}
)

// repaired returns a copy of a pak with the right checksums and, if asked, hashes, as far as they can be found.
func repaired(file []byte, hashes bool) []byte {
	file = slices.Clone(file)
	if len(file) < raw.Size[header]() {
		return file
	}
	h := raw.At[header](file)
	var index []byte
	if h.indexOffset%8 == 0 && h.indexOffset <= uint64(len(file)) {
		index = file[h.indexOffset:]
	}
	seal := func() {
		h.indexCRC = crc32.ChecksumIEEE(index)
		h.crc = crc32.ChecksumIEEE(file[:raw.Size[header]()-crc32.Size])
	}
	seal()
	r, err := reader(file, small)
	if err != nil {
		return file
	}
	contents := sha256.New()
	field := func(b []byte) { contents.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(b))), b...)) }
	field(raw.Bytes(h.removed.In(index)))
	for i := range h.entries.In(index) {
		stored := &h.entries.In(index)[i]
		e, _ := r.FindID(stored.id)
		parts := slices.Clone(e.Parts())
		for k := range parts {
			p := &parts[k]
			data := file[p.Offset:][:p.Stored]
			if p.CRC = crc32.ChecksumIEEE(data); !hashes || small.CheckBytes(p.Size) != nil {
				continue
			}
			data, _ = p.Decode(data)
			sum := sha256.Sum256(data)
			p.Hash = pak.Hash(sum[:])
		}
		copy(stored.parts.In(index), parts)
		if head, err := e.Head(); err == nil && hashes {
			stored.hash, _ = (&pak.Encoded{Head: *head, Parts: parts}).Hash()
		}
		field(stored.id[:])
		field(stored.name.In(index))
		field(stored.hash[:])
	}
	h.hash = pak.Hash(contents.Sum(nil))
	seal()
	return file
}

// mostAllocated is far more than the small limits admit, and far less than any count in a file could ask for.
const mostAllocated = 256 << 20

// useForged mounts a pak, alone or over the original in use, and also restores it as a saved game.
func useForged(t *testing.T, original, file []byte, hashes, overlay bool) {
	file = repaired(file, hashes)
	r, err := reader(file, small)
	if err != nil {
		(&player{t: t}).ok(err)
		return
	}
	require.Less(t, testenv.Allocated(func() {
		p := newPlayer(t)
		if main, ok := r.Main(); ok && main.Dep().Name == "saved.game" {
			path := filepath.Join(t.TempDir(), "saved")
			require.NoError(t, os.WriteFile(path, file, 0o666))
			p.restored(p.Restore(path, p.Scene().Root()))
			p.play()
			return
		}
		if overlay {
			require.NoError(t, mount(p.DB, "original.pak", original))
			_, err := p.Spawn("level")
			require.NoError(t, err)
			p.play()
		}
		if !p.ok(mount(p.DB, "forged.pak", file)) {
			return
		}
		p.ok(p.Verify())
		p.Settle()
		for _, failure := range p.Scene().Reload(nil) {
			p.ok(failure)
		}
		p.useAll()
		for e := range r.Entries("") {
			if d, err := e.Draft(); p.ok(err) && d.Type == asset.SceneType.Name() {
				p.restored(p.Scene().Restore(p.Scene().Root(), d))
			}
		}
	}), int64(mostAllocated))
}

// FuzzPak changes a pak's bytes freely, and so mostly its structure.
func FuzzPak(f *testing.F) {
	plain := packed(f, pak.Raw, everything(f)...)
	for _, file := range [][]byte{plain, packed(f, pak.LZ4, everything(f)...), saved(f)} {
		require.Equal(f, file, repaired(file, true))
		f.Add(file, true, false)
	}
	f.Add(plain, false, true)
	f.Fuzz(func(t *testing.T, file []byte, hashes, overlay bool) { useForged(t, plain, file, hashes, overlay) })
}

func TestAnOverlayThatLiesAboutItsHashCannotMixTwoVersions(t *testing.T) {
	original := packed(t, pak.Raw, everything(t)...)
	r, err := reader(original, small)
	require.NoError(t, err)
	for _, forged := range []*asset.Draft{dbtest.Mesh(t, "body"), asset.NewRegistry().Named("Texture").Placeholder(true).As(asset.Named("bricks"))} {
		e, _ := r.FindID(forged.ID)
		forged.Deps = e.Deps()
		file := packed(t, pak.Raw, forged)
		h := raw.At[header](file)
		h.entries.In(file[h.indexOffset:])[0].hash = e.Hash()
		useForged(t, original, file, false, true)
	}
}

// tampered returns a pak with changes that move nothing. Each is four bytes: the place of a 32-bit
// number, what to do with it, and an operand.
func tampered(file, changes []byte) []byte {
	file = slices.Clone(file)
	words := raw.Slice[uint32](file)
	for ; len(changes) >= 4; changes = changes[4:] {
		word, x := &words[int(binary.LittleEndian.Uint16(changes))%len(words)], uint32(changes[3])
		const nan, infinity, largest, minusOne = 0x7fc00000, 0x7f800000, 0x7f7fffff, 0xbf800000
		*word = [...]uint32{
			x % 4, x % 16, *word + 1, *word - 1, *word + 8*(x%8), *word - 8*(x%8), *word ^ 1<<(x%32), *word ^ x%4<<(x/4%4*8), 1 << (x % 32), ^x,
			[...]uint32{nan, infinity, largest, minusOne}[x%4],
		}[changes[2]%11]
	}
	return file
}

// FuzzPakFields keeps a pak's structure, and so mostly reaches its assets' fields.
func FuzzPakFields(f *testing.F) {
	plain, game := packed(f, pak.Raw, everything(f)...), unpacked(f, saved(f))
	for way := range uint8(4) {
		f.Add([]byte{0, 1 + way, way, 1}, way)
	}
	f.Fuzz(func(t *testing.T, changes []byte, way uint8) { useTampered(t, plain, game, changes, way) })
}

func useTampered(t *testing.T, plain, game, changes []byte, way uint8) {
	file := [...][]byte{plain, plain, plain, game}[way%4]
	useForged(t, plain, tampered(file, changes), way%4 != 2, way%4 != 0)
}

// unpacked returns a pak without its compression.
func unpacked(t testing.TB, file []byte) []byte {
	r, err := reader(file, asset.Limits{})
	require.NoError(t, err)
	main, _ := r.Main()
	var drafts []*asset.Draft
	for _, e := range slices.Insert(slices.Collect(r.Entries("")), 0, main) {
		d, err := e.Draft()
		require.NoError(t, err)
		drafts = append(drafts, d)
	}
	return packed(t, pak.Raw, drafts...)
}

// QUARRY_FORGERIES sets how many are tried.
func TestSeededForgeries(t *testing.T) {
	plain, game := packed(t, pak.Raw, everything(t)...), unpacked(t, saved(t))
	count, err := strconv.Atoi(os.Getenv("QUARRY_FORGERIES"))
	if err != nil {
		count = 60
	}
	for seed := range uint64(count) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			useTampered(t, plain, game, raw.Bytes([]uint32{random.Uint32(), random.Uint32()})[:4+4*(seed/4%2)], uint8(seed))
		})
	}
}
