package gltf

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// A skin is what scenes need to know of one.
type skin struct {
	dep    asset.Dep
	joints []int // nodes
}

func (im *importer) planSkins() {
	for i, v := range im.skins.items {
		s := &im.skins.made[i]
		for _, ref := range v.Get("joints").Items() {
			s.joints = append(s.joints, im.nodes.index(ref))
		}
		matrices := len(s.joints)
		if ref := v.Get("inverseBindMatrices"); ref.Exists() {
			if matrices = im.accessor(ref, mat4).count; matrices < len(s.joints) {
				ref.Failf("has %d matrices for %d joints", matrices, len(s.joints))
			}
		}
		im.reserve(v, new(int64), allowance.Size(matrices, raw.Size[simd.Mat4]()))
	}
}

func (im *importer) makeSkins() {
	for i, v := range im.skins.items {
		s := &im.skins.made[i]
		keys, binds := make([]asset.Key, len(s.joints)), make([]simd.Affine, len(s.joints))
		for n, joint := range s.joints {
			keys[n], binds[n] = im.nodes.made[joint].key, simd.Identity().Affine()
		}
		if ref := v.Get("inverseBindMatrices"); ref.Exists() {
			numbers := im.accessor(ref, mat4).numbers(asDeclared)[:len(binds)*mat4.width] // any others may be anything
			checkFinite(ref, numbers, mat4.width)
			for n := range binds {
				binds[n] = affine(simd.Mat4(numbers[n*mat4.width:]))
			}
		}
		d, record := asset.SkinType.New()
		record.Joints, record.InverseBinds = asset.Append(&d.Tables, keys), asset.Append(&d.Tables, binds)
		s.dep = im.addPart(d, im.skins.label(i), v)
	}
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
