package textures

import "github.com/quarry/quarry/asset"

// Reads is a set of ways in which materials read a texture's channels.
type Reads uint16

const (
	dataR Reads = 1 << iota // a number, such as roughness, or the alpha of blending
	dataG
	dataB
	dataA
	color        // RGB is a colour, seen whatever the alpha
	coveredColor // RGB is a colour, seen only where there is alpha
	normals      // RGB is a direction
	testedR      // compared with the cutoff
	testedA

	dataRGB  = dataR | dataG | dataB
	anyColor = color | coveredColor
	anyAlpha = dataA | testedA
)

// A Usage says how materials use a texture. Get one from [UsageOf] and [Usage.Merge]: the
// fields are exported so that it can be hashed and sent to a worker. The zero Usage is by no
// material, and cooks as colour with alpha.
type Usage struct {
	Reads  Reads
	Cutoff float32 // the highest at which a channel is tested; 0 if none is
}

// slotReads leaves out the slots whose meaning depends on the material's alpha mode.
var slotReads = [asset.TextureSlots]Reads{
	asset.MetallicRoughnessMap:        dataG | dataB,
	asset.NormalsMap:                  normals,
	asset.OcclusionMap:                dataR,
	asset.EmissiveMap:                 color,
	asset.SpecularMap:                 dataA,
	asset.SpecularColorMap:            color,
	asset.ClearcoatMap:                dataR,
	asset.ClearcoatRoughnessMap:       dataG,
	asset.ClearcoatNormalsMap:         normals,
	asset.SheenColorMap:               color,
	asset.SheenRoughnessMap:           dataA,
	asset.TransmissionMap:             dataR,
	asset.DiffuseTransmissionMap:      dataA,
	asset.DiffuseTransmissionColorMap: color,
	asset.ThicknessMap:                dataG,
	asset.IridescenceMap:              dataR,
	asset.IridescenceThicknessMap:     dataG,
	asset.AnisotropyMap:               dataRGB,
	asset.SpecularGlossinessMap:       color | dataA,
	asset.RoughnessMap:                dataR,
	asset.MetallicMap:                 dataR,
	asset.HeightMap:                   dataR,
}

// UsageOf returns how m uses the texture of b, which is one of its bindings.
func UsageOf(m *asset.Material, b asset.TextureBinding) Usage {
	// The texture's alpha is multiplied by the material's before it is tested.
	cutoff := m.AlphaCutoff / m.BaseColor[3]
	tested := m.Alpha == asset.Mask && cutoff > 0 && cutoff <= 1
	switch {
	case b.Slot >= asset.TextureSlots:
		return Usage{Reads: dataRGB | dataA}
	case b.Slot == asset.OpacityMap && tested:
		return Usage{testedR, cutoff}
	case b.Slot == asset.OpacityMap:
		return Usage{Reads: dataR}
	case b.Slot != asset.BaseColorMap:
		return Usage{Reads: slotReads[b.Slot]}
	case tested:
		return Usage{coveredColor | testedA, cutoff}
	case m.Alpha == asset.Blend:
		return Usage{Reads: coveredColor | dataA}
	case m.Alpha == asset.Mask: // the test passes everywhere or nowhere
		return Usage{Reads: color | dataA}
	}
	return Usage{Reads: color}
}

// Merge returns the Usage that serves both u and v. The order of merging does not matter.
func (u Usage) Merge(v Usage) Usage {
	return Usage{u.Reads | v.Reads, max(u.Cutoff, v.Cutoff)}
}

func (r Reads) has(some Reads) bool { return r&some != 0 }

// only reports whether r has nothing but some of these.
func (r Reads) only(these Reads) bool { return r != 0 && r&^these == 0 }

// rgb returns the ways in which the first three channels are read.
func (r Reads) rgb() Reads { return r &^ anyAlpha }
