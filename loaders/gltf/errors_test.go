package gltf_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

// set returns an edit that sets the last key of a path to the value that follows it.
func set(pathAndValue ...any) func(*model) {
	n := len(pathAndValue)
	return func(m *model) { m.at(pathAndValue[:n-2]...)[pathAndValue[n-2].(string)] = pathAndValue[n-1] }
}

func TestErrorsGiveThePathAndTheCause(t *testing.T) {
	attribute := func(name, shape string, numbers any) func(*model) {
		return func(m *model) { m.attributes()[name] = m.accessor(shape, numbers) }
	}
	sampler := func(key string, numbers ...float32) func(*model) {
		return func(m *model) { m.at("animations", 0, "samplers", 0)[key] = m.accessor("SCALAR", numbers) }
	}
	const primitive = "meshes[0].primitives[0]"
	for _, c := range []struct {
		edit func(*model)
		want string
	}{
		{set("asset", "version", "1.0"), `asset.version: glTF "1.0" is not supported: export the model as glTF 2.0`},
		{set("asset", "minVersion", "2.1"), `asset.minVersion: glTF "2.1" is not supported`},
		{set("asset", "minVersion", "20.0"), `asset.minVersion: glTF "20.0" is not supported`},
		{set("extensionsRequired", list{"ACME_fur"}), "extensionsRequired[0]: the extension ACME_fur is not supported: export the model without it"},
		{set("extensionsRequired", list{"KHR_texture_basisu"}), "extensionsRequired[0]: the extension KHR_texture_basisu is not supported: export the model with PNG"},
		{set("scene", 1), "scene: there is no scene 1: the file has 1"},
		{set("nodes", object{}), "nodes: is an object, and should be an array"},
		{set("nodes", 0, "mesh", -1), "nodes[0].mesh: is -1, and should be a whole number from 0 up"},
		{set("nodes", 0, "mesh", 0.5), "nodes[0].mesh: is 0.5, and should be a whole number"},
		{set("nodes", 0, "mesh", "0"), "nodes[0].mesh: is a string, and should be a number"},
		{set("nodes", 0, "children", list{1, 3}), "nodes[0].children[1]: there is no node 3: the file has 3"},
		{set("nodes", 0, "children", list{1, 1}), "nodes[0].children[1]: node 1 is listed twice"},
		{set("nodes", 2, "children", list{1}), "nodes[2].children[0]: node 1 is a child of node 0 already"},
		{set("nodes", 2, "children", list{0, 2}), "nodes[2].children: the hierarchy has a cycle: node 2 is its own ancestor"},
		{set("nodes", 1, "children", list{0}), "nodes[1].children: the hierarchy has a cycle"},
		{set("nodes", 0, "scale", list{1, 1e39, 1}), "nodes[0].scale[1]: 1e+39 is not finite"},
		{set("nodes", 0, "scale", list{1, nil, 1}), "nodes[0].scale[1]: is missing"},
		{set("nodes", 0, "rotation", list{0, 0, 0}), "nodes[0].rotation: has 3 numbers, and should have 4"},
		{set("nodes", 0, "matrix", list{1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}), "nodes[0].matrix: the last row is 5 0 0 1"},
		{set("nodes", 0, "matrix", list{3e38, 3e38, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}), "nodes[0].matrix: its scale is not finite"},
		{set("buffers", list{nil}), "buffers[0]: is null"},
		{set("buffers", list{object{"byteLength": -4}}), "buffers[0].byteLength: is -4"},
		{set("buffers", list{object{"byteLength": 1e6}}), "buffers[0]: the data is cut short"},
		{set("buffers", list{object{"byteLength": 4, "uri": "gone.bin"}}), "buffers[0].uri: gone.bin does not exist"},
		{set("buffers", list{object{"byteLength": 4, "uri": "../up.bin"}}), "buffers[0].uri: ../up.bin is outside the project root"},
		{set("buffers", list{object{"byteLength": 4, "uri": "data:;base64,!!!!"}}), "buffers[0].uri: the data URI: illegal base64"},
		{set("bufferViews", 0, "byteOffset", 1e6), "bufferViews[0]: 36 bytes from offset 1000000 do not fit"},
		{set("bufferViews", 0, "byteStride", 8), "bufferViews[0].byteStride: 8 does not suit the 12-byte elements of accessors[0]"},
		{set("accessors", 0, "count", 4), "accessors[0]: 4 elements end at byte 48 of a buffer view that has 36"},
		{set("accessors", 0, "count", 1e19), "accessors[0].count: 10000000000000000000 is too large"},
		{set("accessors", 0, "componentType", 5124), "accessors[0].componentType: is 5124, and should be one of [5120"},
		{set("accessors", 0, "type", "VEC2"), primitive + ".attributes.POSITION: accessor 0 is VEC2, and should be VEC3"},
		{func(m *model) { m.at("accessors", 4, "sparse", "indices")["bufferView"] = m.view([]uint8{3}) }, "accessors[4].sparse.indices: index 3 is beyond the accessor's 3 elements"},
		{set("accessors", 4, "sparse", "count", 4), "accessors[4].sparse: replaces 4 of only 3 elements"},
		{set("accessors", 5, "componentType", 5122), primitive + ".indices: accessor 5 should hold unsigned integers"},
		{func(m *model) { m.primitive()["indices"] = m.accessor("SCALAR", []uint8{0, 1, 3}) }, primitive + ".indices: element 2 of accessor 7 is 3, which is beyond the 3 vertices"},
		{set("meshes", 0, "primitives", 0, "mode", 7), primitive + ".mode: is 7"},
		{attribute("NORMAL", "VEC3", corners[:6]), primitive + ".attributes.NORMAL: has 2 elements for 3 positions"},
		{attribute("POSITION", "VEC3", append(corners[:8:8], float32(math.Inf(1)))), primitive + ".attributes.POSITION: element 2 of accessor 7 holds +Inf"},
		{attribute("JOINTS_1", "VEC4", make([]uint8, 12)), "meshes[0]: has only one of JOINTS_1 and WEIGHTS_1"},
		{attribute("JOINTS_0", "VEC4", slices.Repeat([]int8{-1}, 12)), primitive + ".attributes.JOINTS_0: -1 is not the number of a joint"},
		{attribute("JOINTS_0", "VEC4", slices.Repeat([]uint8{1}, 12)), "nodes[0].skin: skin 0 has 1 joints, and mesh 0 needs 2"},
		{set("materials", 0, "alphaMode", "CUTOUT"), `materials[0].alphaMode: is "CUTOUT", and should be one of BLEND, MASK, OPAQUE`},
		{set("materials", 0, "normalTexture", object{}), "materials[0].normalTexture.index: is missing"},
		{set("textures", 0, "source", 1), "textures[0].source: there is no image 1"},
		{set("cameras", 0, "type", "orthographic"), "cameras[0].orthographic: is missing"},
		{sampler("input", 1, 0), "animations[0].samplers[0].input: key 1, at 0 s, is earlier"},
		{sampler("output", 1, 2, 3, 4), "animations[0].samplers[0].output: has 4 numbers, and should have 1 for each of 2 keys"},
		{set("nodes", 2, "extensions", "EXT_mesh_gpu_instancing", "attributes", "_ID", 6), "nodes[2].extensions.EXT_mesh_gpu_instancing.attributes._ID: has 2 instances"},
	} {
		m := everything()
		c.edit(m)
		assert.ErrorContains(t, refusal(m.glb(), asset.Limits{}), file+": "+c.want)
	}
}

