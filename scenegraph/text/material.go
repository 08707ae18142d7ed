package text

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/sexpr"
)

var (
	alphaModes       = sexpr.NewKeywords("opaque", "mask", "blend")
	materialKeywords = materialFields(&asset.Material{}).keywords("from", "alpha", "double-sided", "unlit", "texture...", "shader...")
)

func materialFields(m *asset.Material) fields {
	return fields{
		{"base-color", m.BaseColor[:]},
		{"metallic", floatsOf(&m.Metallic)},
		{"roughness", floatsOf(&m.Roughness)},
		{"emissive", m.Emissive[:]},
		{"emissive-strength", floatsOf(&m.EmissiveStrength)},
		{"alpha-cutoff", floatsOf(&m.AlphaCutoff)},
		{"ior", floatsOf(&m.IOR)},
		{"specular", floatsOf(&m.Specular)},
		{"specular-color", m.SpecularColor[:]},
		{"clearcoat", floatsOf(&m.Clearcoat)},
		{"clearcoat-roughness", floatsOf(&m.ClearcoatRoughness)},
		{"sheen-color", m.SheenColor[:]},
		{"sheen-roughness", floatsOf(&m.SheenRoughness)},
		{"transmission", floatsOf(&m.Transmission)},
		{"diffuse-transmission", floatsOf(&m.DiffuseTransmission)},
		{"diffuse-transmission-color", m.DiffuseTransmissionColor[:]},
		{"thickness", floatsOf(&m.Thickness)},
		{"attenuation-distance", floatsOf(&m.AttenuationDistance)},
		{"attenuation-color", m.AttenuationColor[:]},
		{"dispersion", floatsOf(&m.Dispersion)},
		{"iridescence", floatsOf(&m.Iridescence)},
		{"iridescence-ior", floatsOf(&m.IridescenceIOR)},
		{"iridescence-thickness", m.IridescenceThickness[:]},
		{"anisotropy", floatsOf(&m.Anisotropy)},
		{"anisotropy-rotation", floatsOf(&m.AnisotropyRotation)},
	}
}

// materialData is a material with its references resolved.
type materialData struct {
	asset.Material
	textures [asset.TextureSlots]binding
	shaders  []asset.Dep
}

func unpackMaterial(d *asset.Draft) *materialData {
	m := &materialData{Material: *asset.MaterialType.Record(d)}
	for _, b := range m.Textures.In(d.Tables) {
		m.textures[b.Slot] = binding{b, b.Texture.In(d.Deps), true}
	}
	for _, shader := range m.Shaders.In(d.Tables) {
		m.shaders = append(m.shaders, shader.In(d.Deps))
	}
	return m
}

func (m *materialData) draft() *asset.Draft {
	d, record := asset.MaterialType.New()
	deps := newDepList(d)
	var bindings []asset.TextureBinding
	for _, b := range m.textures {
		if b.Texture = deps.add(b.image); b.Texture != 0 {
			bindings = append(bindings, b.TextureBinding)
		}
	}
	var shaders []asset.Ref
	for _, shader := range m.shaders {
		if ref := deps.add(shader); ref != 0 {
			shaders = append(shaders, ref)
		}
	}
	*record = m.Material
	record.Textures, record.Shaders = asset.Append(&d.Tables, bindings), asset.Append(&d.Tables, shaders)
	return d
}

func (p *parser) material() *asset.Draft {
	m := &materialData{Material: asset.DefaultMaterial()}
	numbers, given := materialFields(&m.Material), map[string]bool{}
	var base *materialData
	for keyword := range p.Forms(materialKeywords) {
		switch given[keyword] = true; keyword {
		case "from":
			base = p.baseMaterial()
		case "alpha":
			m.Alpha = asset.AlphaMode(p.Choice(alphaModes))
		case "double-sided":
			setBit(p, &m.Flags, asset.DoubleSided)
		case "unlit":
			setBit(p, &m.Flags, asset.Unlit)
		case "texture":
			p.binding(&m.textures)
		case "shader":
			m.shaders = append(m.shaders, p.referenceOrNone("shader"))
		case "base-color":
			if p.numbers(m.BaseColor[:3]); !p.AtEnd() {
				m.BaseColor[3] = p.Float32()
			}
		default:
			p.numbers(numbers.named(keyword))
		}
	}
	if base != nil {
		m.inherit(base, given)
	}
	return m.draft()
}

func (p *parser) baseMaterial() *materialData {
	d := p.load("material")
	if d == nil {
		return nil
	}
	if d.Type != asset.MaterialType.Name() {
		p.Failf("%v is a %s, not a Material: refer to one material, as FILE#material/NAME", d.Dep(), names.Printable(d.Type))
	}
	if p.check(builtin.Check(d)); p.Err() != nil {
		return nil
	}
	return unpackMaterial(d)
}

// inherit takes from base whatever m's own text has not given.
func (m *materialData) inherit(base *materialData, given map[string]bool) {
	inherited := materialFields(&base.Material)
	for i, f := range materialFields(&m.Material) {
		if !given[f.keyword] {
			copy(f.numbers, inherited[i].numbers)
		}
	}
	if !given["alpha"] {
		m.Alpha = base.Alpha
	}
	if !given["double-sided"] {
		m.Flags |= base.Flags & asset.DoubleSided
	}
	if !given["unlit"] {
		m.Flags |= base.Flags & asset.Unlit
	}
	if !given["shader"] {
		m.shaders = base.shaders
	}
	for slot, b := range m.textures {
		if !b.given {
			m.textures[slot] = base.textures[slot]
		}
	}
}

func (w printer) material(d *asset.Draft) {
	m, defaults := unpackMaterial(d), asset.DefaultMaterial()
	w.Open("material")
	w.fields(materialFields(&m.Material), materialFields(&defaults))
	if m.Alpha != asset.Opaque || w.explicit {
		w.words("alpha", alphaModes.Word(int(m.Alpha)))
	}
	none := func(keyword string, words ...string) {
		if w.explicit {
			w.words(keyword, words...)
		}
	}
	for bit, keyword := range [...]string{"double-sided", "unlit"} {
		if m.Flags&(1<<bit) != 0 {
			w.words(keyword)
		} else {
			none(keyword, "false")
		}
	}
	for slot, b := range m.textures {
		if !b.image.ID.IsZero() {
			printer{Writer: w.Writer}.binding(b) // which replaces an inherited one whole
		} else {
			none("texture", asset.TextureSlot(slot).String(), "none")
		}
	}
	if m.shaders == nil {
		none("shader", "none")
	}
	for _, shader := range m.shaders {
		w.link("shader", shader)
	}
	w.Close()
}
