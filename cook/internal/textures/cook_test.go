package textures

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn"
	"github.com/quarry/quarry/internal/bcn/bcntest"
	"github.com/quarry/quarry/internal/raw"
)

func ExampleCook() {
	src := asset.TextureType.Draft(asset.Texture{Width: 16, Height: 8, Layers: 1, Mips: 1, Format: asset.RGBA8})
	src.AddPart(bytes.Repeat([]byte{128, 128, 255, 255}, 16*8))

	material := asset.DefaultMaterial()
	use := UsageOf(&material, asset.Bind(asset.NormalsMap, 1))
	out, err := Cook(src, use, Settings{Mips: true, Compression: Best}, nil)
	if err != nil {
		panic(err)
	}
	t := asset.TextureType.Record(out)
	fmt.Println(t.Format, t.Mips, t.Flags == asset.NormalMap)
	// Output: BC5 5 true
}

func TestFormatAndFlagsFollowUse(t *testing.T) {
	const (
		base, normal, occlusion, metal = asset.BaseColorMap, asset.NormalsMap, asset.OcclusionMap, asset.MetallicRoughnessMap
		srgb, unit                     = asset.SRGB, asset.NormalMap
	)
	solid := func(slots ...asset.TextureSlot) Usage { return usage(asset.Opaque, slots...) }
	rich, orange := noisy(16, 16), flat(asset.RGBA8, []byte{250, 120, 10, 255})
	floats := func(pixel ...float32) *asset.Draft { return flat(asset.RGBA32F, raw.Bytes(pixel)) }
	for name, c := range map[string]struct {
		src        *asset.Draft
		u          Usage
		fast, best asset.PixelFormat
		flags      asset.TextureFlags
	}{
		"no use":                 {rich, Usage{}, asset.BC3, asset.BC7, srgb},
		"alpha that none reads":  {rich, solid(base), asset.BC1, asset.BC7, srgb},
		"mask":                   {rich, usage(asset.Mask, base), asset.BC3, asset.BC7, srgb},
		"plain colour":           {orange, usage(asset.Blend, base), asset.BC1, asset.BC1, srgb},
		"normals":                {rich, solid(normal, asset.ClearcoatNormalsMap), asset.BC5, asset.BC5, unit},
		"normals and specular":   {rich, solid(normal, asset.SpecularMap), asset.BC3, asset.BC7, unit},
		"normals and occlusion":  {rich, solid(normal, occlusion), asset.BC1, asset.BC7, 0},
		"object-space normals":   {orange, solid(normal), asset.BC1, asset.BC7, unit},
		"signed normals":         {floats(-0.6, 0, 0.8, 1), solid(normal), asset.RGBA16F, asset.RGBA16F, 0},
		"bump bound as normals":  {flat(asset.R8, []byte{200}), solid(normal), asset.BC4, asset.BC4, 0},
		"red alone":              {rich, solid(occlusion, asset.HeightMap), asset.BC4, asset.BC4, 0},
		"red and green":          {rich, solid(asset.ClearcoatMap, asset.ClearcoatRoughnessMap), asset.BC1, asset.BC5, 0},
		"three numbers":          {rich, solid(occlusion, metal), asset.BC1, asset.BC7, 0},
		"grey numbers":           {flat(asset.RGBA8, []byte{9, 9, 9, 255}), solid(metal), asset.BC4, asset.BC4, 0},
		"grey colour":            {flat(asset.R8, []byte{9}), solid(base), asset.BC1, asset.BC1, srgb},
		"colour and a number":    {rich, solid(base, occlusion), asset.BC1, asset.BC7, srgb},
		"two channels of no use": {flat(asset.RG8, []byte{1, 2}), Usage{}, asset.BC1, asset.BC5, 0},
		"HDR":                    {floats(9, 2, 1, 1), Usage{}, asset.BC6H, asset.BC6H, 0},
		"HDR with alpha":         {floats(9, 2, 1, 0.5), Usage{}, asset.RGBA16F, asset.RGBA16F, 0},
		"thinner than a block":   {noisy(1, 2), Usage{}, asset.RGBA8, asset.RGBA8, srgb},
	} {
		from := asset.TextureType.Record(c.src).Format
		for how, want := range map[Compression]asset.PixelFormat{None: from, Fast: c.fast, Best: c.best} {
			_, texture := cooked(t, c.src, c.u, Settings{Compression: how})
			assert.Equal(t, want.String(), texture.Format.String(), "%s, compression %d", name, how)
			assert.Equal(t, c.flags, texture.Flags, "%s, compression %d", name, how)
		}
	}
}

