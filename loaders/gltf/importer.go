package gltf

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// An importer turns one document into drafts.
type importer struct {
	src   *loaders.Source
	root  value
	chunk []byte // the binary chunk of a GLB

	buffers, views  table[[]byte] // read when first needed
	accessors       table[*accessor]
	images          table[*asset.Dep] // likewise; the zero Dep if it cannot be had
	textures        table[struct{}]
	samplers        table[struct{}]
	variants        table[struct{}]
	materials       table[asset.Dep]
	meshes          table[mesh]
	cameras, lights table[asset.Dep]
	skins           table[skin]
	clips           table[clip]
	nodes           table[node]
	scenes          table[struct{}]

	parts   []*asset.Draft
	decoded int64           // bytes so far, in all assets
	warned  map[string]bool // see warnOnce
}

func newImporter(src *loaders.Source, root value, chunk []byte) *importer {
	im := &importer{src: src, root: root, chunk: chunk, warned: map[string]bool{}}
	im.checkExtensions()
	root.Get("nodes").Check(src.Limits.CheckNodes(int64(root.Get("nodes").Len())))
	im.buffers.open("buffer", root.Get("buffers"))
	im.views.open("buffer view", root.Get("bufferViews"))
	im.accessors.open("accessor", root.Get("accessors"))
	im.images.open("image", root.Get("images"))
	im.textures.open("texture", root.Get("textures"))
	im.samplers.open("sampler", root.Get("samplers"))
	im.variants.open("variant", extension(root, materialVariants).Get("variants"))
	im.materials.open("material", root.Get("materials"))
	im.meshes.open("mesh", root.Get("meshes"))
	im.cameras.open("camera", root.Get("cameras"))
	im.lights.open("light", extension(root, punctualLights).Get("lights"))
	im.skins.open("skin", root.Get("skins"))
	im.clips.open("animation", root.Get("animations"))
	im.nodes.open("node", root.Get("nodes"))
	im.scenes.open("scene", root.Get("scenes"))
	return im
}

// run returns the default scene, and then the parts. Names pass down from users
// to what they use, and then drafts are made from the bottom up.
func (im *importer) run() []*asset.Draft {
	im.readNodes()
	im.nameMaterials()
	im.nameImages()

	im.materials.makeAll(im.material)
	im.meshes.makeAll(im.mesh)
	im.cameras.makeAll(im.camera)
	im.lights.makeAll(im.light)
	im.skins.makeAll(im.skin)
	im.clips.makeAll(im.clip)
	main := im.makeScenes()
	return append([]*asset.Draft{main}, im.parts...)
}

// addPart makes d the part with the given label, with the extras of v.
func (im *importer) addPart(d *asset.Draft, label string, v value) asset.Dep {
	d.Props = append(d.Props, im.extras(v)...)
	im.parts = append(im.parts, d.As(im.src.Part(label)))
	return d.Dep()
}

// fileAllowance is how many times the limit for one asset a whole file may decode
// to. Without it a few bytes could ask for any number of the largest assets.
const fileAllowance = 8

// reserve fails at v unless the limits allow it count more things of the given size.
func (im *importer) reserve(v value, count, size int) (bytes int64) {
	bytes = int64(min(float64(count)*float64(size), 1<<62))
	v.Check(im.src.Limits.CheckBytes(bytes))
	im.decoded += bytes
	if err := im.src.Limits.CheckBytes(im.decoded / fileAllowance); err != nil {
		v.Failf("the file decodes to over %d times the limit for one asset, so split it: %w", fileAllowance, err)
	}
	return bytes
}

// warnOnce gives a warning at v, unless it has been given at another place.
func (im *importer) warnOnce(v value, format string, args ...any) {
	const most = 100
	if message := fmt.Sprintf(format, args...); !im.warned[message] && len(im.warned) < most {
		im.warned[message] = true
		im.src.Warnf("%s: %s", v.Path(), message)
	}
}
