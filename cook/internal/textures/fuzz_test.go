package textures

import (
	"bytes"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn"
)

// FuzzCook cooks any texture that a loader may give, such as blocks of rubbish and floats that are not numbers.
// The first bytes of its input choose the shape, the use and the settings.
func FuzzCook(f *testing.F) {
	for format := range byte(asset.BC7) {
		f.Add([]byte{format, 8, 5, format, format, 0, 0, 128, format, format, 0, 0}, []byte("\x00\x00\xc0\x7f\xff\xff\xff\xffsome pixels"))
		f.Add([]byte{format, 15, 15, 0, 0, 0x20, 1, 128, 3, 2, format, 3}, []byte("\x00\x00\x80\x7f\x00\x7c\x00\xfc\x01"))
	}
	f.Fuzz(func(t *testing.T, choices, pattern []byte) {
		choose := func(n int) (choice int) {
			if len(choices) > 0 {
				choice, choices = int(choices[0])%n, choices[1:]
			}
			return choice
		}
		record := asset.Texture{Format: asset.R8 + asset.PixelFormat(choose(int(asset.BC7))), Width: uint32(1 + choose(20)), Height: uint32(1 + choose(36))}
		record.Layers, record.Mips = uint32(1+choose(2)), uint32(1+choose(bits.Len32(max(record.Width, record.Height))))
		u := Usage{Reads(choose(256) | choose(2)<<8), float32(1+choose(255)) / 255}
		flags := choose(256)
		s := Settings{
			Mips: flags&1 != 0, NormalMap: flags&12 == 12, Compression: Compression(choose(3)), Format: asset.PixelFormat(choose(1 + int(asset.BC7))),
			MaxSide: choose(40), ColorSpace: ColorSpace(choose(3)), AlphaCutoff: float32(choose(256)) / 255,
		}
		if flags&2 != 0 {
			record.Flags = asset.NormalMap
		}
		if s.Check() != nil || s.Format.Compressed() && !bcn.CanEncode(s.Format) || len(pattern) == 0 {
			return
		}
		src := asset.TextureType.Draft(record)
		for mip := range int(record.Mips) {
			size := int(record.Format.Size(record.MipSize(mip))) * int(record.Layers)
			src.AddPart(bytes.Repeat(pattern, 1+size/len(pattern))[:size])
		}
		before := slices.Concat(src.Parts...)
		out, _ := cooked(t, src, u, s)
		split, err := Cook(src, u, s, inChunks(1))
		require.NoError(t, err)
		require.True(t, slices.EqualFunc(out.Parts, split.Parts, bytes.Equal), "splitting the work changes the result")
		require.True(t, bytes.Equal(before, slices.Concat(src.Parts...)), "the source has changed")
	})
}