func TestEverySlotReadsSomething(t *testing.T) {
	for slot := range asset.TextureSlots {
		assert.NotZero(t, usage(asset.Opaque, slot), slot)
	}
}

func TestOverrides(t *testing.T) {
	grey, glow := flat(asset.RGBA8, []byte{188, 188, 188, 99}), flat(asset.RGBA32F, raw.Bytes([]float32{0.503, 0, 0, 1}))
	color, number := usage(asset.Opaque, asset.BaseColorMap), usage(asset.Opaque, asset.OcclusionMap)
	const same, faint = 188.0 / 255, 99.0 / 255
	for name, c := range map[string]struct {
		src        *asset.Draft
		u          Usage
		s          Settings
		flags      asset.TextureFlags
		red, alpha float32
	}{
		"linear":                {grey, color, Settings{ColorSpace: Linear}, 0, same, faint},
		"sRGB":                  {grey, number, Settings{ColorSpace: SRGB, Compression: Fast}, asset.SRGB, same, 1},
		"normal map":            {grey, color, Settings{NormalMap: true}, asset.NormalMap, same, faint},
		"BC7 keeps alpha":       {grey, color, Settings{Format: asset.BC7}, asset.SRGB, same, faint},
		"BC1 makes no holes":    {grey, color, Settings{Format: asset.BC1}, asset.SRGB, same, 1},
		"BC4 keeps values":      {grey, Usage{}, Settings{Format: asset.BC4}, 0, same, 1},
		"16 bits":               {grey, color, Settings{Format: asset.RGBA16}, asset.SRGB, same, faint},
		"floats are linear":     {grey, color, Settings{Format: asset.RGBA16F}, 0, 0.503, faint},
		"floats become sRGB":    {glow, color, Settings{Format: asset.RGBA8}, asset.SRGB, same, 1},
		"floats are never sRGB": {glow, color, Settings{ColorSpace: SRGB}, 0, 0.503, 1},
	} {
		out, texture := cooked(t, c.src, c.u, c.s)
		pixel := colorsOf(t, out, 0, 0)[0]
		assert.Equal(t, c.flags, texture.Flags, name)
		assert.InDeltaSlice(t, []float32{c.red, c.alpha}, []float32{pixel[0], pixel[3]}, 0.005, name)
	}
}

func TestBlocksPassThrough(t *testing.T) {
	src := draft(asset.BC2, 8, 8, bytes.Repeat([]byte{0x55}, 64), bytes.Repeat([]byte{0xaa}, 16))
	out, texture := cooked(t, src, Usage{}, desktop)
	assert.Equal(t, src.Parts, out.Parts)
	assert.Equal(t, asset.SRGB, texture.Flags)

	out, texture = cooked(t, src, Usage{}, Settings{Mips: true, MaxSide: 1, Format: asset.BC2})
	assert.Equal(t, src.Parts[1:], out.Parts)
	assert.Equal(t, uint32(4), texture.Width)

	out, texture = cooked(t, src, Usage{}, Settings{Mips: true, Format: asset.RGBA8})
	assert.Equal(t, uint32(4), texture.Mips)
	assert.Equal(t, colorsOf(t, src, 1, 0), colorsOf(t, out, 1, 0))
}

func TestDesktopTakesAThirdOfRGBA8(t *testing.T) {
	size := func(d *asset.Draft) int { return len(slices.Concat(d.Parts...)) }
	src := noisy(128, 128)
	out, texture := cooked(t, src, Usage{}, desktop)
	require.Equal(t, asset.BC7, texture.Format)
	const smallestTwoMips = 2 * 16 // each takes a whole block
	assert.LessOrEqual(t, size(out)-smallestTwoMips, size(src)/3)
	lossless, _ := cooked(t, src, Usage{}, withMips)
	assert.Less(t, size(out), size(lossless)/3)
}

