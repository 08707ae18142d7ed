package bench_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/blendertest"
	"github.com/quarry/quarry/serialize/pak"
)

// BenchmarkBlenderExport times File > Export, as a pak and as a .glb, in one Blender. Both carry
// normals and UVs; where the name says so, both also carry tangents, which Blender computes for them.
func BenchmarkBlenderExport(b *testing.B) {
	for _, c := range []struct {
		name, scene string
		tangents    bool
	}{
		{"million-triangles", "triangles(1_000_000)", false},
		{"million-triangles-tangents", "triangles(1_000_000)", true},
		{"10000-objects-100-meshes", "objects(10_000, 100)", false},
		{"10000-objects-10000-meshes", "objects(10_000, 10_000)", false},
	} {
		b.Run(c.name, func(b *testing.B) {
			blender, out := blendertest.Start(b), filepath.Join(b.TempDir(), "scene")
			blender.Do(b, "import numpy; numpy.bool = bool") // Debian 12's numpy lacks what its Blender's glTF code uses
			blender.Do(b, "from blender_scenes import *; "+c.scene)
			var ours, theirs float64
			for b.Loop() {
				ours += blendertest.Get[float64](b, blender,
					`seconds(bpy.ops.export_scene.quarry, filepath=args[0], tangents=args[1])`, out+".pak", c.tangents)
				theirs += blendertest.Get[float64](b, blender,
					`seconds(bpy.ops.export_scene.gltf, filepath=args[0], export_tangents=args[1])`, out+".glb", c.tangents)
			}
			r, err := pak.Open(out+".pak", pak.Options{})
			require.NoError(b, err)
			defer r.Close()
			require.NoError(b, r.Verify(asset.NewRegistry()))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours/float64(b.N), "pak-s")
			b.ReportMetric(theirs/float64(b.N), "gltf-s")
			b.ReportMetric(theirs/ours, "times-faster")
		})
	}
}
