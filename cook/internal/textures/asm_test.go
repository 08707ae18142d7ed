//go:build amd64 && !purego && !race

package textures

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
)

func withTwins(f func()) {
	defer func(was bool) { accelerated = was }(accelerated)
	accelerated = false
	f()
}

func TestAssemblyCooksAsItsTwinsDo(t *testing.T) {
	for seed := range uint64(300) {
		src, u, s := anyCase(1000 + seed)
		got, _ := cooked(t, src, u, s)
		withTwins(func() {
			want, _ := cooked(t, src, u, s)
			require.Equal(t, want, got, seed)
		})
	}
}

func TestAssemblyStoresAnyValueAsItsTwinDoes(t *testing.T) {
	values := []float32{-1e37, -1, 0, 1e-42, 0.0031308, 1, 1.5, 1e37}
	for bits := math.Float32bits(1e-4); bits < math.Float32bits(1.01); bits += 997 {
		values = append(values, math.Float32frombits(bits))
	}
	stored := func(s space) []byte {
		row := make([]pixels.Color, len(values)+len(values)%2)
		for i, v := range values {
			row[i] = pixels.Color{v, 1 - v, v / 2, float32(i%11) / 10}
		}
		m := pixels.New(asset.RGBA8, len(row), 1)
		s.write(m, row, 0)
		return m.Data
	}
	for flags := range 8 {
		s := space{srgb: flags&1 != 0, covered: flags&2 != 0, opaque: flags&4 != 0}
		got := stored(s)
		withTwins(func() { require.True(t, bytes.Equal(stored(s), got), "%+v", s) })
	}
}

// BenchmarkMips makes the mips of a 1024² colour texture, with the assembly and with its twins.
func BenchmarkMips(b *testing.B) {
	src := noisy(1024, 1024)
	for _, mode := range []asset.AlphaMode{asset.Opaque, asset.Blend} {
		run := func(b *testing.B) {
			for b.Loop() {
				cooked(b, src, usage(mode, asset.BaseColorMap), withMips)
			}
		}
		b.Run(fmt.Sprintf("blended=%t/assembly", mode == asset.Blend), run)
		withTwins(func() { b.Run(fmt.Sprintf("blended=%t/twins", mode == asset.Blend), run) })
	}
}
