package text_test

import (
	"io"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/scenegraph/text"
)

// number gives every float32 within v a value of its own, so that a field which the text forgets is noticed.
func number(v reflect.Value, next *float64) {
	switch v.Kind() {
	case reflect.Float32:
		*next += 1.1
		v.SetFloat(*next)
	case reflect.Array:
		for i := range v.Len() {
			number(v.Index(i), next)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			number(v.Field(i), next)
		}
	}
}

func numbered[T any](record T) T {
	number(reflect.ValueOf(&record).Elem(), new(float64))
	return record
}

func TestEveryFieldOfAMaterialSurvives(t *testing.T) {
	d, m := asset.MaterialType.New()
	*m = numbered(asset.Material{Alpha: asset.Blend, Flags: asset.DoubleSided | asset.Unlit})
	var bindings []asset.TextureBinding
	for slot := range asset.TextureSlots {
		bindings = append(bindings, numbered(asset.TextureBinding{
			Slot: slot, UVSet: uint16(slot % 2), Texture: d.AddDep(asset.Named(slot.String() + ".png")),
			Sampler: asset.Sampler{WrapU: asset.Wrap(slot % 3), WrapV: asset.Wrap(slot / 3 % 3), Filter: asset.FilterFlags(slot % 16)},
		}))
	}
	m.Textures = asset.Append(&d.Tables, bindings)
	m.Shaders = asset.Append(&d.Tables, []asset.Ref{d.AddDep(asset.Named("a.vert")), d.AddDep(asset.Named("a.frag"))})
	assert.Equal(t, d.As(file), files{}.read(t, write(t, d))[0])

	m.IOR = float32(math.NaN())
	assert.ErrorContains(t, text.Write(io.Discard, d, text.WriteOptions{}), "f.scene: NaN is not a finite number")
}

func TestEveryFieldOfOtherRecordsSurvives(t *testing.T) {
	physics := asset.PhysicsMaterialType.Draft(numbered(asset.PhysicsMaterial{})).As(file)
	assert.Equal(t, physics, files{}.read(t, write(t, physics))[0])

	drafts := files{}.read(t, `(scene (transform "a" (light point) (camera perspective)))`)
	*asset.LightType.Record(drafts[1]) = numbered(asset.Light{Kind: asset.DirectionalLight})
	*asset.CameraType.Record(drafts[2]) = numbered(asset.Camera{Projection: asset.Orthographic})
	assert.Equal(t, drafts, files{}.read(t, write(t, drafts...)))
}

func TestAMaterialInheritsWhatItDoesNotGive(t *testing.T) {
	base := files{}.read(t, `(material (metallic 0) (roughness 0.9) (alpha mask) (double-sided) (unlit) (shader "a.frag")
		(texture base-color "wood.png" (uv 1)) (texture normal "old.png" (strength 2)))`)[0]
	project := files{"models/table.glb#material/Wood": base}
	assert.Equal(t, format(t, `(material (base-color 1 0.8 0.6 1) (metallic 0) (roughness 0.4) (alpha mask) (double-sided) (unlit)
		(texture base-color "wood.png" (uv 1)) (texture normal "textures/oak_n.png") (shader "a.frag"))`),
		write(t, project.read(t, sample(t, "oak.material"))...))
	assert.Equal(t, format(t, `(material (base-color 0 0 0 1) (roughness 0.9) (double-sided) (texture normal "old.png" (strength 2)))`),
		write(t, project.read(t, `(material (base-color 0 0 0) (metallic 1) (alpha opaque) (unlit false) (texture base-color none) (shader none)
			(from "models/table.glb#material/Wood"))`)...))
}

func TestMaterialErrors(t *testing.T) {
	project := files{"a.glb": files{}.read(t, "(scene)")[0]}
	for source, want := range map[string]string{
		`(material (base-colour 1 1 1))`:                       `1:12: unknown keyword "base-colour" in (material): did you mean "base-color"?`,
		`(material (texture normals "a"))`:                     `1:20: unknown word "normals" in (texture): did you mean "normal"?`,
		`(material (texture normal "a") (texture normal "b"))`: `1:41: the material has a normal texture already`,
		`(material (texture normal a.png))`:                    `1:27: "a.png" is neither none nor a reference`,
		`(material (from "a.glb"))`:                            `1:17: a.glb is a Scene, not a Material`,
		`(material (from "b.material"))`:                       `1:17: file does not exist`,
		`(physics-material (density -1))`:                      `1:2: (density) cannot be negative`,
	} {
		assert.ErrorContains(t, project.fault(source), want)
	}
	require.ErrorContains(t, text.Write(io.Discard, asset.LightType.Draft(asset.Light{}), text.WriteOptions{}), "no text form")
}
