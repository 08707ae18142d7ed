package gltf_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

func rigged() *model {
	m := triangle()
	maps.Copy(m.attributes(), object{
		"JOINTS_0":  m.accessor("VEC4", slices.Repeat([]uint16{1, 999, 0, 0}, 3)),
		"WEIGHTS_0": m.accessor("VEC4", slices.Repeat([]float32{3, 0, 0, 0}, 3)),
		"JOINTS_1":  m.accessor("VEC4", make([]uint8, 12)),
		"WEIGHTS_1": m.accessor("VEC4", slices.Repeat([]uint8{255, 0, 0, 0}, 3), normalized),
	})
	m.doc["nodes"] = list{
		object{"name": "Tri", "mesh": 0, "skin": 0},
		object{"name": "Rig", "children": list{2}, "mesh": 0}, object{"name": "Hip", "children": list{3}}, object{"name": "Knee"},
	}
	m.add("skins", object{"joints": list{3, 2}})
	return m
}

func TestSkin(t *testing.T) {
	m := rigged()
	d := m.load(t).part("skin/Tri")
	assert.Equal(t, slices.Repeat([]simd.Affine{simd.Identity().Affine()}, 2), asset.SkinType.Record(d).InverseBinds.In(d.Tables))

	m.at("skins", 0)["inverseBindMatrices"] = m.accessor("MAT4", slices.Repeat([]float32{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0, 10, 11, 12, 1}, 2))
	l := m.load(t)
	d = l.part("skin/Tri")
	skin := asset.SkinType.Record(d)
	assert.Equal(t, []asset.Key{asset.KeyOf("node/Knee"), asset.KeyOf("node/Hip")}, skin.Joints.In(d.Tables))
	assert.Equal(t, simd.Affine{{1, 4, 7, 10}, {2, 5, 8, 11}, {3, 6, 9, 12}}, skin.InverseBinds.In(d.Tables)[1])
	assert.Equal(t, d.Dep(), l.scene().Nodes[1].Assets[0].Skin)

	_, g := l.mesh()
	assert.Equal(t, asset.Uint16, g.Stream(asset.Joints, 0).Component)
	assert.Equal(t, []float32{1, 0, 0, 0}, g.Stream(asset.Joints, 0).Values[8:], "a joint without weight is cleared")
	assert.Equal(t, []float32{0.75, 0, 0, 0}, g.Stream(asset.Weights, 0).Values[8:])
	assert.Equal(t, []float32{0.25, 0, 0, 0}, g.Stream(asset.Weights, 1).Values[8:])
}

func TestJointsOutsideTheSceneAreAddedBare(t *testing.T) {
	m := rigged()
	m.add("scenes", object{"nodes": list{0}})
	s := m.load(t).scene()
	require.Equal(t, []string{"/Tri", "/Rig", "Rig/Hip", "Hip/Knee"}, outline(s))
	assert.Empty(t, s.Nodes[2].Assets)
}

func TestClips(t *testing.T) {
	m := triangle()
	m.primitive()["targets"] = list{object{"POSITION": 0}, object{"POSITION": 0}}
	times, spline := []float32{0.5, 2}, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	input := m.accessor("SCALAR", times)
	drive := func(sampler int, path string) object {
		return object{"sampler": sampler, "target": object{"node": 0, "path": path}}
	}
	m.add("animations", object{
		"name": "Walk",
		"samplers": list{
			object{"input": input, "output": m.accessor("VEC3", spline[:6]), "interpolation": "STEP"},
			object{"input": input, "output": m.accessor("VEC4", []int8{0, 0, 0, 127, 0, -100, 0, 0}, normalized)},
			object{"input": input, "output": m.accessor("SCALAR", spline), "interpolation": "CUBICSPLINE"},
		},
		"channels": list{
			drive(0, "translation"), drive(0, "scale"), drive(1, "rotation"), drive(2, "weights"),
			object{"sampler": 0, "target": object{"path": "pointer"}},
		},
	})
	m.add("scenes", object{"nodes": list{0}})
	m.add("scenes", object{"name": "Still", "nodes": list{m.add("nodes", object{})}})
	l := m.load(t)
	l.warned("animations[0].channels[4]: a channel that drives no node")

	key := asset.KeyOf("node/Tri")
	want := must(asset.AnimationDraft([]asset.ChannelData{
		{Node: key, Target: asset.PositionTarget, Interpolation: asset.Step, Times: times, Values: spline[:6]},
		{Node: key, Target: asset.ScaleTarget, Interpolation: asset.Step, Times: times, Values: spline[:6]},
		{Node: key, Target: asset.RotationTarget, Times: times, Values: []float32{0, 0, 0, 1, 0, -1, 0, 0}},
		{Node: key, Target: asset.WeightsTarget, Interpolation: asset.Cubic, Times: times, Values: spline},
	})).As(l.dep("animation/Walk"))
	assert.Equal(t, want, l.part("animation/Walk"))
	assert.Equal(t, []asset.Clip{{Name: "Walk", Animation: want.Dep()}}, l.scene().Clips)
	assert.Empty(t, must(asset.ReadScene(l.part("scene/Still"))).Clips)
}
