package gltf_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/gltf"
	"github.com/quarry/quarry/simd"
)

type (
	object = map[string]any
	list   = []any
)

// A model is a glTF file that a test is making.
type model struct {
	doc object
	bin []byte
}

func newModel() *model { return &model{doc: object{"asset": object{"version": "2.0"}}} }

var corners = []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}

// triangle returns a model whose node Tri has a mesh of one triangle.
func triangle() *model {
	m := newModel()
	m.add("meshes", object{"primitives": list{object{"attributes": object{"POSITION": m.accessor("VEC3", corners)}}}})
	m.add("nodes", object{"name": "Tri", "mesh": 0})
	return m
}

// add appends an item to a top-level array, and returns its position.
func (m *model) add(array string, item object) int {
	items, _ := m.doc[array].(list)
	m.doc[array] = append(items, item)
	return len(items)
}

// at returns the object that a path of keys and positions leads to.
func (m *model) at(path ...any) object {
	var here any = m.doc
	for _, step := range path {
		if key, ok := step.(string); ok {
			here = here.(object)[key]
		} else {
			here = here.(list)[step.(int)]
		}
	}
	return here.(object)
}

func (m *model) primitive() object  { return m.at("meshes", 0, "primitives", 0) }
func (m *model) attributes() object { return m.primitive()["attributes"].(object) }

func (m *model) view(numbers any) int {
	start := len(m.bin)
	m.bin = must(binary.Append(m.bin, binary.LittleEndian, numbers))
	view := object{"buffer": 0, "byteOffset": start, "byteLength": len(m.bin) - start}
	m.bin = append(m.bin, make([]byte, -len(m.bin)&3)...)
	return m.add("bufferViews", view)
}

func (m *model) accessor(shape string, numbers any, more ...object) int {
	var component, size int
	switch numbers.(type) {
	case []int8:
		component, size = 5120, 1
	case []uint8:
		component, size = 5121, 1
	case []int16:
		component, size = 5122, 2
	case []uint16:
		component, size = 5123, 2
	case []uint32:
		component, size = 5125, 4
	case []float32:
		component, size = 5126, 4
	}
	width := map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[shape]
	a := object{"bufferView": m.view(numbers), "type": shape, "componentType": component, "count": binary.Size(numbers) / size / width}
	for _, members := range more {
		maps.Copy(a, members)
	}
	return m.add("accessors", a)
}

var normalized = object{"normalized": true}

// text returns the JSON, with the buffer at the given URI.
func (m *model) text(uri string) []byte {
	doc := maps.Clone(m.doc)
	if doc["buffers"] == nil && len(m.bin) > 0 {
		buffer := object{"byteLength": len(m.bin)}
		if uri != "" {
			buffer["uri"] = uri
		}
		doc["buffers"] = list{buffer}
	}
	return must(json.MarshalIndent(doc, "", " "))
}

func (m *model) gltf() []byte { return m.text(dataURI(m.bin)) }

func (m *model) glb() []byte {
	text := m.text("")
	text = append(text, "   "[:-len(text)&3]...)
	return glbOf("JSON"+string(text), "BIN\x00"+string(m.bin))
}

// glbOf joins chunks, each of which starts with its type.
func glbOf(chunks ...string) []byte {
	file := []byte("glTF\x02\x00\x00\x00size")
	for _, chunk := range chunks {
		file = append(binary.LittleEndian.AppendUint32(file, uint32(len(chunk)-4)), chunk...)
	}
	binary.LittleEndian.PutUint32(file[8:], uint32(len(file)))
	return file
}

func dataURI(data []byte) string {
	return "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(data)
}

