package text

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/serialize/sexpr"
	"github.com/quarry/quarry/simd"
)

// A transform pack is little-endian:
//
//	 0  "QUARRYTP"
//	 8  version  uint32
//	12  checksum uint32   CRC-32 (IEEE) of all that follows
//	16  entries of 48 bytes, in order of key: a key, and ten float32s
const (
	packMagic    = texts.PackMagic
	packVersion  = 1
	packHeadSize = 16
)

type packEntry struct {
	key   asset.Key
	local simd.Transform
}

type transformPack struct {
	file    asset.Dep
	entries []packEntry
}

func (o *outline) packTransforms() []byte {
	entries := make([]packEntry, 0, len(o.order))
	for _, row := range o.order[1:] {
		if n := o.node(row); n.Kind != asset.OverrideNode {
			n.Local.Rotation = n.Local.Rotation.Normalize()
			entries = append(entries, packEntry{n.Key, n.Local})
		}
	}
	slices.SortFunc(entries, func(a, b packEntry) int { return cmp.Compare(a.key, b.key) })
	pack := binary.LittleEndian.AppendUint32([]byte(packMagic), packVersion)
	pack = binary.LittleEndian.AppendUint32(pack, crc32.ChecksumIEEE(raw.Bytes(entries)))
	return append(pack, raw.Bytes(entries)...)
}

// namesakes marks each row that makes a node which only its position tells from a
// sibling. It considers only the rows for which counts is true.
func namesakes(nodes []asset.Node, counts func(row int) bool) []bool {
	type place struct {
		under    int
		name     string
		override bool
	}
	marked, first := make([]bool, len(nodes)), make(map[place]int, len(nodes))
	scopes := make([]int, len(nodes)) // overrides of one name share theirs
	for row := 1; row < len(nodes); row++ {
		n := &nodes[row]
		p := place{scopes[n.Parent], names.NFC(n.Name), n.Kind == asset.OverrideNode}
		if n.Kind == asset.PrefabNode && n.Details != nil {
			p.name = names.Fold(n.Details.Prefab.Name)
		}
		scopes[row] = row
		switch earlier, repeated := first[p]; {
		case !p.override && !counts(row):
		case !repeated:
			first[p] = row
		case p.override:
			scopes[row] = earlier
		default:
			marked[earlier], marked[row] = true, true
		}
	}
	return marked
}

func checksumOf(pack []byte) uint32 { return binary.LittleEndian.Uint32(pack[12:]) }

func unpackTransforms(pack []byte) ([]packEntry, error) {
	if len(pack) < packHeadSize || !texts.IsPack(pack) {
		return nil, errors.New("is not a transform pack")
	}
	if version := binary.LittleEndian.Uint32(pack[8:]); version != packVersion {
		return nil, fmt.Errorf("is a version %d transform pack, and this program reads version %d", version, packVersion)
	}
	body := pack[packHeadSize:]
	entries := make([]packEntry, len(body)/raw.Size[packEntry]())
	sound := copy(raw.Bytes(entries), body) == len(body) && crc32.ChecksumIEEE(body) == checksumOf(pack)
	for i := range entries {
		sound = sound && isFinite(&entries[i].local) && (i == 0 || entries[i-1].key < entries[i].key)
	}
	if !sound {
		return nil, errors.New("is damaged: restore it, and have version control treat it as binary")
	}
	return entries, nil
}

func (w printer) transformPack(name string, pack []byte) {
	w.Open("transforms")
	w.Text(name)
	w.words("checksum", hexadecimal(uint64(checksumOf(pack)), 32))
	w.Close()
}

var packKeywords = sexpr.NewKeywords("checksum")

// transformPack reads (transforms REF (checksum HEX)), and the pack itself.
func (p *parser) transformPack() *transformPack {
	pack := &transformPack{file: p.reference("transforms")}
	if p.Err() != nil {
		return nil
	}
	data, err := p.files.ReadFile(pack.file)
	p.check(err)
	if pack.entries, err = unpackTransforms(data); err != nil {
		p.Failf("%v %w", pack.file, err)
	}
	for range p.Forms(packKeywords) {
		if p.hexadecimal(32) != uint64(checksumOf(data)) {
			p.Failf("%v is stale: this text was saved with another pack; restore that one, or remove (checksum) to accept this one", pack.file)
		}
	}
	return pack
}

// apply gives the rows, which have their keys, each part of their locals that the text has not.
func (pack *transformPack) apply(nodes []asset.Node, sources []rowSource) error {
	used, ambiguous := 0, namesakes(nodes, func(row int) bool { return !sources[row].keyed })
	for row := 1; row < len(nodes); row++ {
		n := &nodes[row]
		i, found := slices.BinarySearchFunc(pack.entries, n.Key, func(e packEntry, key asset.Key) int { return cmp.Compare(e.key, key) })
		if !found || n.Kind == asset.OverrideNode {
			continue
		}
		if ambiguous[row] {
			return fmt.Errorf("%v has a transform for one of several siblings named %q, and cannot tell which: give the new ones other names", pack.file, n.Name)
		}
		used++
		packed, given := &pack.entries[i].local, sources[row].given
		if given&asset.SetsPosition == 0 {
			n.Local.Position = packed.Position
		}
		if given&asset.SetsRotation == 0 {
			n.Local.Rotation = packed.Rotation.Normalize()
		}
		if given&asset.SetsScale == 0 {
			n.Local.Scale = packed.Scale
		}
	}
	if used < len(pack.entries) {
		return fmt.Errorf("%v is stale: %d of its %d transforms belong to no node; undo the renaming, moving or removal of nodes, "+
			"and make such edits with the transforms in the text", pack.file, len(pack.entries)-used, len(pack.entries))
	}
	return nil
}
