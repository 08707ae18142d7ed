package bcn

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn/bcntest"
	"github.com/quarry/quarry/internal/half"
)

var writable = []asset.PixelFormat{asset.BC1, asset.BC3, asset.BC4, asset.BC5, asset.BC6H, asset.BC7}

func Example() {
	orange := bytes.Repeat([]byte{255, 128, 1, 200}, 6*5)
	blocks := make([]byte, asset.BC7.Size(6, 5))
	Encode(blocks, orange, asset.BC7, 6, 5)

	back := make([]byte, Plain(asset.BC7).Size(6, 5))
	Decode(back, blocks, asset.BC7, 6, 5)
	fmt.Println(len(blocks), [4]byte(back))
	// Output: 64 [255 128 1 200]
}

func encoded(pixels []byte, f asset.PixelFormat, width, height int) []byte {
	blocks := make([]byte, f.Size(width, height))
	Encode(blocks, pixels, f, width, height)
	return blocks
}

func roundTrip(pixels []byte, f asset.PixelFormat, width, height int) []byte {
	return decoded(encoded(pixels, f, width, height), f, width, height)
}

// photo returns a square image in Plain(f). As halves it spans eight stops.
func photo(f asset.PixelFormat, side int) []byte {
	rgba := bcntest.Photo(side, side)
	if Plain(f) == asset.RGBA8 {
		return rgba
	}
	var halves []byte
	for _, v := range rgba {
		halves = le.AppendUint16(halves, 0x2c00+32*uint16(v))
	}
	return halves
}

// withAlpha gives a photo an alpha that has clear, solid and partial areas, unrelated to its colours.
func withAlpha(rgba []byte) []byte {
	out := slices.Clone(rgba)
	for i := 3; i < len(out); i += 4 {
		out[i] = clampByte(6*(int(rgba[len(rgba)-i])-128) + 128)
	}
	return out
}

func TestQuality(t *testing.T) {
	const side = 128
	opaque := bcntest.Photo(side, side)
	for _, c := range []struct {
		format   asset.PixelFormat
		pixels   []byte
		channels int
		least    float64
	}{
		{asset.BC1, opaque, 4, 40.5},
		{asset.BC3, withAlpha(opaque), 4, 38.4},
		{asset.BC4, opaque, 1, 47.9},
		{asset.BC5, opaque, 2, 48},
		{asset.BC7, opaque, 4, 49.5},
		{asset.BC7, withAlpha(opaque), 4, 39.6},
	} {
		assert.Greater(t, bcntest.PSNR(c.pixels, roundTrip(c.pixels, c.format, side, side), c.channels), c.least, c.format)
	}
}

func TestQualityOfBC6H(t *testing.T) {
	const side = 128
	pixels := photo(asset.BC6H, side)
	back := roundTrip(pixels, asset.BC6H, side, side)
	var squares float64
	for i := 0; i < len(pixels); i += 2 {
		if i%8 < 6 {
			stops := math.Log2(float64(half.Float32(le.Uint16(pixels[i:])) / half.Float32(le.Uint16(back[i:]))))
			squares += stops * stops
		}
	}
	assert.Less(t, math.Sqrt(squares/(3*side*side)), 0.029, "root mean square error, in stops")
}

func TestSameBytesOnEveryMachine(t *testing.T) {
	const side = 96
	for f, want := range map[asset.PixelFormat]string{
		asset.BC1: "781feca2037fca9d", asset.BC3: "f37006aee0ab7dde", asset.BC4: "72ced9a67520b621",
		asset.BC5: "231d270f573d9a57", asset.BC6H: "68ba56ebd546c952", asset.BC7: "9cb076a2a50bd83c",
	} {
		pixels := photo(f, side)
		all := slices.Concat(pixels, withAlpha(pixels), randomBytes(int64(len(pixels))))
		assert.Equal(t, want, digest(encoded(all, f, side, 3*side)), f)
	}
}

func TestFlatColors(t *testing.T) {
	for v := range 256 {
		flat := bytes.Repeat([]byte{byte(v), byte(255 - v), byte(v * 7), byte(v * 11)}, 16)
		require.Equal(t, flat, roundTrip(flat, asset.BC7, 4, 4))
		require.LessOrEqual(t, worstMiss(t, flat, roundTrip(flat, asset.BC3, 4, 4)), 1)
		require.Equal(t, flat[:2], roundTrip(flat, asset.BC5, 4, 4)[:2])
	}
}

