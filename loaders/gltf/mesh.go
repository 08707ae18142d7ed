package gltf

import (
	"math"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders/gltf/internal/jsontree"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// A mesh is the plan of one, and then what nodes need to know of it. One without vertices is left out.
type mesh struct {
	morphs int
	plan   *meshPlan // nil once it is made, or if it is left out

	dep     asset.Dep
	joints  int // how many its skin must have
	skinned bool
}

type meshPlan struct {
	vertexPlan
	primitives []primitive
	size       int64
}

// A primitive becomes a submesh.
type primitive struct {
	value
	mode         int
	first, count int       // its vertices among the mesh's
	indices      *accessor // nil if it takes them in order
}

// nameMaterials gives unnamed materials the names of their meshes.
func (im *importer) nameMaterials() {
	for i, v := range im.meshes.items {
		for _, primitive := range v.Get("primitives").Items() {
			im.materials.use(primitive.Get("material"), im.meshes.names[i])
		}
	}
	for i, name := range im.materials.names {
		im.charge(im.materials.items[i], nameCost*len(name))
	}
}

func (im *importer) planMeshes() {
	for i, v := range im.meshes.items {
		if plan := im.planMesh(v); plan.count > 0 {
			im.meshes.made[i] = mesh{morphs: plan.morphs, plan: plan}
		} else {
			im.warnOnce(v, "a mesh without vertices is left out")
		}
	}
}

func (im *importer) planMesh(v value) *meshPlan {
	plan := &meshPlan{}
	var reserved int64 // for the vertices
	for _, item := range v.Get("primitives").Items() {
		im.checkDraco(item)
		if !item.Get("attributes").Get("POSITION").Exists() {
			im.warnOnce(item, "a primitive without positions is left out")
			continue
		}
		p := im.planIndices(item, im.planVertices(&plan.vertexPlan, item))
		vertices := allowance.Size(plan.count, plan.vertexSize())
		im.reserve(v, &plan.size, vertices-reserved+p.size())
		if int64(plan.count) > math.MaxUint32 {
			v.Failf("%d vertices are more than 32-bit indices can address", plan.count)
		}
		plan.primitives, reserved = append(plan.primitives, p), vertices
	}
	plan.known = nil
	return plan
}

func (im *importer) makeMeshes() {
	for i, v := range im.meshes.items {
		if plan := im.meshes.made[i].plan; plan != nil {
			im.meshes.made[i] = im.makeMesh(v, plan, im.meshes.label(i))
		}
	}
}

// makeMesh joins the primitives of a mesh, each as a submesh.
func (im *importer) makeMesh(v value, plan *meshPlan, label string) mesh {
	data := asset.MeshData{Submeshes: make([]asset.SubmeshData, len(plan.primitives))}
	geometry := asset.Geometry{Indices: make([][]uint32, len(plan.primitives))}
	for i, p := range plan.primitives {
		data.Submeshes[i], geometry.Indices[i] = im.submesh(p, &plan.size), im.indices(p)
	}
	geometry.Streams = im.readVertices(&plan.vertexPlan)
	joints := mendWeights(v, &geometry)
	im.reserve(v, &plan.size, allowance.Size(joints, raw.Size[simd.Box]()))
	data.Levels, data.Morphs = []asset.Geometry{geometry}, im.morphs(v, plan.morphs)
	d, err := data.Draft()
	v.Check(err)
	return mesh{morphs: plan.morphs, dep: im.addPart(d, label, v), joints: joints, skinned: geometry.Stream(asset.Joints, 0) != nil}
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

// submesh adds the names that it stores to the size of its mesh.
func (im *importer) submesh(p primitive, size *int64) asset.SubmeshData {
	s := asset.SubmeshData{Topology: topologies[p.mode]}
	if ref := p.Get("material"); ref.Exists() {
		i := im.materials.index(ref)
		s.Slot, s.Material = withoutKind(im.materials.label(i)), im.materials.made[i]
		im.reserve(ref, size, int64(len(s.Slot)))
	}
	for _, mapping := range extension(p.value, materialVariants).Get("mappings").Items() {
		material := im.materials.made[im.materials.index(mapping.Get("material"))]
		for _, ref := range mapping.Get("variants").Items() {
			name := withoutKind(im.variants.label(im.variants.index(ref)))
			im.reserve(ref, size, int64(len(name)))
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
	weights := make([]float32, max(given, count))
	v.Fill(weights[:given])
	return weights[:count]
}
