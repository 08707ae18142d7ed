package asset

import (
	"errors"
	"fmt"
)

// AlphaMode says what a material's alpha means.
type AlphaMode uint32

// The alpha modes.
const (
	Opaque AlphaMode = iota
	Mask             // discard below AlphaCutoff
	Blend
)

// MaterialFlags qualify a material.
type MaterialFlags uint32

// The material flags.
const (
	DoubleSided MaterialFlags = 1 << iota
	Unlit
)

// A Material is glTF's metallic-roughness material with its KHR extensions.
// Colours are linear. Start from [DefaultMaterial].
type Material struct {
	Base
	BaseColor        [4]float32 // with straight alpha
	Metallic         float32
	Roughness        float32
	Emissive         [3]float32 // times EmissiveStrength
	EmissiveStrength float32
	Alpha            AlphaMode
	AlphaCutoff      float32 // for Mask
	Flags            MaterialFlags

	IOR                      float32 // the index of refraction
	Specular                 float32
	SpecularColor            [3]float32
	Clearcoat                float32
	ClearcoatRoughness       float32
	SheenColor               [3]float32
	SheenRoughness           float32
	Transmission             float32
	DiffuseTransmission      float32
	DiffuseTransmissionColor [3]float32
	Thickness                float32 // in the mesh's units
	AttenuationDistance      float32 // 0 means no attenuation
	AttenuationColor         [3]float32
	Dispersion               float32
	Iridescence              float32
	IridescenceIOR           float32
	IridescenceThickness     [2]float32 // least and most, in nanometres
	Anisotropy               float32
	AnisotropyRotation       float32 // in radians

	Textures Span[TextureBinding] // in order of slot, at most one for each
	Shaders  Span[Ref]            // for the engine to interpret
	_        uint32
}

// DefaultMaterial returns glTF's defaults, which is also how a submesh without a material looks.
func DefaultMaterial() Material {
	white := [3]float32{1, 1, 1}
	return Material{
		BaseColor: [4]float32{1, 1, 1, 1}, Metallic: 1, Roughness: 1, EmissiveStrength: 1, AlphaCutoff: 0.5,
		IOR: 1.5, Specular: 1, SpecularColor: white, DiffuseTransmissionColor: white, AttenuationColor: white,
		IridescenceIOR: 1.3, IridescenceThickness: [2]float32{100, 400},
	}
}

func (m *Material) check(shape Shape) error {
	if m.Alpha > Blend {
		return fmt.Errorf("unknown alpha mode %d", m.Alpha)
	}
	err := firstError(checkSpans("material", m.Textures.Fits(shape.Tables), m.Shaders.Fits(shape.Tables)), m.checkFactors())
	for _, b := range m.Textures.In(shape.Tables) {
		if err == nil && (b.Slot >= TextureSlots || b.Sampler.WrapU > Mirror || b.Sampler.WrapV > Mirror) {
			err = errors.New("a texture binding has an unknown slot or wrap mode")
		}
		err = firstError(err, shape.CheckRef("texture", b.Texture),
			checkFinite(b.Strength, b.Offset[0], b.Offset[1], b.Scale[0], b.Scale[1], b.Rotation))
	}
	for _, shader := range m.Shaders.In(shape.Tables) {
		err = firstError(err, shape.CheckRef("shader", shader))
	}
	return err
}

func (m *Material) checkFactors() error {
	colors := [][3]float32{m.Emissive, m.SpecularColor, m.SheenColor, m.DiffuseTransmissionColor, m.AttenuationColor}
	return firstError(checkFinite(m.BaseColor[:]...), checkFinite(floatsOf(colors)...), checkFinite(m.IridescenceThickness[:]...),
		checkFinite(m.Metallic, m.Roughness, m.EmissiveStrength, m.AlphaCutoff, m.IOR, m.Specular, m.Clearcoat, m.ClearcoatRoughness,
			m.SheenRoughness, m.Transmission, m.DiffuseTransmission, m.Thickness, m.AttenuationDistance, m.Dispersion,
			m.Iridescence, m.IridescenceIOR, m.Anisotropy, m.AnisotropyRotation))
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