// pixel returns a PNG of one pixel.
func pixel(c color.NRGBA) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	picture.SetNRGBA(0, 0, c)
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// everything returns a small model that uses most of the format.
func everything() *model {
	m := triangle()
	maps.Copy(m.attributes(), object{
		"TEXCOORD_0": m.accessor("VEC2", []uint16{0, 0, 65535, 0, 0, 65535}, normalized),
		"JOINTS_0":   m.accessor("VEC4", make([]uint8, 12)),
		"WEIGHTS_0":  m.accessor("VEC4", []uint8{255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0}, normalized),
	})
	lift := m.add("accessors", object{"type": "VEC3", "componentType": 5126, "count": 3, "sparse": object{
		"count": 1, "indices": object{"bufferView": m.view([]uint8{2}), "componentType": 5121},
		"values": object{"bufferView": m.view([]float32{0, 1, 0})},
	}})
	maps.Copy(m.primitive(), object{
		"material": 0, "indices": m.accessor("SCALAR", []uint16{0, 1, 2}), "targets": list{object{"POSITION": lift}},
	})
	m.add("images", object{"bufferView": m.view(pixel(color.NRGBA{1, 2, 3, 4}))})
	m.add("textures", object{"source": 0, "sampler": m.add("samplers", object{"wrapS": 33071})})
	m.add("materials", object{"name": "Café", "pbrMetallicRoughness": object{"baseColorTexture": object{"index": 0}}})
	m.add("cameras", object{"type": "perspective", "perspective": object{"yfov": 1, "znear": 0.1}})
	m.doc["extensions"] = object{"KHR_lights_punctual": object{"lights": list{object{"type": "spot"}}}}
	m.add("nodes", object{
		"name": "Bone", "camera": 0, "matrix": list{1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1},
		"extensions": object{"KHR_lights_punctual": object{"light": 0}}, "extras": object{"size": list{1, 2}},
	})
	m.add("nodes", object{"mesh": 0, "extensions": object{"EXT_mesh_gpu_instancing": object{"attributes": object{"TRANSLATION": 0}}}})
	maps.Copy(m.at("nodes", 0), object{"children": list{1}, "skin": m.add("skins", object{"joints": list{1}})})
	times := m.accessor("SCALAR", []float32{0, 1})
	m.add("animations", object{
		"samplers": list{object{"input": times, "output": times}},
		"channels": list{object{"sampler": 0, "target": object{"node": 0, "path": "weights"}}},
	})
	m.add("scenes", object{"nodes": list{0, 2}})
	return m
}

// file is what tests call the model, whether it is text or binary.
const file = "m.gltf"

type loaded struct {
	loadtest.Loaded
	t testing.TB
}

func loadFiles(t testing.TB, files loadtest.Files) loaded {
	t.Helper()
	return loaded{loadtest.Load(t, files.Project(gltf.Loader), file), t}
}

func (m *model) load(t testing.TB) loaded {
	t.Helper()
	return loadFiles(t, loadtest.Files{file: m.glb()})
}

func loadFolder(t testing.TB, folder, name string) loaded {
	t.Helper()
	return loaded{loadtest.Load(t, &loaders.Project{FS: os.DirFS(folder), Loaders: loaders.Set{gltf.Loader}}, name), t}
}

// refusal returns the error of loading data, or nil.
func refusal(data []byte, limits asset.Limits) error {
	p := loadtest.Files{file: data}.Project(gltf.Loader)
	p.Limits = limits
	_, _, err := p.Load(file)
	return err
}

func (l loaded) dep(label string) asset.Dep { return l.Drafts[0].Dep().Part(label) }

func (l loaded) part(label string) *asset.Draft {
	l.t.Helper()
	return l.Named(l.t, l.dep(label).Name)
}

func (l loaded) scene() *asset.SceneData { return must(asset.ReadScene(l.Drafts[0])) }

// mesh returns the mesh that [triangle] makes.
func (l loaded) mesh() (*asset.MeshData, *asset.Geometry) {
	l.t.Helper()
	m := must(asset.ReadMesh(l.part("mesh/Tri")))
	return m, &m.Levels[0]
}

// material returns a record without its span, and the bindings that the span addresses.
func (l loaded) material(name string) (asset.Material, []asset.TextureBinding) {
	l.t.Helper()
	d := l.part("material/" + name)
	m := *asset.MaterialType.Record(d)
	bindings := m.Textures.In(d.Tables)
	m.Textures = asset.Span[asset.TextureBinding]{}
	return m, bindings
}

func (l loaded) warned(wants ...string) {
	l.t.Helper()
	require.Len(l.t, l.Warnings, len(wants))
	for i, want := range wants {
		require.ErrorContains(l.t, l.Warnings[i], want)
	}
}

func worlds(s *asset.SceneData) []simd.Affine {
	all := []simd.Affine{simd.Identity().Affine()}
	for _, n := range s.Nodes[1:] {
		all = append(all, all[n.Parent].Mul(n.Local.Affine()))
	}
	return all
}
