package textures

import (
	"bytes"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn/bcntest"
	"github.com/quarry/quarry/internal/pixels"
)

var (
	withMips = Settings{Mips: true}
	desktop  = Settings{Mips: true, Compression: Best}
)

// draft returns a texture with as many layers as its first mip holds.
func draft(f asset.PixelFormat, width, height int, mips ...[]byte) *asset.Draft {
	d := asset.TextureType.Draft(asset.Texture{
		Width: uint32(width), Height: uint32(height), Format: f,
		Layers: uint32(int64(len(mips[0])) / f.Size(width, height)), Mips: uint32(len(mips)),
	})
	d.Parts = mips
	return d.As(asset.Named("wall.png"))
}

func painted(width, height int, at func(x, y int) [4]byte) *asset.Draft {
	var rgba []byte
	for i := range width * height {
		pixel := at(i%width, i/width)
		rgba = append(rgba, pixel[:]...)
	}
	return draft(asset.RGBA8, width, height, rgba)
}

// noisy returns a photograph with added noise, which BC1 cannot follow, and an alpha that varies.
func noisy(width, height int) *asset.Draft {
	rgba := bcntest.Photo(width, height)
	for i := 0; i < len(rgba); i += 4 {
		rgba[i], rgba[i+2], rgba[i+3] = rgba[i]^byte(i*i/48%32), 128|rgba[i+2], 9*rgba[i+1]
	}
	return draft(asset.RGBA8, width, height, rgba)
}

func flat(f asset.PixelFormat, pixel []byte) *asset.Draft {
	return draft(f, 8, 8, bytes.Repeat(pixel, 64))
}

// usage merges the uses of a texture in the given slots of one material.
func usage(mode asset.AlphaMode, slots ...asset.TextureSlot) (u Usage) {
	m := asset.DefaultMaterial()
	m.Alpha = mode
	for _, slot := range slots {
		u = u.Merge(UsageOf(&m, asset.Bind(slot, 1)))
	}
	return u
}

func cooked(t require.TestingT, src *asset.Draft, u Usage, s Settings) (*asset.Draft, *asset.Texture) {
	out, err := Cook(src, u, s, nil)
	require.NoError(t, err)
	require.NoError(t, registry.Check(out))
	return out, asset.TextureType.Record(out)
}

// colorsOf returns the decoded pixels of one layer of a mip.
func colorsOf(t require.TestingT, d *asset.Draft, mip, layer int) []pixels.Color {
	m, err := pixels.Layer(asset.TextureType.Record(d), mip, layer, d.Parts[mip])
	require.NoError(t, err)
	m = m.RGBA()
	all := make([]pixels.Color, m.Width*m.Height)
	for y := range m.Height {
		m.ReadRow(all[y*m.Width:], y)
	}
	return all
}

// inChunks runs each few items on a goroutine of their own.
func inChunks(size int) splitter {
	return func(n int, body func(lo, hi int)) {
		var group sync.WaitGroup
		for lo := 0; lo < n; lo += size {
			group.Go(func() { body(lo, min(lo+size, n)) })
		}
		group.Wait()
	}
}
