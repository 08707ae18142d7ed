package journal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"path/filepath"

	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/internal/names"
)

// A journal's file is little-endian:
//
//	"QUARRYJL", and a u32 version
//	for each entry: a u32 length, the u32 CRC-32 of its data, and the data
//
// Together the data are one gob stream, of a document.Base and then of document.Changes. Gob
// goes by the names of fields, so renaming one that those reach takes a new version.
const (
	magic     = "QUARRYJL"
	version   = 1
	entryHead = 8
)

var little = binary.LittleEndian

// An encoder makes the bytes of one file. Its zero value is ready.
type encoder struct {
	buffer bytes.Buffer
	gob    *gob.Encoder
}

// entry returns what to append to the file, for values that are to be read all or not at all.
func (e *encoder) entry(values ...any) (data []byte, err error) {
	if e.gob == nil {
		e.gob = gob.NewEncoder(&e.buffer)
		e.buffer.Write(little.AppendUint32([]byte(magic), version))
	}
	start := e.buffer.Len()
	e.buffer.Write(make([]byte, entryHead))
	for _, value := range values {
		err = cmp.Or(err, e.gob.Encode(value))
	}
	data, e.buffer = e.buffer.Bytes(), bytes.Buffer{}
	body := data[start+entryHead:]
	if int64(len(body)) > math.MaxUint32 {
		return nil, errors.New("they are over the journal's limit of 4 GiB")
	}
	little.PutUint32(data[start:], uint32(len(body)))
	little.PutUint32(data[start+4:], crc32.ChecksumIEEE(body))
	return data, err
}

// Edits are what an editor left of one document. The base has a file, and all its paths lie
// within the project. Whether the changes fit it is for [document.Document.Replay] to find.
type Edits struct {
	Base    document.Base
	Changes []document.Change
}

// Parse returns the edits in a file, up to the first entry that is torn or damaged.
func Parse(data []byte) (e Edits, err error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(rest) < 4 {
		return e, damaged(errors.New("its header is missing"))
	}
	if found := little.Uint32(rest); found > version {
		return e, fmt.Errorf("it has version %d, and this program reads %d: recover it with the newer Quarry that wrote it", found, version)
	}
	stream := bytes.NewReader(soundData(rest[4:]))
	decoder := gob.NewDecoder(stream)
	if err := decoder.Decode(&e.Base); err != nil || len(e.Base.Files) == 0 {
		return Edits{}, damaged(errors.New("it does not say which file it is of"))
	}
	for _, file := range e.Base.Files {
		if !fs.ValidPath(file.Path) || !filepath.IsLocal(file.Path) {
			return Edits{}, damaged(fmt.Errorf("%s is not within the project", names.Printable(file.Path)))
		}
	}
	for stream.Len() > 0 {
		var c document.Change
		if decoder.Decode(&c) != nil {
			return Edits{}, damaged(fmt.Errorf("change %d cannot be read", len(e.Changes)+1))
		}
		e.Changes = append(e.Changes, c)
	}
	return e, nil
}

func damaged(cause error) error { return fmt.Errorf("it is damaged, so delete it: %w", cause) }

func soundData(entries []byte) (data []byte) {
	for len(entries) >= entryHead {
		size, rest := int64(little.Uint32(entries)), entries[entryHead:]
		if size > int64(len(rest)) || crc32.ChecksumIEEE(rest[:size]) != little.Uint32(entries[4:]) {
			break
		}
		data, entries = append(data, rest[:size]...), rest[size:]
	}
	return data
}
