package textures

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn/bcntest"
	"github.com/quarry/quarry/internal/pixels"
	"github.com/quarry/quarry/internal/raw"
)

func TestTransferFollowsTheStandardAndRoundTrips(t *testing.T) {
	for i := range 1 << 16 {
		v := float64(i) / 0xffff
		want := v / 12.92
		if v > 0.04045 {
			want = math.Pow((v+0.055)/1.055, 2.4)
		}
		linear := srgb().decode(float32(v))
		if math.Abs(float64(linear)-want) > want*1e-7 || pixels.Unorm(srgb().encode(linear), 0xffff) != uint16(i) {
			t.Fatalf("%d decodes to %g, not %g, or does not come back", i, linear, want)
		}
	}
}

func TestTwoPixelsAverageByUse(t *testing.T) {
	blend, opaque := usage(asset.Blend, asset.BaseColorMap), usage(asset.Opaque, asset.BaseColorMap)
	blackAndWhite, hiddenGreen := []byte{0, 0, 0, 255, 255, 255, 255, 255}, []byte{255, 0, 0, 255, 0, 255, 0, 0}
	for name, c := range map[string]struct {
		u          Usage
		pair, want []byte
	}{
		"colour in linear light":   {opaque, blackAndWhite, []byte{188, 188, 188, 255}},
		"numbers as they are":      {usage(asset.Opaque, asset.MetallicRoughnessMap), blackAndWhite, []byte{128, 128, 128, 255}},
		"hidden colour stays out":  {blend, hiddenGreen, []byte{255, 0, 0, 128}},
		"so it does with no use":   {Usage{}, hiddenGreen, []byte{255, 0, 0, 128}},
		"opaque use shows it":      {blend.Merge(opaque), hiddenGreen, []byte{188, 188, 0, 128}},
		"glossiness is no weight":  {usage(asset.Blend, asset.SpecularGlossinessMap), hiddenGreen, []byte{188, 188, 0, 128}},
		"clear pixels keep colour": {blend, []byte{9, 80, 200, 0, 9, 80, 200, 0}, []byte{9, 80, 200, 0}},
		"normals are renormalised": {usage(asset.Opaque, asset.NormalsMap), []byte{255, 128, 128, 255, 128, 128, 255, 255}, []byte{218, 128, 218, 255}},
		"opposite normals":         {usage(asset.Opaque, asset.NormalsMap), []byte{255, 128, 128, 255, 0, 127, 127, 255}, []byte{128, 128, 255, 255}},
	} {
		out, _ := cooked(t, draft(asset.RGBA8, 2, 1, c.pair), c.u, withMips)
		assert.Equal(t, [][]byte{c.pair, c.want}, out.Parts, name)
	}
}

func TestTwoChannelNormalsImplyZ(t *testing.T) {
	out, _ := cooked(t, draft(asset.RG8, 2, 1, []byte{255, 128, 128, 128}), usage(asset.Opaque, asset.NormalsMap), withMips)
	assert.Equal(t, []byte{218, 128}, out.Parts[1])
}

func TestNormalsAreNormalisedBeforeZIsDropped(t *testing.T) {
	short := flat(asset.RGBA8, []byte{191, 128, 191, 255})
	out, _ := cooked(t, short, usage(asset.Opaque, asset.NormalsMap), desktop)
	assert.InDelta(t, 218, 255*colorsOf(t, out, 0, 0)[0][0], 0.01)
}

func TestEveryMipKeepsTheMean(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 19).Draw(t, "width"), rapid.IntRange(1, 19).Draw(t, "height")
		var values []float32
		for _, v := range bcntest.Photo(width, height) {
			values = append(values, float32(v*37))
		}
		out, texture := cooked(t, draft(asset.RGBA32F, width, height, raw.Bytes(values)), usage(asset.Opaque, asset.EmissiveMap), withMips)
		mean := func(mip int) (sum float64) {
			all := colorsOf(t, out, mip, 0)
			for _, p := range all {
				sum += float64(p[0]) / float64(len(all))
			}
			return sum
		}
		for mip := range out.Parts {
			require.InDelta(t, mean(0), mean(mip), 1e-3)
		}
		require.Equal(t, uint32(1), max(texture.Width, texture.Height)>>(texture.Mips-1))
	})
}

func TestOddSizesDoNotShift(t *testing.T) {
	out, _ := cooked(t, draft(asset.R8, 1, 5, []byte{250, 0, 100, 0, 250}), usage(asset.Opaque, asset.HeightMap), withMips)
	assert.Equal(t, [][]byte{{120, 120}, {120}}, out.Parts[1:])
}

