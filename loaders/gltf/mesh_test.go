package gltf_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

func TestEveryModeBecomesAList(t *testing.T) {
	for mode, want := range []struct {
		topology asset.Topology
		indices  []uint32
	}{
		{asset.Points, []uint32{0, 1, 2, 3, 4}},
		{asset.Lines, []uint32{0, 1, 2, 3}},
		{asset.Lines, []uint32{0, 1, 1, 2, 2, 3, 3, 4, 4, 0}},
		{asset.Lines, []uint32{0, 1, 1, 2, 2, 3, 3, 4}},
		{asset.Triangles, []uint32{0, 1, 2}},
		{asset.Triangles, []uint32{0, 1, 2, 1, 3, 2, 2, 3, 4}},
		{asset.Triangles, []uint32{1, 2, 0, 2, 3, 0, 3, 4, 0}},
	} {
		for _, stored := range []any{nil, []uint8{0, 1, 2, 3, 4}, []uint16{0, 1, 2, 3, 4}, []uint32{0, 1, 2, 3, 4}} {
			m := triangle()
			m.attributes()["POSITION"], m.primitive()["mode"] = m.accessor("VEC3", make([]float32, 15)), mode
			if stored != nil {
				m.primitive()["indices"] = m.accessor("SCALAR", stored)
			}
			l := m.load(t)
			mesh, g := l.mesh()
			assert.Equal(t, want.topology, mesh.Submeshes[0].Topology, "mode %d", mode)
			assert.Equal(t, want.indices, g.Indices[0], "mode %d", mode)
			assert.Equal(t, mode == 1 || mode == 4, len(l.Warnings) == 1, "mode %d", mode)
		}
	}
}

func TestComponentTypes(t *testing.T) {
	for _, c := range []struct {
		stored           any
		whole, fractions []float32
	}{
		{[]int8{-128, -127, 0, 127, 0, 0}, []float32{-128, -127, 0, 127}, []float32{-1, -1, 0, 1}},
		{[]uint8{0, 51, 255, 0, 0, 0}, []float32{0, 51, 255, 0}, []float32{0, 0.2, 1, 0}},
		{[]int16{-32768, -32767, 0, 32767, 0, 0}, []float32{-32768, -32767, 0, 32767}, []float32{-1, -1, 0, 1}},
		{[]uint16{0, 13107, 65535, 0, 0, 0}, []float32{0, 13107, 65535, 0}, []float32{0, 0.2, 1, 0}},
	} {
		m := triangle()
		m.attributes()["TEXCOORD_0"], m.attributes()["TEXCOORD_1"] = m.accessor("VEC2", c.stored), m.accessor("VEC2", c.stored, normalized)
		_, g := m.load(t).mesh()
		assert.Equal(t, c.whole, g.Stream(asset.UV, 0).Values[:4])
		assert.Equal(t, c.fractions, g.Stream(asset.UV, 1).Values[:4])
	}
}

func TestStridedAndSparseAccessors(t *testing.T) {
	m := triangle()
	view := m.view([]float32{1, 2, 3, 10, 11, 4, 5, 6, 12, 13, 7, 8, 9, 14, 15})
	m.at("bufferViews", view)["byteStride"] = 20
	sparse := object{
		"count": 1, "indices": object{"bufferView": m.view([]uint16{9, 1}), "byteOffset": 2, "componentType": 5123},
		"values": object{"bufferView": m.view([]float32{0, -1, -2, -3}), "byteOffset": 4},
	}
	add := func(a object) int {
		a["componentType"], a["count"] = 5126, 3
		return m.add("accessors", a)
	}
	maps.Copy(m.attributes(), object{
		"POSITION":   add(object{"type": "VEC3", "bufferView": view, "sparse": sparse, "min": list{0}, "max": "wrong"}),
		"TEXCOORD_0": add(object{"type": "VEC2", "bufferView": view, "byteOffset": 12}),
		"COLOR_0":    add(object{"type": "VEC3", "sparse": sparse}),
	})
	_, g := m.load(t).mesh()
	assert.Equal(t, []float32{1, 2, 3, -1, -2, -3, 7, 8, 9}, g.Stream(asset.Position, 0).Values)
	assert.Equal(t, []float32{10, 11, 12, 13, 14, 15}, g.Stream(asset.UV, 0).Values)
	assert.Equal(t, []float32{0, 0, 0, 1, -1, -2, -3, 1, 0, 0, 0, 1}, g.Stream(asset.Color, 0).Values)
}

