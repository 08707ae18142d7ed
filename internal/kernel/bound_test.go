package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

func TestBoundIsTheBoxOfTheTransformedCorners(t *testing.T) {
	const blocks = chunk + 3
	random := rand.New(rand.NewPCG(1, 1))
	boxes, worlds := make([]Boxes, blocks), make([]Worlds, blocks)
	for i, floats := 0, raw.Slice[float32](raw.Bytes(boxes)); i < len(floats); i++ {
		floats[i] = random.Float32()
	}
	for i, floats := 0, raw.Slice[float32](raw.Bytes(worlds)); i < len(floats); i++ {
		floats[i] = 4*random.Float32() - 2
	}
	for _, bound := range []func(dst, boxes []Boxes, worlds []Worlds){Bound, boundGo} {
		got := make([]Boxes, blocks+1)
		bound(got[:blocks], boxes, worlds)
		require.Zero(t, got[blocks])
		for i := range uint32(blocks * Lanes) {
			var world simd.Affine
			worlds[i/Lanes].Get(i, &world)
			c, e := boxes[i/Lanes].Get(i)
			want, ends := simd.EmptyBox(), [2]simd.Vec3{c.Sub(e), c.Add(e)}
			for corner := range 8 {
				want = want.Include(world.Point(simd.Vec3{X: ends[corner&1].X, Y: ends[corner>>1&1].Y, Z: ends[corner>>2].Z}))
			}
			c, e = got[i/Lanes].Get(i)
			require.Less(t, c.Sub(want.Center()).Length()+e.Sub(want.Extent()).Length(), float32(1e-5))
		}
	}
}
