package gltf

import (
	"math"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders/gltf/internal/jsontree"
	"github.com/quarry/quarry/simd"
)

// A mesh is what nodes and clips need to know of one.
type mesh struct {
	dep     asset.Dep // zero if it has no geometry
	morphs  int
	joints  int // how many its skin must have
	skinned bool
}

// nameMaterials gives unnamed materials the names of their meshes.
func (im *importer) nameMaterials() {
	for i, v := range im.meshes.items {
		for _, primitive := range v.Get("primitives").Items() {
			im.materials.use(primitive.Get("material"), im.meshes.names[i])
		}
	}
}

// mesh joins the primitives of a mesh, each as a submesh.
func (im *importer) mesh(v value, label string) mesh {
	var (
		vertices   vertexPlan
		primitives []value
		blocks     []block
	)
	for _, primitive := range v.Get("primitives").Items() {
		im.checkDraco(primitive)
		if !primitive.Get("attributes").Get("POSITION").Exists() {
			im.warnOnce(primitive, "a primitive without positions is left out")
			continue
		}
		primitives, blocks = append(primitives, primitive), append(blocks, im.planVertices(&vertices, primitive))
	}
	if vertices.count == 0 {
		im.warnOnce(v, "a mesh without vertices is left out")
		return mesh{}
	}
	bytes := im.reserve(v, vertices.count, vertices.size())
	if int64(vertices.count) > math.MaxUint32 {
		v.Failf("%d vertices are more than 32-bit indices can address", vertices.count)
	}

	var data asset.MeshData
	var geometry asset.Geometry
	for i, primitive := range primitives {
		topology, list := im.indices(primitive, blocks[i])
		bytes += 4 * int64(len(list))
		v.Check(im.src.Limits.CheckBytes(bytes))
		data.Submeshes, geometry.Indices = append(data.Submeshes, im.submesh(primitive, topology)), append(geometry.Indices, list)
	}
	geometry.Streams = im.readVertices(&vertices)
	joints := mendWeights(v, &geometry)
	im.reserve(v, joints, raw.Size[simd.Box]())
	data.Levels, data.Morphs = []asset.Geometry{geometry}, im.morphs(v, vertices.morphs)
	d, err := data.Draft()
	v.Check(err)
	return mesh{im.addPart(d, label, v), vertices.morphs, joints, geometry.Stream(asset.Joints, 0) != nil}
}

// checkDraco refuses a compressed primitive, unless its accessors hold the same data uncompressed.
func (im *importer) checkDraco(primitive value) {
	packed := extension(primitive, draco)
	if !packed.Exists() {
		return
	}
	needed := []value{primitive.Get("indices")}
	for name := range packed.Get("attributes").Members() {
		needed = append(needed, primitive.Get("attributes").Get(name))
	}
	for _, ref := range append(needed, primitive.Get("attributes").Get("POSITION")) {
		if ref.Exists() && !im.accessors.item(ref).Get("bufferView").Exists() {
			refuse(primitive, draco)
		}
	}
}

func (im *importer) submesh(primitive value, topology asset.Topology) asset.SubmeshData {
	s := asset.SubmeshData{Topology: topology}
	if ref := primitive.Get("material"); ref.Exists() {
		i := im.materials.index(ref)
		s.Slot, s.Material = shortName(im.materials.label(i)), im.materials.made[i]
	}
	for _, mapping := range extension(primitive, materialVariants).Get("mappings").Items() {
		material := im.materials.made[im.materials.index(mapping.Get("material"))]
		for _, ref := range mapping.Get("variants").Items() {
			name := shortName(im.variants.label(im.variants.index(ref)))
			s.Variants = append(s.Variants, asset.VariantData{Name: name, Material: material})
		}
	}
	return s
}

// targetNames is the member of a mesh's extras in which exporters name its morphs.
const targetNames = "targetNames"

func (im *importer) morphs(v value, count int) []asset.MorphData {
	var names []value
	if extras := v.Get("extras"); extras.Kind() == jsontree.Object && extras.Get(targetNames).Kind() == jsontree.Array {
		names = extras.Get(targetNames).List()
	}
	morphs := make([]asset.MorphData, count)
	for i := range morphs {
		if morphs[i].Name = strconv.Itoa(i); i < len(names) && names[i].Kind() == jsontree.String {
			morphs[i].Name = names[i].Text()
		}
	}
	for i, weight := range im.morphWeights(v.Get("weights"), count) {
		morphs[i].Weight = weight
	}
	return morphs
}

// morphWeights returns a weight for each of count morphs, or nil if v gives none.
func (im *importer) morphWeights(v value, count int) []float32 {
	given := v.Len()
	if given == 0 {
		return nil
	}
	if given != count {
		im.warnOnce(v, "the weights do not match the morph targets in number: extra ones are dropped, and missing ones are 0")
	}
	im.reserve(v, count, 4)
	weights := make([]float32, max(given, count))
	v.Fill(weights[:given])
	return weights[:count]
}
