package images

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// The PNG colour types.
const (
	pngGrey      = 0
	pngRGB       = 2
	pngIndexed   = 3
	pngGreyAlpha = 4
	pngRGBA      = 6
)

var pngChannels = map[byte]int{pngGrey: 1, pngRGB: 3, pngIndexed: 1, pngGreyAlpha: 2, pngRGBA: 4}

// A pngFile is a PNG taken apart.
type pngFile struct {
	width, height int
	depth, colour byte
	interlaced    bool

	chunks   map[string][]byte // the body of the first of each kind that we read
	pixels   [][]byte          // the IDAT chunks, whole
	pixelsAt int
}

func readPNG(data []byte) (*pngFile, error) {
	f := &pngFile{chunks: map[string][]byte{}}
	for at := len(pngSignature); len(data)-at >= 12 && !hasAt(data, at+4, "IEND"); {
		size := int64(binary.BigEndian.Uint32(data[at:])) + 12
		if size > int64(len(data)-at) {
			if len(f.pixels) > 0 && !hasAt(data, at+4, "IDAT") {
				break // if pixels are missing, inflating finds that out
			}
			return nil, cutShort(data, fmt.Sprintf("the %q chunk at offset %d", data[at+4:at+8], at))
		}
		if err := f.add(data[at:][:size], at); err != nil {
			return nil, fmt.Errorf("offset %d: %w", at, err)
		}
		at += int(size)
	}
	h := f.chunks["IHDR"]
	if len(h) != 13 || len(f.pixels) == 0 {
		return nil, cutShort(data, "the header, or before the pixels")
	}
	f.width, f.height = int(binary.BigEndian.Uint32(h)), int(binary.BigEndian.Uint32(h[4:]))
	f.depth, f.colour, f.interlaced = h[8], h[9], h[12] != 0
	if pngChannels[f.colour] == 0 || !slices.Contains([]byte{1, 2, 4, 8, 16}, f.depth) {
		return nil, fmt.Errorf("offset 24: there is no colour type %d with %d bits", f.colour, f.depth)
	}
	return f, nil
}

// pngBody returns the body of a whole chunk, and whether its checksum is right.
func pngBody(chunk []byte) (body []byte, intact bool) {
	end := len(chunk) - 4
	return chunk[8:end], crc32.ChecksumIEEE(chunk[4:end]) == binary.BigEndian.Uint32(chunk[end:])
}

func (f *pngFile) add(chunk []byte, at int) error {
	switch kind := string(chunk[4:8]); kind {
	case "CgBI":
		return errors.New("it is in Apple's CgBI form, which Xcode makes: use the original file")
	case "IDAT":
		if f.pixels = append(f.pixels, chunk); len(f.pixels) == 1 {
			f.pixelsAt = at
		}
	case "IHDR", "PLTE", "tRNS":
		if _, intact := pngBody(chunk); !intact {
			return fmt.Errorf("the %s chunk is damaged: its checksum is wrong", kind)
		}
		fallthrough
	case "gAMA", "sRGB", "iCCP", "cICP":
		if f.chunks[kind] == nil {
			f.chunks[kind] = chunk[8 : len(chunk)-4]
		}
	}
	return nil
}

// linear reports whether the colour chunk of highest rank says that samples are linear.
func (f *pngFile) linear() bool {
	const linearTransfer, gammaOne = 8, 100000
	if codes := f.chunks["cICP"]; len(codes) == 4 {
		return codes[1] == linearTransfer
	}
	gamma := f.chunks["gAMA"]
	return f.chunks["iCCP"] == nil && f.chunks["sRGB"] == nil && len(gamma) == 4 && binary.BigEndian.Uint32(gamma) == gammaOne
}

// reader returns a tidy PNG of the same picture.
func (f *pngFile) reader() io.Reader {
	head := appendPNGChunk([]byte(pngSignature), "IHDR", f.chunks["IHDR"])
	colours, alpha := f.chunks["PLTE"], f.chunks["tRNS"]
	switch {
	case f.colour == pngIndexed:
		entries := min(len(colours)/3, 1<<f.depth)
		head = appendPNGChunk(head, "PLTE", colours[:entries*3])
		head = appendPNGChunk(head, "tRNS", alpha[:min(len(alpha), entries)])
	case f.colour <= pngRGB && len(alpha) == 2*pngChannels[f.colour]:
		head = appendPNGChunk(head, "tRNS", alpha)
	}
	pieces := []io.Reader{bytes.NewReader(head)}
	for _, chunk := range f.pixels {
		pieces = append(pieces, bytes.NewReader(chunk))
	}
	return io.MultiReader(append(pieces, bytes.NewReader(appendPNGChunk(nil, "IEND", nil)))...)
}

func appendPNGChunk(file []byte, kind string, body []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(body)))
	start := len(file)
	file = append(append(file, kind...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// inflatedSize returns the bytes of all rows, each with its filter byte.
func (f *pngFile) inflatedSize() (size int64) {
	type pass struct{ x, y, stepX, stepY int }
	passes := []pass{{0, 0, 1, 1}}
	if f.interlaced {
		passes = []pass{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}
	}
	for _, p := range passes {
		if width := (f.width - p.x + p.stepX - 1) / p.stepX; width > 0 {
			row := 1 + (width*pngChannels[f.colour]*int(f.depth)+7)/8
			size += int64(row) * int64((f.height-p.y+p.stepY-1)/p.stepY)
		}
	}
	return size
}

// copyRows inflates the rows to w, without whatever follows the last.
func (f *pngFile) copyRows(w io.Writer) error {
	var bodies []io.Reader
	for _, chunk := range f.pixels {
		body, intact := pngBody(chunk)
		if !intact {
			return errors.New("an IDAT chunk is damaged: its checksum is wrong")
		}
		bodies = append(bodies, bytes.NewReader(body))
	}
	rows, err := zlib.NewReader(io.MultiReader(bodies...))
	if err == nil {
		_, err = io.CopyN(w, rows, f.inflatedSize())
	}
	return err
}

// dropSurplus packs the pixels again, without whatever follows the last row.
func (f *pngFile) dropSurplus() error {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	err := errors.Join(f.copyRows(w), w.Close())
	f.pixels = [][]byte{appendPNGChunk(nil, "IDAT", packed.Bytes())}
	return err
}
