package gltf_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/modeltest"
	"github.com/quarry/quarry/loaders/gltf"
)

var format = modeltest.Format{Loader: gltf.Loader, File: file}

// terrain returns a model with enough triangles to simplify, and with what [everything] lacks.
func terrain() *model {
	const side = 6
	var positions, uvs []float32
	var indices []uint8
	for i := range uint8(side * side) {
		x, z := float32(i%side), float32(i/side)
		positions, uvs = append(positions, x, x*z/64, z), append(uvs, x/side, z/side)
		if x > 0 && z > 0 {
			indices = append(indices, i, i-side, i-1, i-1, i-side, i-side-1)
		}
	}
	m := newModel()
	own := object{"POSITION": m.accessor("VEC3", positions), "TEXCOORD_0": m.accessor("VEC2", uvs)}
	// One block of differences that are all zero, padding, the first element, and its mode.
	flat := slices.Concat([]byte{0xa1, 0xaa}, make([]byte, 19), []byte{0, 90, 127, 0, 0})
	packed := m.at("bufferViews", m.view(flat))
	packed["extensions"] = object{"KHR_meshopt_compression": object{
		"buffer": 0, "byteOffset": packed["byteOffset"], "byteLength": len(flat), "byteStride": 4, "count": side * side,
		"mode": "ATTRIBUTES", "filter": "OCTAHEDRAL",
	}}
	packed["byteStride"] = 4
	normals := m.add("accessors", object{"bufferView": 2, "type": "VEC3", "componentType": 5120, "count": side * side})
	variants := func(v object) object { return object{"KHR_materials_variants": v} }
	m.add("meshes", object{"weights": list{0.5}, "extras": object{"targetNames": list{"Up"}}, "primitives": list{
		object{"attributes": own, "indices": m.accessor("SCALAR", indices), "material": 0, "targets": list{object{"POSITION": 0}}},
		object{
			"attributes": object{"POSITION": 0, "NORMAL": normals, "COLOR_0": 0}, "mode": 5,
			"extensions": variants(object{"mappings": list{object{"material": 0, "variants": list{0}}}}),
		},
	}})
	m.doc["extensions"] = variants(object{"variants": list{object{"name": "Night"}}})
	m.add("images", object{"uri": "a%20b.png"})
	m.add("textures", object{"extensions": object{"EXT_texture_webp": object{"source": 0}}})
	m.add("materials", object{
		"normalTexture": object{"index": 0, "extensions": object{"KHR_texture_transform": object{"scale": list{2, 2}, "texCoord": 0}}},
		"extensions":    object{"KHR_materials_pbrSpecularGlossiness": object{"glossinessFactor": 0.5}},
	})
	m.add("cameras", object{"type": "orthographic", "orthographic": object{"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}})
	m.add("nodes", object{"mesh": 0, "camera": 0, "weights": list{1}, "rotation": list{0, 1, 0, 0}, "extras": object{"a": list{object{"b": "c"}}}})
	m.add("animations", object{
		"samplers": list{object{
			"input": m.accessor("SCALAR", []float32{0, 1}), "output": m.accessor("VEC4", make([]int16, 24)), "interpolation": "CUBICSPLINE",
		}},
		"channels": list{object{"sampler": 0, "target": object{"node": 0, "path": "rotation"}}},
	})
	m.doc["scenes"] = list{object{"nodes": list{0}}, object{"nodes": list{0}}}
	return m
}

func seeds() []*model { return []*model{everything(), terrain(), rigged(), family()} }

// compact returns the JSON without blanks, on which a fuzzer would waste its changes.
func (m *model) compact(uri string) []byte {
	doc := maps.Clone(m.doc)
	doc["buffers"] = list{object{"byteLength": len(m.bin), "uri": uri}}
	return must(json.Marshal(doc))
}

func TestTheSeedsLoad(t *testing.T) {
	for _, m := range seeds() {
		loadFiles(t, loadtest.Files{file: m.compact("m.bin"), "m.bin": m.bin, "a b.png": nil}).warned()
	}
}

func FuzzText(f *testing.F) {
	for _, m := range seeds() {
		f.Add(m.compact("m.bin"), m.bin, []byte{})
		f.Add(m.compact(dataURI(m.bin)), []byte{}, []byte{9, 0, 1})
	}
	f.Fuzz(func(t *testing.T, text, bin, edits []byte) {
		format.SoundOrRefused(t, modeltest.Edit(text, edits), loadtest.Files{"m.bin": bin, "a b.png": nil})
	})
}

// FuzzGLB puts the lengths right, and then may spoil the headers.
func FuzzGLB(f *testing.F) {
	for _, m := range seeds() {
		f.Add(m.compact(""), m.bin, []byte{}, []byte{})
		f.Add(m.compact(""), m.bin, []byte{9, 0, 1}, []byte{12, 4})
	}
	f.Fuzz(func(t *testing.T, text, bin, edits, damage []byte) {
		text = modeltest.Edit(text, edits)
		data := glbOf("JSON"+string(text), "BIN\x00"+string(bin))
		if len(damage) == 2 {
			const beforeText, afterText = 20, 8
			at := int(damage[0]) % (beforeText + afterText)
			if at >= beforeText {
				at += len(text)
			}
			data[at] ^= damage[1]
		}
		format.SoundOrRefused(t, data, nil)
	})
}

func TestEveryValueReplaced(t *testing.T) {
	m := everything()
	var walk func(v any, put func(any))
	walk = func(v any, put func(any)) {
		for _, other := range []any{nil, 0, 1, 4, int64(1) << 32, "", list{}, object{}} {
			put(other)
			format.SoundOrRefused(t, m.glb(), nil)
		}
		put(v)
		switch v := v.(type) {
		case object:
			for key, member := range v {
				walk(member, func(x any) { v[key] = x })
			}
		case list:
			for i, item := range v {
				walk(item, func(x any) { v[i] = x })
			}
		}
	}
	walk(m.doc, func(any) {})
}

func TestSeededEdits(t *testing.T) {
	for _, m := range seeds() {
		format.SurvivesEdits(t, m.compact("m.bin"), loadtest.Files{"m.bin": m.bin})
	}
}
