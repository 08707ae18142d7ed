package gltf_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
)

func TestLimits(t *testing.T) {
	// zeros returns a model of a few hundred bytes whose meshes have that many vertices, none of them stored.
	zeros := func(vertices float64, meshes int) *model {
		m := triangle()
		m.doc["accessors"] = list{object{"type": "VEC3", "componentType": 5126, "count": vertices}}
		m.doc["meshes"] = slices.Repeat(list{m.at("meshes", 0)}, meshes)
		return m
	}
	instanced := zeros(1e9, 1)
	instanced.attributes()["POSITION"] = instanced.accessor("VEC3", corners)
	instanced.at("nodes", 0)["extensions"] = object{"EXT_mesh_gpu_instancing": object{"attributes": object{"SCALE": 0}}}
	morphed := zeros(3000, 1)
	morphed.primitive()["targets"] = slices.Repeat(list{object{}}, 100)
	packed := triangle()
	packed.at("bufferViews", 0)["extensions"] = object{"EXT_meshopt_compression": object{"buffer": 0, "byteLength": 36, "count": 1e12, "byteStride": 1e12}}
	var wide bytes.Buffer
	require.NoError(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 9, 1))))
	pictured := everything()
	pictured.at("images", 0)["bufferView"] = pictured.view(wide.Bytes())

	for _, c := range []struct {
		m           *model
		limits      asset.Limits
		limit, path string
	}{
		{tree(11, 2), asset.Limits{Nodes: 10}, "Nodes", "nodes"},
		{tree(11, 1), asset.Limits{Depth: 10}, "Depth", "nodes[10]"},
		{instanced, asset.Limits{}, "Nodes", "nodes[0].extensions.EXT_mesh_gpu_instancing.attributes"},
		{zeros(1e12, 1), asset.Limits{}, "Bytes", "meshes[0]"},
		{zeros(1e8, 1), asset.Limits{}, "Bytes", "meshes[0]"},
		{zeros(3000, 20), asset.Limits{Bytes: 50_000}, "Bytes", "meshes[8]"},
		{morphed, asset.Limits{Bytes: 1e6}, "Bytes", "meshes[0]"},
		{packed, asset.Limits{}, "Bytes", "bufferViews[0].extensions.EXT_meshopt_compression"},
		{pictured, asset.Limits{ImageSide: 8}, "ImageSide", "images[0]"},
	} {
		err := refusal(c.m.glb(), c.limits)
		var over *asset.LimitError
		require.ErrorAs(t, err, &over, c.path)
		assert.Equal(t, c.limit, over.Limit)
		assert.ErrorContains(t, err, file+": "+c.path+": ")
	}
}

// many returns n of a piece of JSON, with commas between.
func many(n int, item string) string { return strings.Repeat(item+",", n-1) + item }