func TestNaNAndInfinityDoNotSpread(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	out, _ := cooked(t, draft(asset.RGBA32F, 2, 1, raw.Bytes([]float32{nan, inf, 1, 1, 4, -inf, 2, 1})), Usage{}, withMips)
	assert.InDeltaSlice(t, []float32{2, 0, 1.5, 1}, colorsOf(t, out, 1, 0)[0][:], 1e-6)
}

func TestCoverageIsKept(t *testing.T) {
	const side = 128
	photo := bcntest.Photo(side, side)
	shapes := map[string]func(x, y int) bool{
		"leaves": func(x, y int) bool { return photo[4*(y*side+x)+1]%16 < 4 },
		"fence":  func(x, _ int) bool { return x%4 == 0 },
		"holes":  func(x, y int) bool { return x%2 == 0 || y%2 == 0 },
	}
	for name, solid := range shapes {
		for _, c := range []struct {
			slot      asset.TextureSlot
			channel   int
			s         Settings
			tolerance float64
		}{
			{asset.BaseColorMap, 3, withMips, 0.003},
			{asset.BaseColorMap, 3, desktop, 0.02},
			{asset.BaseColorMap, 3, Settings{Mips: true, Compression: Fast}, 0.02},
			{asset.OpacityMap, 0, desktop, 0.02},
		} {
			src := painted(side, side, func(x, y int) [4]byte {
				pixel := [4]byte(photo[4*(y*side+x):])
				if pixel[c.channel] = 0; solid(x, y) {
					pixel[c.channel] = 255
				}
				return pixel
			})
			m := asset.DefaultMaterial()
			m.Alpha, m.AlphaCutoff, m.BaseColor[3] = asset.Mask, 0.3, 0.5
			out, texture := cooked(t, src, UsageOf(&m, asset.Bind(c.slot, 1)), c.s)
			coverage := func(d *asset.Draft, mip int) (share float64) {
				all := colorsOf(t, d, mip, 0)
				for _, p := range all {
					if p[c.channel]*m.BaseColor[3] >= m.AlphaCutoff {
						share += 1 / float64(len(all))
					}
				}
				return share
			}
			for mip := range 4 {
				assert.InDelta(t, coverage(src, 0), coverage(out, mip), c.tolerance, "%s in %v, mip %d", name, texture.Format, mip)
			}
		}
	}
}

func TestAlphaThatIsAlsoBlendedIsOnlyAveraged(t *testing.T) {
	fence := painted(8, 8, func(x, _ int) [4]byte { return [4]byte{3: 255 * byte(x%4/3)} })
	both := usage(asset.Mask, asset.BaseColorMap).Merge(usage(asset.Blend, asset.BaseColorMap))
	out, _ := cooked(t, fence, both, withMips)
	assert.Equal(t, bytes.Repeat([]byte{0, 0, 0, 64}, 4), out.Parts[2])

	out, _ = cooked(t, fence, both, Settings{Mips: true, AlphaCutoff: 0.5})
	assert.Greater(t, max(out.Parts[2][3], out.Parts[2][7], out.Parts[2][11], out.Parts[2][15]), byte(127))
}

func TestOwnMipsAreKeptAndContinued(t *testing.T) {
	src := draft(asset.R8, 4, 1, []byte{1, 1, 1, 1}, []byte{100, 200})
	height := usage(asset.Opaque, asset.HeightMap)
	out, _ := cooked(t, src, height, withMips)
	assert.Equal(t, [][]byte{{1, 1, 1, 1}, {100, 200}, {150}}, out.Parts)
	out, _ = cooked(t, src, height, Settings{MaxSide: 3})
	assert.Equal(t, [][]byte{{100, 200}}, out.Parts)
	out, _ = cooked(t, src, height, Settings{MaxSide: 1})
	assert.Equal(t, [][]byte{{150}}, out.Parts)
}

func TestFacesCookAsSeparateTextures(t *testing.T) {
	faces := noisy(10, 60).Parts[0]
	cube := draft(asset.RGBA8, 10, 10, faces)
	asset.TextureType.Record(cube).Flags = asset.CubeMap
	out, texture := cooked(t, cube, Usage{}, desktop)
	assert.Equal(t, asset.CubeMap|asset.SRGB, texture.Flags)
	for face := range 6 {
		alone, _ := cooked(t, draft(asset.RGBA8, 10, 10, faces[400*face:][:400]), Usage{}, desktop)
		for mip := range 4 {
			assert.Equal(t, colorsOf(t, alone, mip, 0), colorsOf(t, out, mip, face))
		}
	}
}
