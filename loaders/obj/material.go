package obj

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// factors holds the numbers of a material by keyword. One number stands for three equal ones.
type factors map[string][3]float32

// scalar returns a factor, kept within 0 and 1.
func (f factors) scalar(keyword string, otherwise float32) float32 {
	if v, ok := f[keyword]; ok {
		return unit(v[0])
	}
	return otherwise
}

func (f factors) has(keyword string) bool {
	_, ok := f[keyword]
	return ok
}

func (f factors) mean(keyword string) float32 {
	v := f[keyword]
	return (unit(v[0]) + unit(v[1]) + unit(v[2])) / 3
}

func unit(x float32) float32 { return min(max(x, 0), 1) }

var factorKeywords = []string{"ka", "kd", "ks", "ke", "tf", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps", "pc", "pcr", "aniso", "anisor"}

func (f factors) read(s statement) error {
	switch first, rest := word(s.rest); strings.ToLower(first) {
	case "-halo":
		s.rest = rest
	case "spectral", "xyz":
		return errors.New("only RGB colours are read")
	}
	v, err := s.numbers(nil, 1)
	switch {
	case err != nil:
		return err
	case len(v) == 2:
		return errors.New("it needs one number or three")
	case len(v) == 1:
		v = append(v, v[0], v[0])
	}
	f[s.keyword] = [3]float32{max(v[0], 0), max(v[1], 0), max(v[2], 0)}
	return nil
}

// draft returns a new, unnamed draft of the material.
func (def *definition) draft(l *library) *asset.Draft {
	if def.made == nil {
		def.made = def.convert(l)
	}
	return new(*def.made)
}

// convert takes a statement that cannot be used as a warning.
func (def *definition) convert(l *library) *asset.Draft {
	f := factors{}
	var maps textureMaps
	for _, s := range def.statements {
		var err error
		if slices.Contains(factorKeywords, s.keyword) {
			err = f.read(s)
		} else {
			err = maps.read(l.src, def, s)
		}
		if err != nil {
			l.warnf("%.20q is left out: %w", s.keyword, &loaders.Error{File: def.file, Line: s.line, Err: err})
		}
	}
	d, m := asset.MaterialType.New()
	*m = asset.DefaultMaterial()
	f.applyPhong(m)
	f.applyPBR(m)
	maps.apply(l, d, m)
	if m.BaseColor[3] == 0 {
		l.warnf(`%s: the material %.80q is invisible, since it has "d 0": for an opaque one, write "d 1"`, names.Printable(def.file), def.name)
	}
	return d
}

// applyPhong follows Blender, whose exporter wrote most MTL files that have a physical origin.
func (f factors) applyPhong(m *asset.Material) {
	m.BaseColor = [4]float32{0.8, 0.8, 0.8, 1}
	if kd, ok := f["kd"]; ok {
		m.BaseColor = [4]float32{unit(kd[0]), unit(kd[1]), unit(kd[2]), 1}
	}
	// Tr is 1-d to most tools and d to some. Neither kind means "invisible" by Tr 1.
	if tr := f.scalar("tr", 0); tr < 1 {
		m.BaseColor[3] = 1 - tr
	}
	if m.BaseColor[3] = f.scalar("d", m.BaseColor[3]); m.BaseColor[3] < 1 {
		m.Alpha = asset.Blend
	}
	const glossiest = 1000
	m.Roughness = 1 - float32(math.Sqrt(float64(unit(f["ns"][0]/glossiest))))
	m.Metallic = 0
	if illum := f["illum"][0]; illum == 3 || illum == 6 { // with reflection, whose amount is in Ka
		m.Metallic = f.mean("ka")
	}
	if ks, ok := f["ks"]; ok { // Ks 0.5 is an ordinary dielectric
		brightest := slices.Max(ks[:])
		if m.Specular = unit(2 * brightest); brightest > 0 {
			m.SpecularColor = divide(ks, brightest)
		}
	}
	ke := f["ke"]
	m.EmissiveStrength = max(slices.Max(ke[:]), 1)
	m.Emissive = divide(ke, m.EmissiveStrength)
	if ni := f["ni"][0]; ni > 1 { // 1 and 0 are exporters' defaults, and would remove every highlight
		m.IOR = ni
	}
}

func (f factors) applyPBR(m *asset.Material) {
	m.Roughness, m.Metallic = f.scalar("pr", m.Roughness), f.scalar("pm", m.Metallic)
	m.Clearcoat, m.ClearcoatRoughness = f.scalar("pc", 0), f.scalar("pcr", 0)
	m.Anisotropy, m.AnisotropyRotation = f.scalar("aniso", 0), 2*math.Pi*f.scalar("anisor", 0)
	for i, x := range f["ps"] {
		m.SheenColor[i] = unit(x)
	}
	if f.has("pr") || f.has("pm") { // elsewhere Tf is a filter, and 1 1 1 on opaque materials
		m.Transmission = f.mean("tf")
	}
}

func divide(v [3]float32, by float32) [3]float32 { return [3]float32{v[0] / by, v[1] / by, v[2] / by} }