func TestBadInput(t *testing.T) {
	good, short := noisy(4, 4), noisy(4, 4)
	short.Parts[0] = short.Parts[0][1:]
	for want, c := range map[string]struct {
		src *asset.Draft
		s   Settings
	}{
		"it is a Material":       {asset.MaterialType.Draft(asset.DefaultMaterial()).As(good.Dep()), Settings{}},
		"mip":                    {short, Settings{}},
		"BC2 can be read but":    {good, Settings{Format: asset.BC2}},
		"is unknown":             {good, Settings{Format: 99}},
		"side cannot be -1":      {good, Settings{MaxSide: -1}},
		"cutoff is NaN":          {good, Settings{AlphaCutoff: float32(math.NaN())}},
		"normal map cannot be s": {good, Settings{NormalMap: true, ColorSpace: SRGB}},
	} {
		_, err := Cook(c.src, Usage{}, c.s, nil)
		assert.ErrorContains(t, err, "texture wall.png: ")
		assert.ErrorContains(t, err, want)
	}
}

// anyCase returns a texture of arbitrary bytes, with a use and settings.
func anyCase(seed uint64) (*asset.Draft, Usage, Settings) {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(n int) int { return int(random.Uint64() % uint64(n)) }
	f, width, height, layers := asset.PixelFormat(1+pick(2)*pick(16)+pick(2)*2), 1+pick(20), 1+pick(40), int64(1+pick(2))
	f = min(f, asset.BC7)
	var mips [][]byte
	for mip := 0; mip == 0 || max(width, height)>>mip > 0 && pick(3) == 0; mip++ {
		data := make([]byte, layers*f.Size(max(width>>mip, 1), max(height>>mip, 1)))
		for i := range data {
			data[i] = byte(pick(256))
		}
		mips = append(mips, data)
	}
	var u Usage
	for range pick(3) {
		u = u.Merge(usage(asset.AlphaMode(pick(3)), asset.TextureSlot(pick(2)*pick(int(asset.TextureSlots)))))
	}
	s := Settings{
		Mips: pick(4) > 0, Compression: Compression(pick(3)), MaxSide: pick(2) * pick(20),
		ColorSpace: ColorSpace(pick(2) * pick(3)), AlphaCutoff: float32(pick(2)*pick(5)) / 4,
	}
	s.NormalMap = pick(5) == 0 && s.ColorSpace != SRGB
	if to := asset.PixelFormat(pick(2) * pick(17)); !to.Compressed() || bcn.CanEncode(to) {
		s.Format = to
	}
	return draft(f, width, height, mips...), u, s
}

func TestAnyTextureCooks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		src, u, s := anyCase(seed)
		before, _, _ := anyCase(seed)
		out, texture := cooked(t, src, u, s)
		require.Equal(t, src.Dep(), out.Dep())
		if s.MaxSide > 0 && !asset.TextureType.Record(src).Format.Compressed() {
			require.LessOrEqual(t, int(max(texture.Width, texture.Height)), s.MaxSide)
		}
		split, err := Cook(src, u, s, inChunks(rapid.IntRange(1, 3).Draw(t, "chunk")))
		require.NoError(t, err)
		require.Equal(t, out, split)

		lossless, _ := cooked(t, src, u, Settings{})
		require.Equal(t, before.Parts, lossless.Parts)
		require.Equal(t, before, src)
	})
}

// If the cooked bytes change on purpose, raise Version along with the digest.
func TestSameBytesOnEveryMachine(t *testing.T) {
	sum := sha256.New()
	for seed := range uint64(500) {
		src, u, s := anyCase(seed)
		out, _ := cooked(t, src, u, s)
		sum.Write(slices.Concat(out.Record, slices.Concat(out.Parts...)))
	}
	assert.Equal(t, "version 2: ac8f567592dadf25", fmt.Sprintf("version %d: %.8x", Version, sum.Sum(nil)))
}

func BenchmarkDesktop(b *testing.B) {
	const side = 2048
	for name, src := range map[string]*asset.Draft{
		"photo": draft(asset.RGBA8, side, side, bcntest.Photo(side, side)),
		"flat":  draft(asset.RGBA8, side, side, bytes.Repeat([]byte{1, 2, 3, 4}, side*side)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cooked(b, src, Usage{}, desktop)
			}
		})
	}
}
