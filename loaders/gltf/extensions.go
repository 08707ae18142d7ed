package gltf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders/gltf/internal/jsontree"
)

// The extensions that are read outside materials.
const (
	draco            = "KHR_draco_mesh_compression"
	gpuInstancing    = "EXT_mesh_gpu_instancing"
	materialVariants = "KHR_materials_variants"
	meshoptEXT       = "EXT_meshopt_compression"
	meshoptKHR       = "KHR_meshopt_compression"
	nodeVisibility   = "KHR_node_visibility"
	punctualLights   = "KHR_lights_punctual"
	quantization     = "KHR_mesh_quantization"
	textureTransform = "KHR_texture_transform"
	webpTexture      = "EXT_texture_webp"
)

// supported includes Draco, which is refused only where a primitive has no fallback.
var supported = []string{
	draco, gpuInstancing, materialVariants, meshoptEXT, meshoptKHR, nodeVisibility, punctualLights,
	quantization, textureTransform, webpTexture,
	anisotropy, clearcoat, diffuseTransmission, dispersion, emissiveStrength, ior, iridescence,
	sheen, specular, specularGlossiness, transmission, unlit, volume,
}

const exportAsVersion2 = "export the model as glTF 2.0"

var remedies = map[string]string{
	draco:                "export the model with compression off, or decompress it with `gltf-transform copy IN OUT`",
	"KHR_texture_basisu": "export the model with PNG, JPEG or WebP textures",
	"EXT_texture_avif":   "export the model with PNG, JPEG or WebP textures",
}

// extension returns what the named extension adds to v.
func extension(v value, name string) value { return v.Get("extensions").Get(name) }

func refuse(v value, name string) {
	v.Failf("the extension %s is not supported: %s", names.Printable(name), cmp.Or(remedies[name], "export the model without it"))
}

func (im *importer) checkExtensions() {
	for _, name := range im.root.Get("extensionsRequired").Items() {
		if !slices.Contains(supported, name.Text()) {
			refuse(name, name.Text())
		}
	}
	for _, name := range im.root.Get("extensionsUsed").Items() {
		if !slices.Contains(supported, name.Text()) {
			im.warnOnce(name, "the extension %s is ignored", names.Printable(name.Text()))
		}
	}
}

func checkVersion(root value) {
	if root.Kind() != jsontree.Object || !root.Get("asset").Exists() {
		root.Failf(`this JSON is not glTF: it has no "asset" object`)
	}
	version, least := root.Get("asset").Get("version"), root.Get("asset").Get("minVersion")
	if major, _, _ := strings.Cut(versionText(version), "."); major != "2" {
		version.Failf("glTF %.20q is not supported: %s", versionText(version), exportAsVersion2)
	}
	if !least.Exists() {
		return
	}
	if major, minor, _ := strings.Cut(versionText(least), "."); major != "2" || strings.Trim(minor, ".0") != "" {
		least.Failf("glTF %.20q is not supported: %s", versionText(least), exportAsVersion2)
	}
}

func versionText(v value) string {
	if v.Kind() == jsontree.Number {
		return string(v.Literal())
	}
	return v.Text()
}
