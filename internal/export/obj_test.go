package export_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/export"
	"github.com/quarry/quarry/simd"
)

func TestOBJ(t *testing.T) {
	mesh := &asset.MeshData{
		Submeshes: []asset.SubmeshData{{Topology: asset.Lines}, {}},
		Levels: []asset.Geometry{{
			Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: []float32{9, 9, 9, 0, 0, 0, 1, 0, 0, 0, 0.1, 0}}},
			Indices: [][]uint32{{0, 1}, {1, 2, 3, 1, 1, 2}},
		}},
	}
	var text strings.Builder
	obj := export.NewOBJ(&text)
	require.NoError(t, obj.Add(mesh, simd.Affine{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 2}}))
	require.NoError(t, obj.Add(mesh, simd.Affine{{-1, 0, 0, 5}, {0, 1, 0, 0}, {0, 0, 1, 0}}))
	require.NoError(t, obj.Flush())
	require.Equal(t, "v 0 0 2\nv 1 0 2\nv 0 0.1 2\nf 1 2 3\nf 1 1 2\n"+ // the line is left out, and the degenerate triangle kept
		"v 5 0 0\nv 4 0 0\nv 5 0.1 0\nf 4 6 5\nf 4 5 4\n", // mirrored, and still facing +Z
		text.String())
}
