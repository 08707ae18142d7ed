//go:build cgo

package capi

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/simd"
)

// twins are the Go types whose memory C reads or writes as a struct of its own. Go uses the other
// structs of the header through cgo, which has their layout from the C compiler.
var twins = map[string]any{
	"vec3": simd.Vec3{}, "box": simd.Box{}, "mat4": simd.Mat4{}, "affine": simd.Affine{}, "transform": simd.Transform{},
	"attribute": asset.Attribute{}, "submesh": asset.Submesh{}, "index_range": asset.IndexRange{}, "mesh_level": asset.MeshLevel{},
	"morph": asset.Morph{}, "material_variant": asset.MaterialVariant{}, "texture_binding": asset.TextureBinding{},
	"mesh": asset.Mesh{}, "texture": asset.Texture{}, "material": asset.Material{}, "camera": asset.Camera{}, "light": asset.Light{},
	"audio": asset.Audio{}, "video": asset.Video{}, "script": asset.Script{}, "shader": asset.Shader{}, "font": asset.Font{},
	"collider": asset.Collider{}, "physics_material": asset.PhysicsMaterial{}, "data": asset.Data{},
}

// prefixes are the records of which C sees only the start.
var prefixes = map[string]any{"mesh_instance": asset.MeshInstance{}, "animation": asset.Animation{}}

type field struct {
	name, kind string
	offset     int
}

// A layout is what layout.c asserts of the header.
type layout struct {
	sizes    map[string]int
	fields   map[string][]field
	typedefs map[string]string
}

func readLayout(t *testing.T) layout {
	l, source := layout{map[string]int{}, map[string][]field{}, map[string]string{}}, read(t, "layout.c")
	number := func(s string) int {
		n, err := strconv.Atoi(s)
		require.NoError(t, err)
		return n
	}
	for _, m := range regexp.MustCompile(`(?m)^SIZE\((\w+), (\d+)\);`).FindAllStringSubmatch(source, -1) {
		l.sizes[m[1]] = number(m[2])
	}
	for _, m := range regexp.MustCompile(`(?m)^FIELD\((\w+), (\d+), (\w+), (.*)\);`).FindAllStringSubmatch(source, -1) {
		l.fields[m[1]] = append(l.fields[m[1]], field{m[3], m[4], number(m[2])})
	}
	for _, m := range regexp.MustCompile(`typedef (\w+_t) (\w+);`).FindAllStringSubmatch(read(t, "quarry.h"), -1) {
		l.typedefs[m[2]] = m[1]
	}
	return l
}

// spelling takes a field's path in either language to one form. C cannot have near and far,
// which are macros on Windows, and it wraps matrices in structs.
var spelling = strings.NewReplacer("_plane", "", "_", "", ".Base.", ".")

// flatC lists the numbers and arrays in a C type, at any depth.
func (l layout) flatC(kind, path string, offset int) (flat []field) {
	for _, f := range l.fields[kind] {
		flat = append(flat, l.flatC(f.kind, strings.TrimSuffix(path+"."+f.name, ".m"), offset+f.offset)...)
	}
	if flat != nil {
		return flat
	}
	if base, ok := l.typedefs[kind]; ok {
		kind = base
	}
	return []field{{spelling.Replace(path), kind, offset}}
}

// flatGo is flatC for a Go type's exported fields.
func flatGo(t reflect.Type, path string, offset int) (flat []field) {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.IsExported() {
				flat = append(flat, flatGo(f.Type, path+"."+f.Name, offset+int(f.Offset))...)
			}
		}
		return flat
	}
	var lengths string
	for ; t.Kind() == reflect.Array; t = t.Elem() {
		lengths += fmt.Sprintf("[%d]", t.Len())
	}
	kind := strings.Replace(t.Kind().String()+"_t", "float32_t", "float", 1)
	return []field{{strings.ToLower(spelling.Replace(path)), kind + lengths, offset}}
}

func TestGoStructsAreLaidOutAsTheHeaders(t *testing.T) {
	l := readLayout(t)
	for name, twin := range twins {
		assert.Equal(t, l.flatC("quarry_"+name, "", 0), flatGo(reflect.TypeOf(twin), "", 0), name)
		assert.EqualValues(t, l.sizes["quarry_"+name], reflect.TypeOf(twin).Size(), name)
	}
	for name, whole := range prefixes {
		start := l.flatC("quarry_"+name, "", 0)
		assert.Equal(t, start, flatGo(reflect.TypeOf(whole), "", 0)[:len(start)], name)
	}
}

