package cook_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/raw"
)

func TestTangentsFollowTheUVSetOfTheNormalMap(t *testing.T) {
	// U runs along X in the first set, and along Y in the second.
	data := raw.Bytes([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0})
	const primitive = `{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2}, "material": %d}`
	b := files{"n.png": picture(1), "a.gltf": fmt.Sprintf(`{"asset": {"version": "2.0"},
		"meshes": [{"name": "M", "primitives": [`+primitive+","+primitive+","+primitive+`]}],
		"materials": [{"normalTexture": {"index": 0}}, {"normalTexture": {"index": 0, "texCoord": 1}}, {"normalTexture": {"index": 0, "texCoord": 5}}],
		"textures": [{"source": 0}], "images": [{"uri": "n.png"}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
			{"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"},
			{"bufferView": 0, "byteOffset": 60, "componentType": 5126, "count": 3, "type": "VEC2"}],
		"bufferViews": [{"buffer": 0, "byteLength": 84}], "buffers": [{"byteLength": 84, "uri": %q}]}`, 0, 1, 2, dataURI(string(data)))}.build(t, cook.Options{})
	mesh, err := asset.ReadMesh(b.draft("a.gltf#mesh/M"))
	require.NoError(t, err)
	level := mesh.Levels[0]
	for submesh, want := range [][]float32{{1, 0, 0, 1}, {0, 1, 0, 1}, {1, 0, 0, 1}} {
		for _, v := range level.Indices[submesh] {
			require.Equal(t, want, level.Stream(asset.Tangent, 0).Values[4*v:][:4], "submesh %d", submesh)
		}
	}
}
