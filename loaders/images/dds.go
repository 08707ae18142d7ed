package images

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// ddsHeader is the start of every DDS file.
type ddsHeader struct {
	_             [2]uint32 // the signature and the header's size
	flags         uint32
	height, width uint32
	pitch, depth  uint32
	mips          uint32
	_             [12]uint32
	pixelFlags    uint32
	fourCC        [4]byte
	bitCount      uint32
	masks         [4]uint32
	_             uint32
	shape         uint32
	_             [3]uint32
}

// dx10Header follows the ddsHeader whose fourCC is "DX10".
type dx10Header struct{ format, dimension, flags, arraySize, alphaMode uint32 }

const (
	ddsHasPitch = 0x8      // in flags
	ddsCube     = 0x200    // in shape
	ddsAllFaces = 0xfc00   // in shape
	ddsVolume   = 0x200000 // in shape

	dx10Volume        = 4   // a dimension
	dx10Cube          = 0x4 // in flags
	dx10Premultiplied = 2   // an alpha mode
)

var errPremultiplied = errors.New("its alpha is premultiplied: save it with straight alpha")

func isDDS(head []byte) bool { return hasAt(head, 0, "DDS \x7c\x00\x00\x00") }

// A ddsFile holds every mip of its first layer, then those of the next.
type ddsFile struct {
	asset.Texture
	encoding   ddsEncoding
	storedMips int // which may go on past the first 1×1
	rowAlign   int
	pixelsAt   int
}

func readDDS(data []byte, limits asset.Limits) (f ddsFile, err error) {
	var h ddsHeader
	var extra dx10Header
	f.pixelsAt = copy(raw.Of(&h), data)
	extended := string(h.fourCC[:]) == "DX10"
	if extended {
		f.pixelsAt += copy(raw.Of(&extra), data[f.pixelsAt:])
	}
	switch {
	case f.pixelsAt < raw.Size[ddsHeader](), extended && f.pixelsAt < raw.Size[ddsHeader]()+raw.Size[dx10Header]():
		return f, cutShort(data, "the header")
	case h.depth > 1 && (h.shape&ddsVolume != 0 || extra.dimension == dx10Volume):
		return f, errors.New("volume textures are not supported: save the slices as an array")
	case extra.alphaMode&7 == dx10Premultiplied:
		return f, errPremultiplied
	case extended:
		f.encoding, err = dxgiEncoding(extra.format)
	default:
		f.encoding, err = legacyEncoding(&h)
	}
	if err != nil {
		return f, err
	}
	if err := checkSize(int(h.width), int(h.height), f.encoding.format, limits); err != nil {
		return f, err
	}
	const mostLayers, mostMips = 1 << 16, 32
	if extra.arraySize > mostLayers || h.mips > mostMips {
		return f, fmt.Errorf("%d layers of %d mips exceed the limit of %d layers of %d mips", max(extra.arraySize, 1), h.mips, mostLayers, mostMips)
	}
	f.storedMips = max(int(h.mips), 1)
	f.Texture = asset.Texture{
		Width: h.width, Height: h.height, Layers: max(extra.arraySize, 1),
		Mips:   uint32(min(f.storedMips, bits.Len32(max(h.width, h.height)))),
		Format: f.encoding.format, Flags: f.encoding.flags,
	}
	if h.shape&ddsCube != 0 || extra.flags&dx10Cube != 0 {
		if h.width != h.height || (!extended && h.shape&ddsAllFaces != ddsAllFaces) {
			return f, errors.New("a cube map needs six square faces")
		}
		f.Layers, f.Flags = f.Layers*6, f.Flags|asset.CubeMap
	}
	// Some old writers pad rows to four bytes. Others only say so, which the file's size shows.
	f.rowAlign = 4
	padded := h.flags&ddsHasPitch != 0 && int(h.pitch) == f.pitch(int(h.width))
	if !padded || f.storedSize() > int64(len(data)-f.pixelsAt) {
		f.rowAlign = 1
	}
	return f, nil
}

// pitch returns the stored bytes in a row of pixels, or of blocks.
func (f *ddsFile) pitch(width int) int {
	if f.encoding.convert == nil {
		return raw.Align(int(f.Format.Size(width, 1)), f.rowAlign)
	}
	return raw.Align(width*f.encoding.size, f.rowAlign)
}

func (f *ddsFile) rows(height int) int {
	if f.Format.Compressed() {
		return (height + 3) / 4
	}
	return height
}

func (f *ddsFile) storedSize() (size int64) {
	for mip := range f.storedMips {
		width, height := f.MipSize(mip)
		size += int64(f.pitch(width)) * int64(f.rows(height)) * int64(f.Layers)
	}
	return size
}

func decodeDDS(data []byte, limits asset.Limits) (*asset.Draft, error) {
	f, err := readDDS(data, limits)
	if err != nil {
		return nil, err
	}
	var total int64
	for mip := range int(f.Mips) {
		total += f.Format.Size(f.MipSize(mip)) * int64(f.Layers)
	}
	if err := limits.CheckBytes(total); err != nil {
		return nil, fmt.Errorf("%d layers of %d mips are too large: %w", f.Layers, f.Mips, err)
	}
	stored := data[f.pixelsAt:]
	if f.storedSize() > int64(len(stored)) {
		return nil, cutShort(data, fmt.Sprintf("the pixels, which take %d bytes", f.storedSize()))
	}
	d := asset.TextureType.Draft(f.Texture)
	for mip := range int(f.Mips) {
		d.AddPart(make([]byte, f.Format.Size(f.MipSize(mip))*int64(f.Layers)))
	}
	convert := f.encoding.convert
	if convert == nil {
		convert = func(dst, src []byte) { copy(dst, src) }
	}
	for layer := range int(f.Layers) {
		for mip := range f.storedMips {
			width, height := f.MipSize(mip)
			rows, rowSize := f.rows(height), int(f.Format.Size(width, 1))
			for row := range rows {
				if mip < len(d.Parts) {
					convert(d.Parts[mip][(layer*rows+row)*rowSize:][:rowSize], stored)
				}
				stored = stored[f.pitch(width):]
			}
		}
	}
	return d, nil
}
