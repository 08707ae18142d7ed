// Package ogg reads the pages of an Ogg file (RFC 3533), without decoding its streams.
package ogg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
)

// A Stream is one logical stream of a file.
type Stream struct {
	Header  []byte // the first page's body, which identifies the codec
	Granule int64  // the last position that a page gives, in the codec's units
	Ended   bool   // its last page is marked as such
}

// A page is a header, a table of segment sizes, and the segments:
//
//	"OggS" version flags granule:8 serial:4 sequence:4 checksum:4 segments:1
const (
	signature  = "OggS\x00"
	headerSize = 27
	firstPage  = 0x2
	lastPage   = 0x4
)

// split returns the size of the page that starts data, and as much of its body as is there.
func split(data []byte) (size int, body []byte) {
	if len(data) < headerSize {
		return headerSize, nil
	}
	bodyAt := headerSize + int(data[headerSize-1])
	if len(data) < bodyAt {
		return bodyAt, nil
	}
	size = bodyAt
	for _, segment := range data[headerSize:bodyAt] {
		size += int(segment)
	}
	return size, data[bodyAt:min(size, len(data))]
}

// Is reports whether head is the start of an Ogg file.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(signature)) }

// Begins reports whether one of the streams that begin in head has a header with the given prefix.
func Begins(head []byte, prefix string) bool {
	for Is(head) && len(head) > headerSize && head[5]&firstPage != 0 {
		size, body := split(head)
		if bytes.HasPrefix(body, []byte(prefix)) {
			return true
		}
		head = head[min(size, len(head)):]
	}
	return false
}

// Streams checks every page, and returns the streams in the order of their
// starts. Anything after the last stream's end, such as a tag, is passed over.
func Streams(data []byte) ([]Stream, error) {
	if !Is(data) {
		return nil, errors.New("offset 0: not an Ogg page")
	}
	type progress struct {
		index int
		next  uint32 // the sequence number that is due
	}
	var streams []Stream
	open := map[uint32]progress{}
	for at := 0; at < len(data) && (len(open) > 0 || Is(data[at:])); {
		page, body, err := checkedPage(data[at:])
		if err != nil {
			return nil, fmt.Errorf("offset %d: %w", at, err)
		}
		serial, sequence := binary.LittleEndian.Uint32(page[14:]), binary.LittleEndian.Uint32(page[18:])
		p, known := open[serial]
		switch {
		case page[5]&firstPage != 0:
			p.index, streams = len(streams), append(streams, Stream{Header: body})
		case !known && len(streams) > 0 && len(body) == 0: // some writers end a stream twice
			at += len(page)
			continue
		case !known || sequence != p.next:
			return nil, fmt.Errorf("offset %d: an Ogg page is missing before this one: encode the file again", at)
		}
		s := &streams[p.index]
		if granule := int64(binary.LittleEndian.Uint64(page[6:])); granule >= 0 {
			s.Granule = granule
		}
		open[serial] = progress{p.index, sequence + 1}
		if s.Ended = page[5]&lastPage != 0; s.Ended {
			delete(open, serial)
		}
		at += len(page)
	}
	return streams, nil
}

func checkedPage(data []byte) (page, body []byte, err error) {
	size, body := split(data)
	switch {
	case len(data) >= len(signature) && !Is(data):
		return nil, nil, errors.New("not an Ogg page")
	case size > len(data):
		return nil, nil, errors.New("the file is cut short in an Ogg page")
	case Checksum(data[:size]) != binary.LittleEndian.Uint32(data[22:]):
		return nil, nil, errors.New("an Ogg page is damaged: its checksum is wrong")
	}
	return data[:size], body, nil
}

// Checksum returns the CRC of a whole page, taking its own field as zero.
func Checksum(page []byte) uint32 {
	// It is the IEEE CRC with the bits of everything reversed, and no inversions.
	mirror := make([]byte, len(page))
	for i, b := range page {
		mirror[i] = bits.Reverse8(b)
	}
	clear(mirror[22:26])
	return bits.Reverse32(^crc32.Update(^uint32(0), crc32.IEEETable, mirror))
}
