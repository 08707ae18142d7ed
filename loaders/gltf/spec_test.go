package gltf_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/profile"
)

// These are corners of the specification that exporters seldom reach.

func TestAPrimitiveWithoutJointsIsNotSkinned(t *testing.T) {
	m := rigged()
	m.at("meshes", 0)["primitives"] = list{m.primitive(), object{"attributes": object{"POSITION": 0}}}
	data, _ := m.load(t).mesh()
	cooked := must(cook.Mesh(data, profile.Mesh{Compact: true}))
	assert.EqualValues(t, 1, asset.MeshType.Record(cooked).Unweighted.Count)
	g := must(asset.ReadMesh(cooked)).Levels[0]
	for _, v := range g.Indices[1] {
		assert.Equal(t, make([]float32, 4), g.Stream(asset.Weights, 0).Values[4*v:][:4])
	}
}

func TestSpareInverseBindMatricesMayBeAnything(t *testing.T) {
	m := rigged()
	matrices := slices.Repeat([]float32{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 3)
	matrices[32] = float32(math.NaN())
	m.at("skins", 0)["inverseBindMatrices"] = m.accessor("MAT4", matrices)
	m.load(t).warned()
}

func TestTangentDeltasNeedGivenTangents(t *testing.T) {
	m := triangle()
	m.attributes()["TANGENT"] = m.accessor("VEC4", slices.Repeat([]float32{1, 0, 0, 1}, 3)) // void without normals
	m.primitive()["targets"] = list{object{"TANGENT": 0}}
	assert.EqualValues(t, 3, asset.MeshType.Record(m.load(t).part("mesh/Tri")).MorphWidth)
}

func TestTheLastOfEqualKeysCounts(t *testing.T) {
	l := loadFiles(t, loadtest.Files{file: document(array("accessors", implied("VEC3", 3)),
		array("meshes", `{"primitives":[{"attributes":{"POSITION":7,"POSITION":0}}]}`),
		array("nodes", `{"name":"Tri","mesh":0,"extras":{"a":{"b":1},"a":{"c":2}}}`))})
	l.warned()
	assert.Equal(t, asset.Props{{Name: "a.c", Value: int64(2)}}, l.scene().Nodes[1].Details.Props)
}

func TestASetHasOneSpelling(t *testing.T) {
	m := triangle()
	m.attributes()["COLOR_00"] = 0
	m.load(t).warned("the attribute COLOR_00 is left out")
}

func TestAChannelWithThePathOfAnExtensionIsLeftOut(t *testing.T) {
	m := everything()
	m.at("animations", 0, "channels", 0)["target"] = object{"node": 0, "path": "glow", "extensions": object{"ACME_glow": object{}}}
	m.load(t).warned("animations[0].channels[0]: a channel that drives no", "an animation without channels")
}

func TestADirectionalLightHasNoRange(t *testing.T) {
	l := loadFiles(t, loadtest.Files{file: document(`"extensions":{"KHR_lights_punctual":{"lights":[{"name":"Sun","type":"directional","range":5}]}}`)})
	require.Zero(t, asset.LightType.Record(l.part("light/Sun")).Range)
}
