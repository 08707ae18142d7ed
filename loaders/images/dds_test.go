package images

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
)

// ddsFile2D takes the pixel format from its flags on.
func ddsFile2D(width, height, mips int, format []byte, rest string) []byte {
	return patched(pack("DDS ", 124, 0, height, width, 0, 0, mips, [96]byte{}, rest), 76, 32, format)
}

func dx10File(format, width, height, mips, layers int, pixels string) []byte {
	return ddsFile2D(width, height, mips, pack(ddsFourCC, "DX10"), string(pack(format, 3, 0, layers, 0, pixels)))
}

func TestDDSBlocksAreKept(t *testing.T) {
	for compression, format := range map[string]asset.PixelFormat{"dxt1": asset.BC1, "dxt5": asset.BC3} {
		file := magick(t, encodePNG(gradient()), "png:- -resize 16x8! -define dds:compression="+compression+" dds:-")
		got := decode(t, file)
		assert.Equal(t, asset.Texture{Width: 16, Height: 8, Layers: 1, Mips: 5, Format: format, Flags: asset.SRGB}, got.Texture)
		assert.Equal(t, file[128:], bytes.Join(got.mips, nil))
	}
}

func TestDDSLayers(t *testing.T) {
	const r8, faces = 61, "AAAAaBBBBbCCCCcDDDDdEEEEeFFFFf"
	want := [][]byte{[]byte("AAAABBBBCCCCDDDDEEEEFFFF"), []byte("abcdef")}
	record := asset.Texture{Width: 2, Height: 2, Layers: 6, Mips: 2, Format: asset.R8}
	assert.Equal(t, texture{record, want}, decode(t, dx10File(r8, 2, 2, 2, 6, faces)))

	record.Flags = asset.CubeMap
	assert.Equal(t, texture{record, want}, decode(t, patched(dx10File(r8, 2, 2, 2, 1, faces), 136, dx10Cube)))

	old := patched(ddsFile2D(4, 4, 0, pack(ddsFourCC, "ATI1"), strings.Repeat("12345678", 6)), 112, ddsCube|ddsAllFaces)
	assert.Equal(t, asset.Texture{Width: 4, Height: 4, Layers: 6, Mips: 1, Format: asset.BC4, Flags: asset.CubeMap}, decode(t, old).Texture)
	refused(t, patched(old, 112, ddsCube|0x400), "", "six square faces")

	pastTheLast := decode(t, dx10File(r8, 1, 1, 2, 2, "AaBb"))
	assert.Equal(t, [][]byte{[]byte("AB")}, pastTheLast.mips)
}

func TestDDSFormats(t *testing.T) {
	for number, want := range map[int]ddsEncoding{
		28: kept(asset.RGBA8), 29: kept(asset.RGBA8).inSRGB(), 49: kept(asset.RG8), 75: kept(asset.BC2).inSRGB(),
		81: kept(asset.BC4Signed), 84: kept(asset.BC5Signed), 96: kept(asset.BC6HSigned), 98: kept(asset.BC7), 99: kept(asset.BC7).inSRGB(),
	} {
		got := decode(t, dx10File(number, 1, 1, 1, 1, "0123456789abcdef"))
		assert.Equal(t, want, ddsEncoding{format: got.Format, flags: got.Flags}, number)
	}
	rgb := pack(0x40, 0, 24, 0xff, 0xff00, 0xff0000, 0)
	claimsPadding := func(file []byte) []byte { return patched(patched(file, 8, ddsHasPitch), 20, 4) }
	pixelCases{
		"BGRX":            {dx10File(93, 1, 1, 1, 1, "bgrx"), "rgb\xff"},
		"R16":             {dx10File(56, 1, 1, 1, 1, "ab"), "ababab\xff\xff"},
		"R16F":            {dx10File(54, 1, 1, 1, 1, "ab"), "ababab\x00\x3c"},
		"RG32F":           {ddsFile2D(1, 1, 1, pack(ddsFourCC, 115), "abcdefgh"), string(pack("abcdefgh", 0, float32(1)))},
		"R11G11B10F":      {dx10File(26, 1, 1, 1, 1, string(pack(uint32(15<<6|16<<17|14<<27)))), "\x00\x3c\x00\x40\x00\x38\x00\x3c"},
		"RGB9E5":          {dx10File(67, 1, 1, 1, 1, string(pack(uint32(1|2<<9|3<<18|25<<27)))), string(pack([]float32{2, 4, 6, 1}))},
		"only alpha":      {ddsFile2D(1, 1, 1, pack(ddsOnlyAlpha, 0, 8, 0, 0, 0, 0xff), "a"), "\x00\x00\x00a"},
		"grey and alpha":  {ddsFile2D(1, 1, 1, pack(ddsLuminance|ddsAlpha, 0, 16, 0xff, 0, 0, 0xff00), "ga"), "ggga"},
		"grey, bad masks": {ddsFile2D(1, 1, 1, pack(ddsLuminance, 0, 8, uint32(opaque)), "g"), "ggg\xff"},
		"padded rows":     {claimsPadding(ddsFile2D(1, 2, 1, rgb, "abc.def.")), "abc\xffdef\xff"},
		"said to be so":   {claimsPadding(ddsFile2D(1, 2, 1, rgb, "abcdef")), "abc\xffdef\xff"},
	}.run(t)
}

func TestBadDDSs(t *testing.T) {
	refused(t, dx10File(103, 1, 1, 1, 1, "abcd"), "", "DXGI format 103")
	refused(t, ddsFile2D(4, 4, 1, pack(ddsFourCC, "DXT4"), ""), "", "DXT4: its alpha is premultiplied")
	refused(t, ddsFile2D(4, 4, 1, pack(ddsFourCC, "UYVY"), ""), "", `format "UYVY"`)
	refused(t, patched(patched(dx10File(61, 1, 1, 1, 1, "ab"), 24, 2), 132, dx10Volume), "", "volume textures")
	refused(t, dx10File(28, 4096, 4096, 1, 100, ""), "", "Bytes limit")
	refused(t, dx10File(28, 2, 2, 2, 1, "0123456789abcdef"), "", "cut short in the pixels, which take 20 bytes")
}
