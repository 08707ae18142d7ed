// Package bcn decodes and encodes the block-compressed texture formats BC1 to BC7,
// as the Khronos Data Format Specification defines them (S3TC, RGTC and BPTC).
//
// Plain images are unpadded rows of RGBA, in the format that [Plain] names. An image
// may have any size. Rows of blocks are independent, so to work in parallel, pass
// strips whose height is a multiple of 4. Results are the same on every machine.
package bcn

import "github.com/quarry/quarry/asset"

// The pixels of a block in reading order, as RGBA8 and as RGBA16F.
type (
	byteBlock = [64]byte
	halfBlock = [128]byte
)

const halfOne = 0x3c00

// Plain returns the format of the pixels of block format f:
// RGBA16F for BC6H and the signed formats, and otherwise RGBA8.
func Plain(f asset.PixelFormat) asset.PixelFormat {
	switch f {
	case asset.BC4Signed, asset.BC5Signed, asset.BC6H, asset.BC6HSigned:
		return asset.RGBA16F
	}
	return asset.RGBA8
}

// Decode fills dst with the pixels of src, an image in block format f. BC4 becomes grey,
// BC5 has blue 0, and a missing alpha is 1. Any bytes decode: a block in a reserved
// mode is black. Decode panics if a slice is too short.
func Decode(dst, src []byte, f asset.PixelFormat, width, height int) {
	blockSize, pixelSize := int(f.Size(4, 4)), int(Plain(f).Size(1, 1))
	var block halfBlock
	for y := 0; y < height; y += 4 {
		for x := 0; x < width; x += 4 {
			decodeBlock(&block, src[:blockSize], f)
			src = src[blockSize:]
			for row := range min(4, height-y) {
				copy(dst[((y+row)*width+x)*pixelSize:][:min(4, width-x)*pixelSize], block[4*row*pixelSize:])
			}
		}
	}
}

func decodeBlock(halves *halfBlock, src []byte, f asset.PixelFormat) {
	bytes := (*byteBlock)(halves[:])
	switch f {
	case asset.BC1:
		decodeColors(bytes, src, true)
	case asset.BC2:
		decodeColors(bytes, src[8:], false)
		for i := range 16 {
			bytes[4*i+3] = widen(int(le.Uint64(src)>>(4*i)&15), 4)
		}
	case asset.BC3:
		decodeColors(bytes, src[8:], false)
		for i, a := range decodeChannel(src) {
			bytes[4*i+3] = a
		}
	case asset.BC4:
		for i, v := range decodeChannel(src) {
			*(*[4]byte)(bytes[4*i:]) = [4]byte{v, v, v, 255}
		}
	case asset.BC5:
		green := decodeChannel(src[8:])
		for i, r := range decodeChannel(src) {
			*(*[4]byte)(bytes[4*i:]) = [4]byte{r, green[i], 0, 255}
		}
	case asset.BC4Signed:
		for i, v := range decodeSignedChannel(src) {
			putHalves(halves, i, v, v, v)
		}
	case asset.BC5Signed:
		green := decodeSignedChannel(src[8:])
		for i, r := range decodeSignedChannel(src) {
			putHalves(halves, i, r, green[i], 0)
		}
	case asset.BC6H, asset.BC6HSigned:
		decodeBC6H(halves, src, f == asset.BC6HSigned)
	case asset.BC7:
		decodeBC7(bytes, src)
	default:
		panic("bcn: " + f.String() + " is not a block format")
	}
}

func putHalves(dst *halfBlock, pixel int, r, g, b uint16) {
	le.PutUint64(dst[8*pixel:], uint64(r)|uint64(g)<<16|uint64(b)<<32|halfOne<<48)
}
