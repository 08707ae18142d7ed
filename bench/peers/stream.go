//go:build peers

package main

// #cgo LDFLAGS: -llz4
// #include <lz4.h>
import "C"

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/pierrec/lz4/v4"

	"github.com/quarry/quarry/bench/internal/world"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	ourlz4 "github.com/quarry/quarry/internal/lz4"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

func streamContests() []contest {
	against := func(peer string, decode blockDecoder) contest {
		return contest{name: "stream/lz4", peer: peer, setup: func() (*match, error) { return streamMatch(decode) }}
	}
	return []contest{against("lz4", decodeInGo), against("liblz4", decodeInC), against("self", ourlz4.Decode)}
}

// A blockDecoder reports whether all the blocks were sound.
type blockDecoder func(...ourlz4.Block) bool

func decodeInGo(blocks ...ourlz4.Block) bool {
	return !slices.ContainsFunc(blocks, func(b ourlz4.Block) bool {
		n, err := lz4.UncompressBlock(b.Src, b.Dst)
		return err != nil || n != len(b.Dst)
	})
}

func decodeInC(blocks ...ourlz4.Block) bool {
	chars := func(b []byte) *C.char { return (*C.char)(unsafe.Pointer(&b[0])) }
	return !slices.ContainsFunc(blocks, func(b ourlz4.Block) bool {
		return int(C.LZ4_decompress_safe(chars(b.Src), chars(b.Dst), C.int(len(b.Src)), C.int(len(b.Dst)))) != len(b.Dst)
	})
}

// A streamRace is a database that opens, mounts, reads, checks and decodes into
// fresh memory, against a loop that only decodes: from blocks that are in memory,
// into memory whose pages it has already.
type streamRace struct {
	path   string
	db     *db.DB
	err    error
	blocks []ourlz4.Block
	parts  map[handle.ID][][]byte // where the blocks go
}

func streamMatch(decode blockDecoder) (*match, error) {
	dir, err := os.MkdirTemp("", "stream")
	if err != nil {
		return nil, err
	}
	r := &streamRace{path: filepath.Join(dir, "world.pak"), parts: map[handle.ID][][]byte{}}
	cleanUp := func() { r.closeOurs(); os.RemoveAll(dir) }
	if _, err = world.Write(r.path, pak.LZ4, 1<<30); err == nil {
		err = r.readBlocks()
	}
	if err != nil {
		cleanUp()
		return nil, err
	}
	return &match{
		ours: func() { r.err = errors.Join(r.err, r.ours()) },
		theirs: func() {
			if !decode(r.blocks...) {
				r.err = errors.New("the peer refuses a block")
			}
		},
		beforeOurs: r.closeOurs, check: r.check, close: cleanUp,
	}, nil
}

// readBlocks lists every distinct block, so that neither side decodes shared data twice.
func (r *streamRace) readBlocks() error {
	reader, err := pak.Open(r.path, pak.Options{})
	if err != nil {
		return err
	}
	defer reader.Close()
	decoded := map[pak.Hash][]byte{}
	for e := range reader.Entries("") {
		encoded, err := e.Encoded()
		if err != nil {
			return err
		}
		for i, p := range encoded.Parts {
			if decoded[p.Hash] == nil {
				decoded[p.Hash] = r.addPart(p, encoded.Stored[i])
			}
			r.parts[e.Dep().ID] = append(r.parts[e.Dep().ID], decoded[p.Hash])
		}
	}
	return nil
}

// addPart returns where a part's data will be. A raw part is there already.
func (r *streamRace) addPart(p pak.Part, stored []byte) []byte {
	if p.Codec == pak.Raw {
		return stored
	}
	const blockSize = 256 << 10
	data, start := make([]byte, p.Size), uint64(8*p.Blocks())
	for i := range p.Blocks() {
		end := binary.LittleEndian.Uint64(stored[8*i:])
		from, to := stored[start:end], data[i*blockSize:min((i+1)*blockSize, len(data))]
		if start = end; len(from) == len(to) {
			copy(to, from)
		} else {
			r.blocks = append(r.blocks, ourlz4.Block{Dst: to, Src: from})
		}
	}
	return data
}

func (r *streamRace) ours() (err error) {
	if r.db, err = db.Open(db.Options{Budget: 2 << 30, Jobs: jobs.Options{Workers: 2}}); err != nil {
		return err
	}
	if err := r.db.Mount(r.path); err != nil {
		return err
	}
	request, err := r.db.RequestFolder(context.Background(), jobs.Normal, "")
	if err != nil {
		return err
	}
	return request.Wait(context.Background())
}

func (r *streamRace) closeOurs() {
	if r.db != nil {
		r.db.Close()
	}
}

func (r *streamRace) check() error {
	if r.err != nil {
		return r.err
	}
	for id, theirs := range r.parts {
		h, err := r.db.FindID(id)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(r.db.Parts(h), theirs, bytes.Equal) {
			return fmt.Errorf("the two sides decode %v differently", r.db.Identify(h))
		}
	}
	return nil
}
