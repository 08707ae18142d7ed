// Package profile describes a target device: how assets are cooked for it, and
// what it can afford at run time. A Profile is plain data with a text form, which
// docs/building.md describes.
package profile

import (
	"time"

	"github.com/quarry/quarry/asset"
)

// A Profile is the settings for one kind of device. The zero Profile cooks
// losslessly and has no budgets.
type Profile struct {
	Cooking Cooking
	// Locked keeps sidecars from changing how assets are stored. They can still say
	// what an image holds: its colour space, its alpha cutoff, or that it is a normal map.
	Locked bool
	Budget Budget
}

// Cooking says how assets are processed and stored. The zero value loses nothing.
type Cooking struct {
	Texture Texture
	Mesh    Mesh
	LZ4     bool // compress bulk data in the pak, which then cannot be used in place
}

// Texture says how images are cooked.
type Texture struct {
	Mips        bool // add those that the source lacks
	Compression Compression
	MaxSide     int               // halve an image until neither side is longer; 0 means no limit
	Format      asset.PixelFormat // if not zero, it overrules Compression

	// These overrule what follows from the way in which materials use the image.
	ColorSpace  ColorSpace
	NormalMap   bool    // the pixels are tangent-space normals
	AlphaCutoff float32 // keep, in every mip, the share of pixels whose alpha is at least this
}

// Compression is how hard textures are block-compressed.
type Compression uint8

// The kinds of compression.
const (
	None Compression = iota
	Fast             // colour as BC1, or BC3 with alpha
	Best             // colour as BC7, or BC1 where that is nearly exact
)

// ColorSpace says how an image's colour channels are encoded.
type ColorSpace uint8

// The colour spaces.
const (
	FromUse ColorSpace = iota // sRGB if materials use the image as a colour
	SRGB
	Linear
)

// Mesh says how meshes are cooked.
type Mesh struct {
	Optimize bool // order triangles for the vertex cache, and vertices for fetching
	Compact  bool // store attributes in fewer bytes where that cannot be seen
	Levels   int  // the most levels of detail to make beyond the first
}

// A Budget is what a device can afford. A zero field sets no limit.
type Budget struct {
	CPUMemory Bytes // for bulk data
	GPUMemory Bytes // for meshes and textures
	Triangles int64 // drawn in one frame
	ReadRate  int64 // in bits a second
	Workers   int
	FrameTime time.Duration // the target
	Quality   Quality
}

// Quality is how much of each texture a device keeps, and how it should filter it.
type Quality uint8

// The texture qualities.
const (
	HighQuality   Quality = iota // full resolution
	UltraQuality                 // full resolution, filtered harder
	MediumQuality                // half resolution
	LowQuality                   // quarter resolution
)

// A Filtering is a hint for the engine's samplers.
type Filtering struct {
	Trilinear  bool // blend between mips, and not only within one
	Anisotropy int  // the most samples; 1 turns it off
}

// SkippedMips returns how many of a texture's largest mips are left out.
func (q Quality) SkippedMips() int {
	switch q {
	case LowQuality:
		return 2
	case MediumQuality:
		return 1
	}
	return 0
}

// Filtering returns the filtering that goes with q.
func (q Quality) Filtering() Filtering {
	switch q {
	case LowQuality:
		return Filtering{Anisotropy: 1}
	case MediumQuality:
		return Filtering{Trilinear: true, Anisotropy: 1}
	case UltraQuality:
		return Filtering{Trilinear: true, Anisotropy: 16}
	}
	return Filtering{Trilinear: true, Anisotropy: 4}
}