func TestPrimitivesShareVerticesAndFillMissingStreams(t *testing.T) {
	m := triangle()
	m.at("meshes", 0)["primitives"] = list{
		m.primitive(),
		object{"material": m.add("materials", object{"name": "Oak"}), "attributes": object{
			"POSITION": 0, "NORMAL": 0, "_HEAT": 0, "COLOR_1": m.accessor("VEC4", slices.Repeat([]uint8{255, 0, 0, 51}, 3)),
		}},
		object{"material": m.add("materials", object{}), "attributes": m.attributes(), "indices": m.accessor("SCALAR", []uint8{2, 1, 0})},
		object{"attributes": object{"NORMAL": 0}},
	}
	l := m.load(t)
	l.warned("primitives[1].attributes._HEAT: the attribute _HEAT is left out", "primitives[3]: a primitive without positions")
	mesh, g := l.mesh()
	assert.Equal(t, []asset.SubmeshData{
		{}, {Slot: "Oak", Material: l.dep("material/Oak")}, {Slot: "Tri", Material: l.dep("material/Tri")},
	}, mesh.Submeshes)
	assert.Equal(t, [][]uint32{{0, 1, 2}, {3, 4, 5}, {2, 1, 0}}, g.Indices)
	assert.Equal(t, append(make([]float32, 9), corners...), g.Stream(asset.Normal, 0).Values)
	assert.Equal(t, []float32{1, 1, 1, 1, 1, 0, 0, 0.2}, g.Stream(asset.Color, 1).Values[8:16])
}

func TestAMeshWithoutVerticesLeavesItsNode(t *testing.T) {
	m := triangle()
	m.at("meshes", 0)["primitives"] = list{}
	l := m.load(t)
	l.warned("meshes[0]: a mesh without vertices")
	assert.Empty(t, l.scene().Nodes[1].Assets)
}

func TestANormalThatIsNotFiniteCountsAsMissing(t *testing.T) {
	m := triangle()
	m.attributes()["NORMAL"] = m.accessor("VEC3", []float32{0, 0, 1, 1, float32(math.NaN()), 1, 0, 0, 1})
	l := m.load(t)
	l.warned("a normal that is not finite")
	_, g := l.mesh()
	assert.Equal(t, []float32{0, 0, 1, 0, 0, 0, 0, 0, 1}, g.Stream(asset.Normal, 0).Values)
}

func TestMorphs(t *testing.T) {
	m := triangle()
	maps.Copy(m.attributes(), object{"NORMAL": 0, "TANGENT": m.accessor("VEC4", make([]float32, 12))})
	m.primitive()["targets"] = list{object{"POSITION": 0}, object{"TANGENT": 0}, object{}}
	maps.Copy(m.at("meshes", 0), object{"weights": list{0.25, 0.5, 0}, "extras": object{"targetNames": list{"Smile", "Frown"}, "lod": 2}})
	m.add("nodes", object{"mesh": 0, "weights": list{1, 0, 1}})
	m.add("nodes", object{"mesh": 0, "weights": list{1}})
	l := m.load(t)
	l.warned("nodes[2].weights: the weights do not match")
	mesh, g := l.mesh()
	assert.Equal(t, []asset.MorphData{{Name: "Smile", Weight: 0.25}, {Name: "Frown", Weight: 0.5}, {Name: "2"}}, mesh.Morphs)
	assert.Equal(t, asset.Props{{Name: "lod", Value: int64(2)}}, l.part("mesh/Tri").Props)
	require.Len(t, g.Streams, 3+3*3)
	for _, s := range g.Streams[3:] {
		want := make([]float32, 9)
		if (s.Morph == 1 && s.Semantic == asset.Position) || (s.Morph == 2 && s.Semantic == asset.Tangent) {
			want = corners
		}
		assert.Equal(t, want, s.Values, "%v of morph %d", s.Semantic, s.Morph)
	}
	for i, want := range [][]float32{nil, {1, 0, 1}, {1, 0, 0}} {
		assert.Equal(t, want, l.scene().Nodes[i+1].Assets[0].Weights)
	}
}

func TestMaterialVariants(t *testing.T) {
	m := triangle()
	variants := func(v object) object { return object{"KHR_materials_variants": v} }
	m.doc["extensions"] = variants(object{"variants": list{object{"name": "Day"}, object{"name": "Dusk"}, object{"name": "Night"}}})
	m.primitive()["extensions"] = variants(object{"mappings": list{
		object{"material": m.add("materials", object{"name": "Dark"}), "variants": list{1, 2}},
		object{"material": m.add("materials", object{"name": "Lit"}), "variants": list{0}},
	}})
	l := m.load(t)
	mesh, _ := l.mesh()
	dark, lit := l.dep("material/Dark"), l.dep("material/Lit")
	assert.Equal(t, []asset.VariantData{{Name: "Dusk", Material: dark}, {Name: "Night", Material: dark}, {Name: "Day", Material: lit}},
		mesh.Submeshes[0].Variants)
}

func TestDracoLoadsOnlyWithAFallback(t *testing.T) {
	const draco = "KHR_draco_mesh_compression"
	for _, declared := range []string{"extensionsUsed", "extensionsRequired"} {
		m := triangle()
		m.doc[declared] = list{draco}
		m.attributes()["NORMAL"] = m.accessor("VEC3", corners)
		m.primitive()["extensions"] = object{draco: object{"bufferView": m.view([]byte("DRACO")), "attributes": object{"POSITION": 0, "NORMAL": 1}}}
		_, g := m.load(t).mesh()
		assert.Equal(t, corners, g.Stream(asset.Position, 0).Values)

		delete(m.at("accessors", 1), "bufferView")
		assert.ErrorContains(t, refusal(m.glb(), asset.Limits{}), draco+" is not supported: export the model with compression off")
	}
}
