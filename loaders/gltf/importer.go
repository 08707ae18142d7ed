package gltf

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// An importer turns one document into drafts.
type importer struct {
	src   *loaders.Source
	root  value
	chunk []byte // the binary chunk of a GLB

	buffers         table[[]byte] // this and the next three are filled as they are needed
	views           table[*view]
	accessors       table[*accessor]
	images          table[picture]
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
	plans           []scenePlan

	allowance *allowance.Allowance
	files     map[asset.Dep][]byte // those that buffers name
	parts     []*asset.Draft
	warned    map[string]bool // see warnOnce
}

func newImporter(src *loaders.Source, root value, chunk []byte) *importer {
	im := &importer{src: src, root: root, chunk: chunk, files: map[asset.Dep][]byte{}, warned: map[string]bool{}}
	im.allowance = allowance.New(src.Limits, len(src.Data))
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

// run returns the default scene, and then the parts. Names pass down from users to
// what they use. Planning then charges every size that the document declares, so that
// a file beyond the limits is refused before anything large is allocated. Last, drafts
// are made from the bottom up.
func (im *importer) run() []*asset.Draft {
	im.readNodes()
	im.nameMaterials()
	im.nameImages()

	im.planMeshes()
	im.planSkins()
	im.planClips()
	im.planScenes()
	im.planImages()

	im.materials.makeAll(im.material)
	im.makeMeshes()
	im.cameras.makeAll(im.camera)
	im.lights.makeAll(im.light)
	im.makeSkins()
	im.makeClips()
	main := im.makeScenes()
	return append([]*asset.Draft{main}, im.parts...)
}

// addPart makes d the part with the given label, with the extras of v.
func (im *importer) addPart(d *asset.Draft, label string, v value) asset.Dep {
	d.Props = append(d.Props, im.extras(v)...)
	im.parts = append(im.parts, d.As(im.src.Part(label)))
	return d.Dep()
}

// reserve adds more bytes to the size of one asset, and fails at v unless the limits allow them.
func (im *importer) reserve(v value, size *int64, more int64) {
	*size += more
	v.Check(im.src.Limits.CheckBytes(*size))
	v.Check(im.allowance.Data(more))
}

// charge fails at v unless the file's allowance covers some work.
func (im *importer) charge(v value, bytes int) { v.Check(im.allowance.Work(int64(bytes))) }

// warnOnce gives a warning at v, unless it has been given at another place.
func (im *importer) warnOnce(v value, format string, args ...any) {
	const most = 100
	if len(im.warned) > most {
		return
	}
	warning := fmt.Errorf(format, args...)
	if im.warned[warning.Error()] {
		return
	}
	if im.warned[warning.Error()] = true; len(im.warned) > most {
		im.src.Warnf("only the first %d warnings are given", most)
	} else {
		im.src.Warnf("%s: %w", v.Path(), warning)
	}
}
