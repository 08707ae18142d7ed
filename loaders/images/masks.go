package images

import (
	"fmt"
	"math/bits"

	"github.com/quarry/quarry/asset"
)

// A maskLayout describes little-endian pixels whose channels are runs of bits.
// A colour without a mask is 0, and an alpha without one is opaque.
type maskLayout struct {
	size  int       // bytes in a pixel, 1 to 4
	masks [4]uint32 // red, green, blue, alpha
}

var (
	grey8      = maskLayout{1, [4]uint32{0xff, 0xff, 0xff}}
	greyAlpha8 = maskLayout{2, [4]uint32{0xff, 0xff, 0xff, 0xff00}}
	bgr555     = maskLayout{2, [4]uint32{0x7c00, 0x3e0, 0x1f}}
	bgra5551   = maskLayout{2, [4]uint32{0x7c00, 0x3e0, 0x1f, 0x8000}}
	bgr8       = maskLayout{3, [4]uint32{0xff0000, 0xff00, 0xff}}
	bgrx8      = maskLayout{4, [4]uint32{0xff0000, 0xff00, 0xff}}
	bgra8      = maskLayout{4, [4]uint32{0xff0000, 0xff00, 0xff, opaque}}
)

func (l maskLayout) check() error {
	var all uint32
	for _, mask := range l.masks {
		run := mask >> bits.TrailingZeros32(mask)
		if run&(run+1) != 0 || run > 0xffff || bits.Len32(mask) > l.size*8 {
			return fmt.Errorf("%#x is not a channel mask for %d-bit pixels", mask, l.size*8)
		}
		all |= mask
	}
	if all == 0 {
		return fmt.Errorf("the %d-bit pixels have no channel masks", l.size*8)
	}
	return nil
}

// format returns the narrowest format that holds every channel.
func (l maskLayout) format() asset.PixelFormat {
	for _, mask := range l.masks {
		if bits.OnesCount32(mask) > 8 {
			return asset.RGBA16
		}
	}
	return asset.RGBA8
}

// A converter fills dst with pixels from the start of src.
type converter func(dst, src []byte)

// converter returns the conversion to l.format().
func (l maskLayout) converter() converter {
	switch l {
	case bgr8:
		return convertBGR
	case bgra8:
		return convertBGRA
	}
	size, full := 4, uint64(0xff)
	if l.format() == asset.RGBA16 {
		size, full = 8, 0xffff
	}
	var shifts [4]int
	var levels [4][]uint16 // what each value of a channel becomes
	for c, mask := range l.masks {
		shifts[c] = bits.TrailingZeros32(mask) & 31
		most := uint64(mask >> shifts[c])
		levels[c] = make([]uint16, most+1)
		for value := range most {
			levels[c][value+1] = uint16(((value+1)*full + most/2) / most)
		}
	}
	if l.masks[3] == 0 {
		levels[3][0] = uint16(full)
	}
	return func(dst, src []byte) {
		for ; len(dst) > 0; dst, src = dst[size:], src[l.size:] {
			var word uint32
			for i, b := range src[:l.size] {
				word |= uint32(b) << (8 * i)
			}
			for c, mask := range l.masks {
				if level := levels[c][word&mask>>shifts[c]]; size == 4 {
					dst[c] = byte(level)
				} else {
					le.PutUint16(dst[2*c:], level)
				}
			}
		}
	}
}

func convertBGR(dst, src []byte) {
	for ; len(dst) > 0; dst, src = dst[4:], src[3:] {
		le.PutUint32(dst, rgba(src[2], src[1], src[0], 255))
	}
}

func convertBGRA(dst, src []byte) {
	for ; len(dst) > 0; dst, src = dst[4:], src[4:] {
		le.PutUint32(dst, rgba(src[2], src[1], src[0], src[3]))
	}
}
