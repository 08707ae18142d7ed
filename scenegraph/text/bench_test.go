package text_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

// BenchmarkRead reads 100,000 nodes with four children each, whose numbers take all their digits.
func BenchmarkRead(b *testing.B) {
	const nodes = 100_000
	random, scene := rand.New(rand.NewPCG(1, 2)), asset.NewScene()
	vector := func(size float32) simd.Vec3 {
		number := func() float32 { return size * (2*random.Float32() - 1) }
		return simd.Vec3{X: number(), Y: number(), Z: number()}
	}
	for i := range uint32(nodes) {
		local := simd.Transform{Position: vector(100), Rotation: simd.AxisAngle(vector(1), 360*random.Float64()), Scale: vector(2)}
		scene.Add(asset.Node{Parent: (i + 3) / 4, Name: fmt.Sprint("node", i), Local: local})
	}
	source := []byte(writeScene(b, scene, text.WriteOptions{}))
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := text.Read(file, source, nil, asset.Limits{})
		require.NoError(b, err)
	}
}
