package gltf

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// A skin is what scenes need to know of one.
type skin struct {
	dep    asset.Dep
	joints []int // nodes
}

func (im *importer) skin(v value, label string) skin {
	var (
		joints []int
		keys   []asset.Key
		binds  []simd.Affine
	)
	for _, ref := range v.Get("joints").Items() {
		joint := im.nodes.index(ref)
		joints, keys, binds = append(joints, joint), append(keys, im.nodes.made[joint].key), append(binds, simd.Identity().Affine())
	}
	if ref := v.Get("inverseBindMatrices"); ref.Exists() {
		numbers := im.floats(ref, mat4, asDeclared)
		if matrices := len(numbers) / mat4.width; matrices < len(joints) {
			ref.Failf("has %d matrices for %d joints", matrices, len(joints))
		}
		for i := range binds {
			binds[i] = affine(simd.Mat4(numbers[i*mat4.width:]))
		}
	}
	d, record := asset.SkinType.New()
	record.Joints, record.InverseBinds = asset.Append(&d.Tables, keys), asset.Append(&d.Tables, binds)
	return skin{im.addPart(d, label, v), joints}
}

// mendWeights scales each vertex's weights to a sum of one, and zeroes the joints
// that have no weight, which may be anything. It returns how many joints are needed.
func mendWeights(mesh value, g *asset.Geometry) (needed int) {
	var joints, weights [][]float32
	for _, s := range g.Streams {
		if s.Semantic != asset.Joints && s.Semantic != asset.Weights {
			continue
		}
		j, w := g.Stream(asset.Joints, s.Set), g.Stream(asset.Weights, s.Set)
		if j == nil || w == nil {
			mesh.Failf("has only one of JOINTS_%d and WEIGHTS_%d", s.Set, s.Set)
		}
		if s.Semantic == asset.Joints {
			joints, weights = append(joints, j.Values), append(weights, w.Values)
		}
	}
	const width, rounding = 4, 1e-6
	for at := 0; len(weights) > 0 && at < len(weights[0]); at += width {
		var sum float64
		for set := range weights {
			for i := at; i < at+width; i++ {
				if weights[set][i] <= 0 {
					joints[set][i], weights[set][i] = 0, 0
					continue
				}
				sum += float64(weights[set][i])
				needed = max(needed, int(joints[set][i])+1)
			}
		}
		if sum == 0 || math.Abs(sum-1) < rounding {
			continue
		}
		for _, set := range weights {
			for i := at; i < at+width; i++ {
				set[i] = float32(float64(set[i]) / sum)
			}
		}
	}
	return needed
}
