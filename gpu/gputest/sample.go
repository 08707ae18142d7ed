package gputest

import (
	"math/rand/v2"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/internal/pixels"
)

// Noise returns a texture of random pixels, the same for the same seed, as a queue takes it.
// Its Key is zero, and floating-point pixels lie between 0 and 1.
func Noise(spec gpu.TextureSpec, seed uint64) (source gpu.Source, parts [][]byte) {
	record := asset.Texture{
		Format: spec.Format, Width: uint32(spec.Width), Height: uint32(spec.Height),
		Layers: uint32(spec.Layers), Mips: uint32(spec.Mips),
	}
	if spec.SRGB {
		record.Flags |= asset.SRGB
	}
	if spec.Cube {
		record.Flags |= asset.CubeMap
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for mip := range spec.Mips {
		width, height := spec.MipSize(mip)
		var part []byte
		for range spec.Layers {
			part = append(part, noiseImage(random, spec.Format, width, height)...)
		}
		parts = append(parts, part)
	}
	d := asset.TextureType.Draft(record)
	return gpu.Source{Name: "noise", Layout: gpu.Builtin()[d.Type](d.Record, nil)}, parts
}

func noiseImage(random *rand.Rand, f asset.PixelFormat, width, height int) []byte {
	if f != asset.RGBA16F && f != asset.RGBA32F {
		return noiseBytes(random, f.Size(width, height))
	}
	image, row := pixels.New(f, width, height), make([]pixels.Color, width)
	for y := range height {
		for x := range row {
			row[x] = pixels.Color{random.Float32(), random.Float32(), random.Float32(), random.Float32()}
		}
		image.WriteRow(row, y)
	}
	return image.Data
}

func noiseBytes(random *rand.Rand, size int64) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}