var comments = regexp.MustCompile(`(?s)/\*.*?\*/`)

func TestEveryFieldOfTheHeaderIsAsserted(t *testing.T) {
	l, header := readLayout(t), comments.ReplaceAllString(read(t, "quarry.h"), "")
	structs := regexp.MustCompile(`(?s)struct (\w+) \{(.*?)\}`).FindAllStringSubmatch(header, -1)
	assert.Len(t, structs, len(l.sizes))
	for _, s := range structs {
		body := regexp.MustCompile(`\)\(.*\)`).ReplaceAllString(s[2], "") // without the parameters of callbacks
		assert.Len(t, l.fields[s[1]], strings.Count(body, ";")+strings.Count(body, ","), s[1])
		if len(l.fields[s[1]]) > 0 && l.fields[s[1]][0].name == "self" {
			name := strings.TrimPrefix(s[1], "quarry_")
			assert.True(t, twins[name] != nil || prefixes[name] != nil, "%s is a record without a twin", s[1])
		}
	}
}

// constants are those that cross without being translated, by their names in the header.
var constants = map[string]map[string]any{
	"EVENT": {
		"LOADED": db.AssetLoaded, "RELOADED": db.AssetReloaded, "FAILED": db.AssetFailed, "EVICTED": db.AssetEvicted,
		"OVER_BUDGET": db.OverBudget, "DETAIL_LOWERED": db.DetailLowered, "DETAIL_RESTORED": db.DetailRestored,
		"OVER_GPU_BUDGET": db.OverGPUBudget, "DEVICE_LOST": db.DeviceLost,
	},
	"STATE": {
		"NOT_LOADED": db.NotLoaded + 1, "LOADING": db.Loading + 1, "READY": db.Ready + 1, "FAILED": db.Failed + 1,
		"EVICTED": db.Evicted + 1,
	},
	"PRIORITY": {"LOW": jobs.Low, "NORMAL": jobs.Normal, "HIGH": jobs.High, "CRITICAL": jobs.Critical},
	"FORMAT": {
		"R8": asset.R8, "RG8": asset.RG8, "RGBA8": asset.RGBA8, "RGBA16": asset.RGBA16, "RGBA16F": asset.RGBA16F,
		"RGBA32F": asset.RGBA32F, "BC1": asset.BC1, "BC2": asset.BC2, "BC3": asset.BC3, "BC4": asset.BC4,
		"BC4_SIGNED": asset.BC4Signed, "BC5": asset.BC5, "BC5_SIGNED": asset.BC5Signed, "BC6H": asset.BC6H,
		"BC6H_SIGNED": asset.BC6HSigned, "BC7": asset.BC7,
	},
	"USAGE":    {"VERTICES": gpu.VertexBuffer, "INDICES": gpu.IndexBuffer, "STORAGE": gpu.StorageBuffer},
	"SHOWING":  {"ASSET": db.ShowingAsset, "LOADING": db.ShowingLoading, "FAILURE": db.ShowingFailure, "NOTHING": db.ShowingNothing},
	"TOPOLOGY": {"TRIANGLES": asset.Triangles, "LINES": asset.Lines, "POINTS": asset.Points},
	"SEMANTIC": {
		"POSITION": asset.Position, "NORMAL": asset.Normal, "TANGENT": asset.Tangent, "UV": asset.UV, "COLOR": asset.Color,
		"JOINTS": asset.Joints, "WEIGHTS": asset.Weights,
	},
	"COMPONENT": {
		"FLOAT32": asset.Float32, "FLOAT16": asset.Float16, "UNORM16": asset.Unorm16, "SNORM16": asset.Snorm16,
		"UINT16": asset.Uint16, "UNORM8": asset.Unorm8, "SNORM8": asset.Snorm8, "UINT8": asset.Uint8,
	},
	"TEXTURE": {"SRGB": asset.SRGB, "NORMAL_MAP": asset.NormalMap, "CUBE_MAP": asset.CubeMap},
	"SLOT": {
		"BASE_COLOR": asset.BaseColorMap, "METALLIC_ROUGHNESS": asset.MetallicRoughnessMap, "NORMALS": asset.NormalsMap,
		"OCCLUSION": asset.OcclusionMap, "EMISSIVE": asset.EmissiveMap, "SPECULAR": asset.SpecularMap,
		"SPECULAR_COLOR": asset.SpecularColorMap, "CLEARCOAT": asset.ClearcoatMap,
		"CLEARCOAT_ROUGHNESS": asset.ClearcoatRoughnessMap, "CLEARCOAT_NORMALS": asset.ClearcoatNormalsMap,
		"SHEEN_COLOR": asset.SheenColorMap, "SHEEN_ROUGHNESS": asset.SheenRoughnessMap, "TRANSMISSION": asset.TransmissionMap,
		"DIFFUSE_TRANSMISSION": asset.DiffuseTransmissionMap, "DIFFUSE_TRANSMISSION_COLOR": asset.DiffuseTransmissionColorMap,
		"THICKNESS": asset.ThicknessMap, "IRIDESCENCE": asset.IridescenceMap,
		"IRIDESCENCE_THICKNESS": asset.IridescenceThicknessMap, "ANISOTROPY": asset.AnisotropyMap,
		"SPECULAR_GLOSSINESS": asset.SpecularGlossinessMap, "ROUGHNESS": asset.RoughnessMap, "METALLIC": asset.MetallicMap,
		"OPACITY": asset.OpacityMap, "HEIGHT": asset.HeightMap,
	},
	"WRAP": {"REPEAT": asset.Repeat, "CLAMP": asset.Clamp, "MIRROR": asset.Mirror},
	"FILTER": {
		"MAGNIFY_NEAREST": asset.MagnifyNearest, "MINIFY_NEAREST": asset.MinifyNearest, "MIP_NEAREST": asset.MipNearest,
		"NO_MIPS": asset.NoMips,
	},
	"ALPHA":      {"OPAQUE": asset.Opaque, "MASK": asset.Mask, "BLEND": asset.Blend},
	"MATERIAL":   {"DOUBLE_SIDED": asset.DoubleSided, "UNLIT": asset.Unlit},
	"PROJECTION": {"PERSPECTIVE": asset.Perspective, "ORTHOGRAPHIC": asset.Orthographic},
	"LIGHT":      {"POINT": asset.PointLight, "SPOT": asset.SpotLight, "DIRECTIONAL": asset.DirectionalLight},
	"ENCODING": {
		"PCM8": asset.PCM8, "PCM16": asset.PCM16, "PCM24": asset.PCM24, "PCM32": asset.PCM32, "PCM_FLOAT": asset.PCMFloat,
		"OGG_VORBIS": asset.OggVorbis, "OGG_OPUS": asset.OggOpus,
	},
	"LANGUAGE": {"GLSL": asset.GLSL, "HLSL": asset.HLSL, "SPIRV": asset.SPIRV, "DIRECTX_BYTECODE": asset.DirectXBytecode},
	"STAGE": {
		"NONE": asset.NoStage, "VERTEX": asset.VertexStage, "TESS_CONTROL": asset.TessControlStage,
		"TESS_EVALUATION": asset.TessEvaluationStage, "GEOMETRY": asset.GeometryStage, "FRAGMENT": asset.FragmentStage,
		"COMPUTE": asset.ComputeStage,
	},
	"SHAPE": {
		"BOX": asset.BoxCollider, "SPHERE": asset.SphereCollider, "CAPSULE": asset.CapsuleCollider, "HULL": asset.HullCollider,
		"MESH": asset.MeshCollider,
	},
}

func TestConstantsHaveTheHeadersValues(t *testing.T) {
	stated, inGo := map[string]string{}, map[string]string{}
	for _, m := range regexp.MustCompile(`QUARRY_([A-Z]+)_(\w+) = (-?\d+)`).FindAllStringSubmatch(read(t, "quarry.h"), -1) {
		if constants[m[1]] != nil {
			stated[m[1]+"_"+m[2]] = m[3]
		}
	}
	for group, values := range constants {
		for name, value := range values {
			inGo[group+"_"+name] = fmt.Sprintf("%d", value)
		}
	}
	assert.Equal(t, stated, inGo)
	assert.Len(t, constants["SLOT"], int(asset.TextureSlots))
}

func TestEveryBuiltInTypeHasItsNumber(t *testing.T) {
	registry := asset.NewRegistry()
	stated := regexp.MustCompile(`QUARRY_TYPE_(\w+) = (\d+)`).FindAllStringSubmatch(read(t, "quarry.h"), -1)
	require.Len(t, stated, len(registry.Types()))
	for _, m := range stated {
		number, _ := strconv.Atoi(m[2])
		assert.Equal(t, spelling.Replace(m[1]), strings.ToUpper(registry.Info(typeIDs[number]).Name))
	}
}