// numbered is many for a piece that has its position in place of each #.
func numbered(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

func document(members ...string) []byte {
	return []byte(`{"asset":{"version":"2.0"},` + strings.Join(members, ",") + "}")
}

func array(name string, items ...string) string {
	return fmt.Sprintf("%q:[%s]", name, strings.Join(items, ","))
}

// implied returns an accessor of zeros that are not stored.
func implied(shape string, count int) string {
	return fmt.Sprintf(`{"type":%q,"componentType":5126,"count":%d}`, shape, count)
}

const (
	plainPrimitive = `{"attributes":{"POSITION":0}}`
	plainMesh      = `{"primitives":[` + plainPrimitive + `]}`
)

// claiming returns a PNG whose header gives a side that its data lacks.
func claiming(side uint32) []byte {
	file := pixel(color.NRGBA{})
	binary.BigEndian.PutUint32(file[16:], side)
	binary.BigEndian.PutUint32(file[20:], side)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return file
}

func TestSmallFilesThatAskForTooMuchAreRefusedAtOnce(t *testing.T) {
	vertices := func(n int) string { return array("accessors", implied("VEC3", n)) }
	instanced := `{"mesh":0,"weights":[1],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":1}}}}`
	morphed := func(n int) string {
		return array("meshes", `{"primitives":[{"attributes":{"POSITION":0},`+array("targets", many(n, "{}"))+`}]}`)
	}
	pictured := func(n int, side uint32) []byte {
		return document(array("images", many(n, `{"uri":"`+dataURI(claiming(side))+`"}`)), array("textures", numbered(n, `{"source":#}`)),
			array("materials", numbered(n, `{"normalTexture":{"index":#}}`)))
	}
	buffer := array("buffers", `{"byteLength":30,"uri":"`+dataURI(make([]byte, 30))+`"}`)
	long := `"name":"` + strings.Repeat("n", 20_000) + `"`
	for name, c := range map[string]struct {
		limit string
		data  []byte
	}{
		"nested JSON":      {"Depth", document(`"extras":` + strings.Repeat("[", 20_000))},
		"one implied mesh": {"Bytes", document(vertices(50e6), array("meshes", plainMesh))},
		"many meshes":      {"Bytes", document(vertices(1e6), array("meshes", many(1000, plainMesh)))},
		"many primitives":  {"Bytes", document(vertices(1e5), array("meshes", `{`+array("primitives", many(5000, plainPrimitive))+`}`))},
		"morphs":           {"Bytes", document(vertices(1e4), morphed(5000))},
		"a sparse mesh": {"Bytes", document(buffer, array("bufferViews", `{"buffer":0,"byteLength":30}`), array("meshes", plainMesh), array("accessors",
			`{"type":"VEC3","componentType":5126,"count":5e7,"sparse":{"count":1,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0}}}`))},
		"compression": {"Bytes", document(buffer, array("meshes", plainMesh), array("accessors", `{"bufferView":0,"type":"VEC3","componentType":5126,"count":3}`),
			array("bufferViews", `{"extensions":{"EXT_meshopt_compression":{"buffer":0,"byteLength":30,"count":4e6,"byteStride":256}}}`))},
		"instances": {"Bytes", document(array("accessors", implied("VEC3", 3), implied("VEC3", 1e7)), morphed(1), array("nodes", instanced))},
		"instances in many nodes": {"Nodes", document(array("accessors", implied("VEC3", 3), implied("VEC3", 1e5)), morphed(1),
			array("nodes", many(200, instanced)))},
		"the weights of instances": {"Bytes", document(array("accessors", implied("VEC3", 3), implied("VEC3", 1e5)), morphed(2000), array("nodes", instanced))},
		"scenes": {"Bytes", document(array("scenes", many(2000, `{"nodes":[2000]}`)),
			array("nodes", many(2000, "{}"), `{`+array("children", numbered(2000, "#"))+`}`))},
		"skins": {"Bytes", document(array("accessors", implied("MAT4", 1e5)), array("nodes", "{}"),
			array("skins", many(1000, `{"joints":[0],"inverseBindMatrices":0}`)))},
		"channels": {"Bytes", document(array("accessors", implied("SCALAR", 1e5), implied("VEC3", 1e5)), array("nodes", "{}"), array("animations",
			`{"samplers":[{"input":0,"output":1}],`+array("channels", many(500, `{"sampler":0,"target":{"node":0,"path":"scale"}}`))+`}`))},
		"a borrowed name": {"Bytes", document(vertices(3), array("materials", many(2000, "{}")),
			array("meshes", `{`+long+`,`+array("primitives", numbered(2000, `{"material":#}`))+`}`))},
		"a wide image": {"ImageSide", pictured(1, 20_000)},
		"many images":  {"Bytes", pictured(20, 8192)},
	} {
		t.Run(name, func(t *testing.T) { _ = format.Refused(t, c.data, c.limit) })
	}
}

func TestDottedNamesAreCharged(t *testing.T) {
	key := `{"` + strings.Repeat("k", 20) + `":`
	err := format.Stopped(t, document(array("nodes", `{"extras":`+strings.Repeat(key, 500)+"["+many(2000, "true")+"]"+strings.Repeat("}", 501))), nil)
	assert.ErrorContains(t, err, "expands too far")
}

func TestBuffersThatNameOneFileShareIt(t *testing.T) {
	format.Linear(t, 50, func(n int) ([]byte, loadtest.Files) {
		return document(array("buffers", many(n, `{"uri":"m.bin","byteLength":36}`)), array("bufferViews", numbered(n, `{"buffer":#,"byteLength":36}`)),
			array("accessors", numbered(n, `{"bufferView":#,"type":"VEC3","componentType":5126,"count":3}`)),
			array("meshes", numbered(n, `{"primitives":[{"attributes":{"POSITION":#}}]}`))), loadtest.Files{"m.bin": make([]byte, 1000*n)}
	})
}

func TestMissingImagesCostInProportion(t *testing.T) {
	format.Linear(t, 100, func(n int) ([]byte, loadtest.Files) {
		return document(array("images", numbered(n, `{"uri":"#.png"}`)), array("textures", numbered(n, `{"source":#}`)),
			array("materials", numbered(n, `{"normalTexture":{"index":#}}`))), nil
	})
}
