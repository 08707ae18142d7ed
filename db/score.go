package db

import "github.com/quarry/quarry/asset"

// The scores are rules of thumb for ranking assets, and docs/budgets.md states them.

// materialScore estimates the work for one pixel, in texture samples.
func materialScore(m *asset.Material, v *version) int64 {
	score := int64(1)
	if m.Flags&asset.Unlit == 0 {
		score += lightingScore(m)
	}
	for _, b := range m.Textures.In(v.shape.Tables) {
		if score++; b.Slot == asset.NormalsMap || b.Slot == asset.ClearcoatNormalsMap || b.Slot == asset.HeightMap {
			score++
		}
	}
	for _, ref := range m.Shaders.In(v.shape.Tables) {
		if ref != 0 && v.deps[ref-1] != nil {
			score += codeScore(v.deps[ref-1].current)
		}
	}
	switch m.Alpha {
	case asset.Mask:
		score++
	case asset.Blend:
		score *= 2
	}
	return score
}

func lightingScore(m *asset.Material) (score int64) {
	for _, layer := range [...]struct {
		used  bool
		score int64
	}{
		{true, 3},
		{m.SheenColor != [3]float32{}, 2},
		{m.Anisotropy != 0, 2},
		{m.DiffuseTransmission > 0, 2},
		{m.Clearcoat > 0, 3},
		{m.Iridescence > 0, 4},
		{m.Transmission > 0, 6},
		{m.Transmission > 0 && m.Dispersion > 0, 6},
	} {
		if layer.used {
			score += layer.score
		}
	}
	return score
}

// codeScore goes by size, since a shader is stored without being read.
func codeScore(shader *version) (score int64) {
	for _, size := range shader.shape.PartSizes {
		score += (size + 1023) / 1024
	}
	return score
}

// colliderScore estimates the work for one contact, in tests against a sphere.
func colliderScore(c *asset.Collider) int64 {
	switch c.Shape {
	case asset.SphereCollider:
		return 1
	case asset.CapsuleCollider:
		return 2
	case asset.BoxCollider:
		return 3
	case asset.HullCollider:
		return 4 + (int64(c.VertexCount)+3)/4
	}
	return 16 + (int64(c.TriangleCount)+3)/4
}
