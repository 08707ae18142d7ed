package gltf

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// countInstances returns how many GPU instances the node v has.
func (im *importer) countInstances(v value) int {
	attributes, count := extension(v, gpuInstancing).Get("attributes"), none
	for name, ref := range attributes.Members() {
		n := im.accessors.item(ref).Get("count").Int()
		if count != none && n != count {
			ref.Failf("has %d instances, and the attribute before it has %d", n, count)
		}
		if count = n; name != "TRANSLATION" && name != "ROTATION" && name != "SCALE" {
			im.warnOnce(ref, "the attribute %s is left out", names.Printable(name))
		}
	}
	if count == none {
		attributes.Failf("should have at least one attribute")
	}
	attributes.Check(im.src.Limits.CheckNodes(int64(count)))
	return count
}

// instances adds an unnamed child of parent for each of the count GPU instances of the node v, with the mesh under it.
func (b *sceneBuilder) instances(v value, count int, parent uint32, mesh []asset.Attachment) {
	attributes := extension(v, gpuInstancing).Get("attributes")
	column := func(name string, s shape, fractions bool) []byte {
		if ref := attributes.Get(name); ref.Exists() {
			return raw.Bytes(b.floats(ref, s, fractions))
		}
		return nil
	}
	positions := raw.Slice[simd.Vec3](column("TRANSLATION", vec3, asDeclared))
	rotations := raw.Slice[simd.Quat](column("ROTATION", vec4, asFractions))
	scales := raw.Slice[simd.Vec3](column("SCALE", vec3, asDeclared))
	for i := range count {
		local := simd.Identity()
		if positions != nil {
			local.Position = positions[i]
		}
		if rotations != nil {
			local.Rotation = rotations[i].Normalize()
		}
		if scales != nil {
			local.Scale = scales[i]
		}
		b.data.Add(asset.Node{Parent: parent, Local: local, Assets: mesh})
	}
}