func TestFlatHalves(t *testing.T) {
	cases := map[uint16]uint16{0x7c00: 0x7bff, 0x7e00: 0, 0x8000: 0, 0xbc00: 0, 0xfc00: 0, 0x7bff: 0x7bff}
	for h := uint16(0); h < 0x7c00; h += 37 {
		cases[h] = h
	}
	for h, want := range cases {
		back := roundTrip(bytes.Repeat(le.AppendUint16(nil, h), 64), asset.BC6H, 4, 4)
		require.Equal(t, uint64(want)*0x1_0001_0001|halfOne<<48, le.Uint64(back[56:]), "%#x", h)
	}
}

func TestBC7AtTheEdgeOfASprite(t *testing.T) {
	var block []byte
	for _, alpha := range []byte{255, 255, 255, 255, 223, 255, 255, 255, 0, 31, 95, 175, 0, 0, 0, 0} {
		white := 255 * min(alpha, 1)
		block = append(block, white, white, white, alpha)
	}
	assert.LessOrEqual(t, worstMiss(t, block, roundTrip(block, asset.BC7, 4, 4)), 18)
}

// drawBlock draws a few colours, of any contrast, and scatters them over a block.
func drawBlock(t *rapid.T, colors int) (block []byte) {
	base, contrast := rapid.Uint32().Draw(t, "base"), rapid.SampledFrom([]uint32{1, 3, 15, 255}).Draw(t, "contrast")
	palette := rapid.SliceOfN(rapid.Uint32(), 1, colors).Draw(t, "palette")
	for range 16 {
		block = le.AppendUint32(block, base^rapid.SampledFrom(palette).Draw(t, "pixel")*0x9e3779b1&(contrast*0x01010101))
	}
	return block
}

// The blocks are seeded. The encoders lower the squared error, not the greatest, and
// BC7 misses by 3 in one block of some tens of thousands.
func TestTwoColorsSurvive(t *testing.T) {
	blocks := rapid.Custom(func(t *rapid.T) []byte { return drawBlock(t, 2) })
	for seed := range 1000 {
		block := blocks.Example(seed)
		assert.LessOrEqual(t, worstMiss(t, block, roundTrip(block, asset.BC3, 4, 4)), 8)
		assert.LessOrEqual(t, worstMiss(t, block, roundTrip(block, asset.BC7, 4, 4)), 2)
	}
}

func TestEndsOfAlphaStayExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		block := drawBlock(t, 16)
		bc1, bc3 := roundTrip(block, asset.BC1, 4, 4), roundTrip(block, asset.BC3, 4, 4)
		alpha := rapid.SampledFrom([]byte{0, 255}).Draw(t, "alpha")
		for i := 3; i < 64; i += 4 {
			require.Equal(t, block[i]>>7*255, bc1[i])
			if block[i] == 0 || block[i] == 255 {
				require.Equal(t, block[i], bc3[i])
			}
			block[i] = alpha
		}
		bc7 := roundTrip(block, asset.BC7, 4, 4)
		for i := 3; i < 64; i += 4 {
			require.Equal(t, alpha, bc7[i])
		}
	})
}

func TestStripsAndEdges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.SampledFrom(writable).Draw(t, "format")
		width, height := rapid.IntRange(1, 13).Draw(t, "width"), rapid.IntRange(5, 13).Draw(t, "height")
		size := Plain(f).Size(width, height)
		pixels := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 40).Draw(t, "pattern"), int(size))[:size:size]
		strips := append(encoded(pixels, f, width, 4), encoded(pixels[Plain(f).Size(width, 4):], f, width, height-4)...)
		require.Equal(t, encoded(pixels, f, width, height), strips)
	})
}

func TestCodingAllocatesNothing(t *testing.T) {
	for _, f := range writable {
		pixels, blocks := photo(f, 16), make([]byte, f.Size(16, 16))
		assert.Zero(t, testing.AllocsPerRun(2, func() {
			Encode(blocks, pixels, f, 16, 16)
			Decode(pixels, blocks, f, 16, 16)
		}), f)
	}
}

func BenchmarkEncode(b *testing.B) {
	const side = 256
	for _, f := range writable {
		pixels, blocks := photo(f, side), make([]byte, f.Size(side, side))
		for name, pixels := range map[string][]byte{"photo": pixels, "flat": make([]byte, len(pixels))} {
			b.Run(f.String()+"/"+name, func(b *testing.B) {
				for b.Loop() {
					Encode(blocks, pixels, f, side, side)
				}
				b.ReportMetric(float64(b.N)*side*side/1e6/b.Elapsed().Seconds(), "Mpixel/s")
			})
		}
	}
}