func TestErrorsInTextGiveTheLineAndColumn(t *testing.T) {
	const head = "{\"asset\": {\"version\": \"2.0\"},\r\n"
	for text, want := range map[string]string{
		"":                   ":1:1: there is no JSON: the text is empty",
		"[]":                 `:1:1: this JSON is not glTF: it has no "asset" object`,
		head + ` "nodes": [`: ":2:12: the JSON ends too soon: the file may be cut short",
		head + ` "nodes": [{"scale": [NaN, 1, 1]}]}`: ":2:23: not JSON: a number is not finite",
		head + ` “nodes”: []}`:                       ":2:2: not JSON: U+201C '“' may only be in a string: use plain spaces and quotation marks",
		head + ` "nodes": [{},]}`:                    ":2:15: not JSON: invalid character ']' looking for beginning of value: remove the comma before it",
		head + ` "images": [{"uri": "c:\art"}]}`:     `:2:25: not JSON: invalid character 'a' in string escape code: write a backslash as \\, or use /`,
		head + ` "nodes": [{"mesh": 0}]}`:            ":2:21: nodes[0].mesh: there is no mesh 0: the file has 0",
		string(glbOf("JSON{\n x}")):                  ": line 2, column 2 of the JSON chunk: not JSON: invalid character 'x' looking for beginning of object key string",
		string(glbOf("BIN\x00")):                     `: offset 12: the first chunk is "BIN\x00", and should be JSON`,
		"glTF\x01\x00\x00\x00\x0c\x00\x00\x00":       ": GLB version 1 is not supported: export the model as glTF 2.0",
	} {
		assert.EqualError(t, refusal([]byte(text), asset.Limits{}), file+want)
	}
}

func TestEveryTruncation(t *testing.T) {
	m := everything()
	whole, text := m.glb(), m.gltf()
	for n := range len(whole) {
		cut := slices.Clone(whole[:n])
		if err := refusal(cut, asset.Limits{}); n >= len("glTF") {
			require.ErrorContains(t, err, "cut short", "%d bytes", n)
		} else {
			require.Error(t, err)
		}
		if n >= 12 { // again, with a header that agrees
			binary.LittleEndian.PutUint32(cut[8:], uint32(n))
			require.Error(t, refusal(cut, asset.Limits{}), "%d bytes", n)
		}
	}
	for n := 1; n < len(text); n += 7 {
		require.ErrorContains(t, refusal(text[:n], asset.Limits{}), "cut short", "%d bytes", n)
	}
}
