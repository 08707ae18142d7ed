package audio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/quarry/quarry/loaders"
)

func isWAV(head []byte) bool {
	return len(head) >= 12 && string(head[8:12]) == "WAVE" && slices.Contains([]string{"RIFF", "RIFX", "RF64", "BW64"}, string(head[:4]))
}

// waveChunks holds the bodies of the chunks that matter. A missing one is nil.
type waveChunks struct {
	order                        binary.ByteOrder
	format, samples, fact, sizes []byte
	formatAt, samplesAt          int
}

// readChunks walks to the end of the file, since the size in its header is often wrong.
func readChunks(data []byte, src *loaders.Source) (*waveChunks, error) {
	c := &waveChunks{order: binary.LittleEndian}
	if string(data[:4]) == "RIFX" {
		c.order = binary.BigEndian
	}
	for at := 12; len(data)-at >= 8; {
		id, size, rest := string(data[at:at+4]), uint64(c.order.Uint32(data[at+4:])), data[at+8:]
		if id == "data" && c.samples == nil {
			size = c.sampleBytes(size, rest)
			if size > uint64(len(rest)) && (size == uint64(len(data)) || size == uint64(len(data)-8)) {
				src.Warnf("offset %d: the data chunk has the size of the whole file, so it is read to the end", at)
				size = uint64(len(rest))
			}
		}
		if size > uint64(len(rest)) {
			if c.format != nil && c.samples != nil {
				break // what follows the sound is only tags
			}
			return nil, fmt.Errorf("offset %d: the file is cut short: the %q chunk has %d of its %d bytes", at, id, len(rest), size)
		}
		switch body := rest[:size]; {
		case id == "fmt " && c.format == nil:
			c.format, c.formatAt = body, at
		case id == "data" && c.samples == nil:
			c.samples, c.samplesAt = body, at
		case id == "fact":
			c.fact = body
		case id == "ds64":
			c.sizes = body
		}
		if at += 8 + int(size); size%2 == 1 && !unpadded(data[at:]) {
			at++
		}
	}
	switch {
	case c.format == nil:
		return nil, fmt.Errorf("offset %d: the file ends without a \"fmt \" chunk", len(data))
	case c.samples == nil:
		return nil, fmt.Errorf("offset %d: the file ends without a \"data\" chunk", len(data))
	}
	return c, nil
}

// sampleBytes returns the size of the data chunk that rest starts with. A writer
// that cannot seek, or was stopped, leaves 0 or nearly the most that it can count.
func (c *waveChunks) sampleBytes(declared uint64, rest []byte) uint64 {
	const unknown = 0x7fff0000
	if declared == 0xffffffff && len(c.sizes) >= 16 {
		declared = c.order.Uint64(c.sizes[8:])
	}
	chunkFollows := len(rest) >= 8 && printable(rest[:4]) && int64(c.order.Uint32(rest[4:])) <= int64(len(rest)-8)
	if (declared >= unknown && declared > uint64(len(rest))) || (declared == 0 && !chunkFollows) {
		return uint64(len(rest))
	}
	return declared
}

// unpadded reports whether rest starts with the next chunk, where a chunk of odd size should be followed by a spare byte.
func unpadded(rest []byte) bool {
	return len(rest) >= 5 && printable(rest[:4]) && !slices.Contains([]string{"fmt ", "data", "fact", "LIST"}, string(rest[1:5]))
}

func printable(id []byte) bool {
	return !bytes.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' })
}
