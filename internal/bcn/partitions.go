package bcn

// A subset is the pixels of a block that share a pair of endpoints.
type subset struct {
	mask   uint16 // bit n is pixel n, in reading order
	anchor uint8  // the pixel whose index is stored without its top bit, which is 0
}

const wholeBlock = 0xffff

// partition returns the subsets of one of the 64 ways to cut a block in n. Those past n are empty.
func partition(n, shape int) [3]subset {
	switch n {
	case 2:
		s := twoSubsets[shape]
		return [3]subset{{mask: ^s.mask}, s}
	case 3:
		s := threeSubsets[shape]
		return [3]subset{{mask: ^(s[0].mask | s[1].mask)}, s[0], s[1]}
	}
	return [3]subset{{mask: wholeBlock}}
}

// anchors returns the mask of the anchor pixels.
func anchors(subsets [3]subset) uint16 {
	return 1 | 1<<subsets[1].anchor | 1<<subsets[2].anchor
}

// subsetOf returns the number of the subset that holds a pixel.
func subsetOf(subsets *[3]subset, pixel int) int {
	return int(subsets[1].mask>>pixel&1 + subsets[2].mask>>pixel&1*2)
}

// The tables leave out the first subset, which is the remaining pixels, anchored at pixel 0.
// BC6H has the first 32 shapes of twoSubsets.

var twoSubsets = [64]subset{
	{0xcccc, 15}, {0x8888, 15}, {0xeeee, 15}, {0xecc8, 15}, {0xc880, 15}, {0xfeec, 15}, {0xfec8, 15}, {0xec80, 15},
	{0xc800, 15}, {0xffec, 15}, {0xfe80, 15}, {0xe800, 15}, {0xffe8, 15}, {0xff00, 15}, {0xfff0, 15}, {0xf000, 15},
	{0xf710, 15}, {0x008e, 2}, {0x7100, 8}, {0x08ce, 2}, {0x008c, 2}, {0x7310, 8}, {0x3100, 8}, {0x8cce, 15},
	{0x088c, 2}, {0x3110, 8}, {0x6666, 2}, {0x366c, 2}, {0x17e8, 8}, {0x0ff0, 8}, {0x718e, 2}, {0x399c, 2},
	{0xaaaa, 15}, {0xf0f0, 15}, {0x5a5a, 6}, {0x33cc, 8}, {0x3c3c, 2}, {0x55aa, 8}, {0x9696, 15}, {0xa55a, 15},
	{0x73ce, 2}, {0x13c8, 8}, {0x324c, 2}, {0x3bdc, 2}, {0x6996, 2}, {0xc33c, 15}, {0x9966, 15}, {0x0660, 6},
	{0x0272, 6}, {0x04e4, 2}, {0x4e40, 6}, {0x2720, 8}, {0xc936, 15}, {0x936c, 15}, {0x39c6, 2}, {0x639c, 2},
	{0x9336, 15}, {0x9cc6, 15}, {0x817e, 15}, {0xe718, 15}, {0xccf0, 15}, {0x0fcc, 2}, {0x7744, 2}, {0xee22, 15},
}

var threeSubsets = [64][2]subset{
	{{0x08cc, 3}, {0xf600, 15}}, {{0x8cc8, 3}, {0x7300, 8}}, {{0xcc80, 15}, {0x3310, 8}}, {{0xec00, 15}, {0x00ce, 3}},
	{{0x3300, 8}, {0xcc00, 15}}, {{0x00cc, 3}, {0xcc00, 15}}, {{0xff00, 15}, {0x00cc, 3}}, {{0xcccc, 15}, {0x3300, 8}},
	{{0x0f00, 8}, {0xf000, 15}}, {{0x0ff0, 8}, {0xf000, 15}}, {{0x00f0, 6}, {0xff00, 15}}, {{0x4444, 6}, {0x8888, 15}},
	{{0x6666, 6}, {0x8888, 15}}, {{0x2222, 5}, {0xcccc, 15}}, {{0x136c, 3}, {0xec80, 15}}, {{0x008c, 3}, {0x7310, 8}},
	{{0x36c8, 3}, {0xc800, 15}}, {{0x08ce, 3}, {0x3100, 8}}, {{0x3330, 8}, {0xccc0, 15}}, {{0xf000, 15}, {0x0ccc, 3}},
	{{0x00ee, 3}, {0xee00, 15}}, {{0x8888, 3}, {0x7700, 8}}, {{0x22c0, 6}, {0xcc00, 15}}, {{0x4430, 10}, {0x3300, 8}},
	{{0x0c22, 5}, {0x00cc, 3}}, {{0x0344, 8}, {0xfc88, 15}}, {{0x6996, 8}, {0x0660, 6}}, {{0x9960, 6}, {0x6600, 10}},
	{{0x0330, 8}, {0xc88c, 15}}, {{0x0066, 5}, {0xf900, 15}}, {{0xc22c, 15}, {0x0cc0, 10}}, {{0x8c00, 15}, {0x7310, 8}},
	{{0x1300, 8}, {0xec80, 15}}, {{0xc400, 15}, {0x08ce, 3}}, {{0x004c, 3}, {0xec80, 15}}, {{0x2222, 5}, {0x4444, 10}},
	{{0x00f0, 6}, {0x0f00, 10}}, {{0x2492, 10}, {0x4924, 8}}, {{0x2942, 8}, {0x4294, 9}}, {{0xc30c, 15}, {0x0c30, 10}},
	{{0xc03c, 15}, {0x03c0, 6}}, {{0x00aa, 3}, {0xff00, 15}}, {{0xaa00, 15}, {0x5500, 8}}, {{0x3030, 5}, {0xcccc, 15}},
	{{0xc0c0, 15}, {0x0c0c, 3}}, {{0x9090, 15}, {0x6666, 6}}, {{0xa00a, 15}, {0x0ff0, 6}}, {{0xaaa0, 15}, {0x5550, 8}},
	{{0x0aaa, 3}, {0xf000, 15}}, {{0xe0e0, 15}, {0x0e0e, 3}}, {{0x7070, 5}, {0x8888, 15}}, {{0x6660, 5}, {0x9990, 15}},
	{{0x0ee0, 5}, {0xe00e, 15}}, {{0x0770, 8}, {0x8888, 15}}, {{0x0666, 5}, {0xf000, 15}}, {{0x6600, 10}, {0x9900, 15}},
	{{0x0066, 5}, {0xff00, 15}}, {{0x0cc0, 10}, {0xc00c, 15}}, {{0x0330, 8}, {0xcccc, 15}}, {{0x6000, 13}, {0x9000, 15}},
	{{0x8080, 15}, {0x0808, 3}}, {{0x1010, 12}, {0xeeee, 15}}, {{0x000a, 3}, {0xfff0, 15}}, {{0x08ce, 3}, {0x7310, 8}},
}

// weights gives, by the bits of an index, how many 64ths of the way each index lies
// from the first endpoint to the second.
var weights = [5][]int32{
	2: {0, 21, 43, 64},
	3: {0, 9, 18, 27, 37, 46, 55, 64},
	4: {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
}

func interpolate(a, b, weight int32) int32 { return (a*(64-weight) + b*weight + 32) >> 6 }
