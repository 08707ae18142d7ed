package bcn

import "math/bits"

// A bc7Mode gives the widths of a BC7 block's fields, in the order in which they are stored.
type bc7Mode struct {
	subsets   int
	shape     int
	rotation  int // the field names the channel that changes places with alpha
	selector  int // the field says whether colour and alpha exchange their indices
	color     int // for each channel of each endpoint
	alpha     int
	parity    parity
	index     int
	alphaPick int // if alpha has indices of its own
}

// A parity says how endpoints get one more low bit, common to their channels.
type parity int

const (
	noParity parity = iota
	perSubset
	perEndpoint
)

var bc7Modes = [8]bc7Mode{
	{subsets: 3, shape: 4, color: 4, parity: perEndpoint, index: 3},
	{subsets: 2, shape: 6, color: 6, parity: perSubset, index: 3},
	{subsets: 3, shape: 6, color: 5, index: 2},
	{subsets: 2, shape: 6, color: 7, parity: perEndpoint, index: 2},
	{subsets: 1, rotation: 2, selector: 1, color: 5, alpha: 6, index: 2, alphaPick: 3},
	{subsets: 1, rotation: 2, color: 7, alpha: 8, index: 2, alphaPick: 2},
	{subsets: 1, color: 7, alpha: 7, parity: perEndpoint, index: 4},
	{subsets: 2, shape: 6, color: 5, alpha: 5, parity: perEndpoint, index: 2},
}

// channelBits returns the width of an endpoint's channel, without the parity bit.
func (m *bc7Mode) channelBits(channel int) int {
	if channel == 3 {
		return m.alpha
	}
	return m.color
}

// A bc7Block is the fields of a block, with the endpoints widened to 8 bits.
type bc7Block struct {
	mode, shape, rotation, selector int

	ends         [6][4]uint8 // two for each subset
	color, alpha indices     // alpha only if the mode has alphaPick
}

// indexBits returns the widths of the indices for colour and for alpha.
func (b *bc7Block) indexBits() (color, alpha int) {
	m := &bc7Modes[b.mode]
	if b.selector == 1 {
		return m.alphaPick, m.index
	}
	return m.index, m.alphaPick
}

// storedIndices returns the two sets of indices in the order in which they are stored.
func (b *bc7Block) storedIndices() (first, second *indices) {
	if b.selector == 1 {
		return &b.alpha, &b.color
	}
	return &b.color, &b.alpha
}

// unpack reads a block whose first byte is not 0.
func (b *bc7Block) unpack(src []byte) {
	q := loadBits(src)
	b.mode = bits.TrailingZeros8(src[0])
	m := &bc7Modes[b.mode]
	q.read(b.mode + 1)
	b.shape, b.rotation, b.selector = q.read(m.shape), q.read(m.rotation), q.read(m.selector)
	ends := b.ends[:2*m.subsets]
	for c := range 4 {
		for e := range ends {
			ends[e][c] = uint8(q.read(m.channelBits(c)))
		}
	}
	extra, low := min(int(m.parity), 1), 0
	for e := range ends {
		if m.storesParity(e) {
			low = q.read(1)
		}
		for c, v := range ends[e] {
			ends[e][c] = 255
			if n := m.channelBits(c); n > 0 {
				ends[e][c] = widen(int(v)<<extra|low, n+extra)
			}
		}
	}
	first, second := b.storedIndices()
	q.readIndices(first, m.index, anchors(partition(m.subsets, b.shape)))
	if m.alphaPick > 0 {
		q.readIndices(second, m.alphaPick, 1)
	}
}

func (m *bc7Mode) storesParity(endpoint int) bool {
	return m.parity == perEndpoint || m.parity == perSubset && endpoint%2 == 0
}

// pack is the inverse of unpack. The top bit of each anchor's index must be 0.
func (b *bc7Block) pack(dst []byte) {
	var q bitQueue
	m := &bc7Modes[b.mode]
	q.write(1<<b.mode, b.mode+1)
	q.write(b.shape, m.shape)
	q.write(b.rotation, m.rotation)
	q.write(b.selector, m.selector)
	ends := b.ends[:2*m.subsets]
	for c := range 4 {
		n := m.channelBits(c)
		for e := range ends {
			q.write(int(ends[e][c])>>uint(8-n), n)
		}
	}
	for e := range ends {
		if m.storesParity(e) {
			q.write(int(ends[e][0])>>uint(7-m.color), 1)
		}
	}
	first, second := b.storedIndices()
	q.writeIndices(first, m.index, anchors(partition(m.subsets, b.shape)))
	if m.alphaPick > 0 {
		q.writeIndices(second, m.alphaPick, 1)
	}
	q.store(dst)
}

func decodeBC7(dst *byteBlock, src []byte) {
	if src[0] == 0 {
		*dst = byteBlock{}
		return
	}
	var b bc7Block
	b.unpack(src)
	colorBits, alphaBits := b.indexBits()
	if alphaBits == 0 {
		b.alpha, alphaBits = b.color, colorBits
	}
	subsets := partition(bc7Modes[b.mode].subsets, b.shape)
	for i := range 16 {
		ends := b.ends[2*subsetOf(&subsets, i):]
		pixel := (*[4]byte)(dst[4*i:])
		color, alpha := weights[colorBits][b.color[i]], weights[alphaBits][b.alpha[i]]
		for c, weight := range [4]int32{color, color, color, alpha} {
			pixel[c] = byte(interpolate(int32(ends[0][c]), int32(ends[1][c]), weight))
		}
		if b.rotation > 0 {
			pixel[b.rotation-1], pixel[3] = pixel[3], pixel[b.rotation-1]
		}
	}
}
