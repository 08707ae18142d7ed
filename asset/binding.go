package asset

import "fmt"

// A TextureSlot is what a material uses a texture for. Channels are as in glTF.
type TextureSlot uint16

// The texture slots.
const (
	BaseColorMap         TextureSlot = iota
	MetallicRoughnessMap             // roughness in G, metalness in B
	NormalsMap
	OcclusionMap // in R
	EmissiveMap
	SpecularMap // in A
	SpecularColorMap
	ClearcoatMap          // in R
	ClearcoatRoughnessMap // in G
	ClearcoatNormalsMap
	SheenColorMap
	SheenRoughnessMap      // in A
	TransmissionMap        // in R
	DiffuseTransmissionMap // in A
	DiffuseTransmissionColorMap
	ThicknessMap            // in G
	IridescenceMap          // in R
	IridescenceThicknessMap // in G
	AnisotropyMap           // direction in R and G, strength in B
	SpecularGlossinessMap   // specular colour in RGB, glossiness in A
	RoughnessMap            // in R; this and those below come from formats that keep a map for each
	MetallicMap             // in R
	OpacityMap              // in R
	HeightMap               // in R

	TextureSlots // the number of slots
)

var textureSlotNames = [TextureSlots]string{
	"base-color", "metallic-roughness", "normal", "occlusion", "emissive", "specular", "specular-color",
	"clearcoat", "clearcoat-roughness", "clearcoat-normal", "sheen-color", "sheen-roughness",
	"transmission", "diffuse-transmission", "diffuse-transmission-color", "thickness",
	"iridescence", "iridescence-thickness", "anisotropy", "specular-glossiness",
	"roughness", "metallic", "opacity", "height",
}

// String returns the slot's keyword in a .material file.
func (s TextureSlot) String() string {
	if s >= TextureSlots {
		return fmt.Sprintf("TextureSlot(%d)", uint16(s))
	}
	return textureSlotNames[s]
}

// Wrap says what lies outside a texture's edges.
type Wrap uint8

// The wrap modes.
const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

// FilterFlags turn off parts of trilinear filtering.
type FilterFlags uint16

// The filter flags.
const (
	MagnifyNearest FilterFlags = 1 << iota
	MinifyNearest
	MipNearest
	NoMips
)

// A Sampler says how a texture is read. The zero Sampler repeats, and is trilinear.
type Sampler struct {
	WrapU, WrapV Wrap // across and down
	Filter       FilterFlags
}

// A TextureBinding is one use of a texture by a material. Start from [Bind].
type TextureBinding struct {
	Slot     TextureSlot
	UVSet    uint16 // the Set of the mesh's UV attribute
	Texture  Ref    // among the material's dependencies
	Sampler  Sampler
	Strength float32 // the scale of a normal or height map, or the strength of occlusion

	// The transform of KHR_texture_transform: scale, then rotation, then offset.
	Offset   [2]float32
	Rotation float32 // in radians
	Scale    [2]float32
}

// Bind returns a binding with the default sampler and no transform.
func Bind(slot TextureSlot, texture Ref) TextureBinding {
	return TextureBinding{Slot: slot, Texture: texture, Strength: 1, Scale: [2]float32{1, 1}}
}
