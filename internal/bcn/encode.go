package bcn

import "github.com/quarry/quarry/asset"

//go:generate go run -C ../kernel/gen ./bcn -out ../../bcn/avx2_amd64.s

// CanEncode reports whether [Encode] writes format f.
func CanEncode(f asset.PixelFormat) bool {
	switch f {
	case asset.BC1, asset.BC3, asset.BC4, asset.BC5, asset.BC6H, asset.BC7:
		return true
	}
	return false
}

// Encode fills dst with src, an image in format [Plain](f), compressed to f. It seeks the
// least squared error, with all channels weighing the same.
//
// BC4 takes red, and BC5 red and green. In BC1 a pixel with alpha below 128 becomes
// transparent black. BC6H has no alpha, turns negatives and NaN into 0, and infinity
// into 65,504. In every format, an opaque block stays exactly opaque.
//
// Encode panics if a slice is too short or if [CanEncode](f) is false.
func Encode(dst, src []byte, f asset.PixelFormat, width, height int) {
	blockSize, pixelSize := int(f.Size(4, 4)), int(Plain(f).Size(1, 1))
	var (
		pixels halfBlock
		seen   memo
	)
	for y := 0; y < height; y += 4 {
		for x := 0; x < width; x += 4 {
			gather(&pixels, src[(y*width+x)*pixelSize:], pixelSize, width*pixelSize, width-x, height-y)
			block, known := seen.find(pixels[:16*pixelSize])
			if !known {
				encodeBlock(block[:], &pixels, f)
			}
			dst = dst[copy(dst[:blockSize], block[:]):]
		}
	}
}

func encodeBlock(dst []byte, halves *halfBlock, f asset.PixelFormat) {
	bytes := (*byteBlock)(halves[:])
	switch f {
	case asset.BC1:
		encodeBC1(dst, bytes)
	case asset.BC3:
		encodeChannel(dst, bytes, 3)
		encodeColors(dst[8:], bytes)
	case asset.BC4:
		encodeChannel(dst, bytes, 0)
	case asset.BC5:
		encodeChannel(dst, bytes, 0)
		encodeChannel(dst[8:], bytes, 1)
	case asset.BC6H:
		encodeBC6H(dst, halves)
	case asset.BC7:
		encodeBC7(dst, bytes)
	default:
		panic("bcn: cannot encode " + f.String())
	}
}

// gather copies the block at the start of src, where the image goes on for width×height
// pixels. If that is less than a block, those pixels are repeated.
func gather(dst *halfBlock, src []byte, pixelSize, stride, width, height int) {
	if pixelSize == 4 && width >= 4 && height >= 4 {
		for y := range 4 {
			row := [16]byte(src[y*stride:])
			*(*[16]byte)(dst[16*y:]) = row
		}
		return
	}
	for i := range 16 {
		copy(dst[i*pixelSize:], src[i/4%height*stride+i%4%width*pixelSize:][:pixelSize])
	}
}

// A memo remembers recent blocks, so that flat and repeated ones are encoded once.
type memo [128]struct {
	pixels halfBlock
	block  [16]byte
	used   bool
}

// find returns the encoding of pixels if it is known, and otherwise the place to put it.
func (m *memo) find(pixels []byte) (block *[16]byte, known bool) {
	var hash uint64
	for rest := pixels; len(rest) >= 16; rest = rest[16:] {
		hash = (hash + le.Uint64(rest) + 3*le.Uint64(rest[8:])) * 0x9e3779b97f4a7c15
	}
	entry := &m[hash>>57]
	known = entry.used && string(entry.pixels[:len(pixels)]) == string(pixels)
	if !known {
		copy(entry.pixels[:], pixels)
		entry.used = true
	}
	return &entry.block, known
}
