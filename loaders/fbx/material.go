package fbx

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
)

// A material is a Material that has been converted. The zero one is the default material.
type material struct {
	dep  asset.Dep
	slot string
}

// materialAt returns material i of an instance, or its first if it has too few.
func (im *importer) materialAt(own []*object.Object, i int) material {
	switch {
	case len(own) == 0:
		return material{}
	case i >= len(own):
		i = 0
	}
	return im.materials[own[i]]
}

func (im *importer) readMaterials() (err error) {
	if im.images, err = newImageSet(im); err != nil {
		return err
	}
	all := im.graph.All("Material")
	im.materials, im.uvNames = make(map[*object.Object]material, len(all)), map[*object.Object][]string{}
	for i, label := range labels("material", all) {
		dep, err := im.addComputed(label, im.convertMaterial(all[i]), all[i])
		if err = cmp.Or(im.images.err, err); err != nil {
			return err
		}
		im.materials[all[i]] = material{dep, withoutKind(label)}
	}
	return nil
}

// A shading is a material being converted.
type shading struct {
	*asset.Material
	im       *importer
	source   *object.Object
	prefix   string // what the names of the dialect's properties start with
	draft    *asset.Draft
	bindings []asset.TextureBinding
	tried    map[*object.Object]bool // the textures that found a slot
}

func (im *importer) convertMaterial(source *object.Object) *asset.Draft {
	d := asset.MaterialType.Draft(asset.DefaultMaterial())
	s := &shading{Material: asset.MaterialType.Record(d), im: im, source: source, draft: d, tried: map[*object.Object]bool{}}
	s.Metallic = 0
	convert := (*shading).classic
	for _, dialect := range dialects {
		if source.Has(dialect.prefix + dialect.mark) {
			s.prefix, convert = dialect.prefix, dialect.convert
			break
		}
	}
	convert(s)
	if s.Alpha == asset.Blend && s.BaseColor[3] == 0 {
		source.Warnf("it is invisible, since its opacity is 0")
	}
	for _, input := range source.Inputs {
		if isTexture(input.Object) && !s.tried[input.Object] {
			source.Warnf("the texture on its %.80q is left out", input.Property)
		}
	}
	slices.SortFunc(s.bindings, func(a, b asset.TextureBinding) int { return cmp.Compare(a.Slot, b.Slot) })
	s.Textures, d.Props = asset.Append(&d.Tables, s.bindings), source.UserProps()
	return d
}

// classic converts Lambert and Phong, and the Principled BSDF that Blender stores as Phong.
func (s *shading) classic() {
	o := s.source
	s.base(s.number("DiffuseFactor", 1), "DiffuseColor", "DiffuseColor")
	s.emission(s.number("EmissiveFactor", 1), "EmissiveColor", "EmissiveColor", "EmissiveFactor")
	s.opacity(s.classicOpacity(), "TransparentColor", "TransparencyFactor")
	s.bindScaled(asset.NormalsMap, s.number("BumpFactor", 1), "NormalMap")
	s.bindScaled(asset.HeightMap, s.number("BumpFactor", 1), "Bump")
	s.bindScaled(asset.HeightMap, s.number("DisplacementFactor", 1), "DisplacementColor")

	shininess := s.number("ShininessExponent", 20)
	if !o.Has("ShininessExponent") {
		shininess = s.number("Shininess", shininess)
	}
	shininess = max(shininess, 0)
	switch {
	case s.im.blender:
		s.Roughness = s.mapped(asset.RoughnessMap, 1-math.Sqrt(shininess)/10, "ShininessExponent", "Shininess")
		s.Metallic = s.mapped(asset.MetallicMap, s.number("ReflectionFactor", 0), "ReflectionFactor")
		s.Specular = saturate(4 * s.number("SpecularFactor", 0.25))
		s.bind(asset.SpecularColorMap, "SpecularFactor", "SpecularColor")
	case strings.EqualFold(o.Record.Child("ShadingModel").Text(0), "lambert"):
		s.Specular = 0
	default:
		// A Blinn-Phong lobe matches a microfacet one whose α, the roughness squared, is √(2/(n+2)).
		s.Roughness = saturate(math.Sqrt(math.Sqrt(2 / (shininess + 2))))
		s.Specular, s.SpecularColor = saturate(s.number("SpecularFactor", 1)), s.color("SpecularColor", 0.2)
		if s.bind(asset.SpecularColorMap, "SpecularColor", "SpecularFactor") != nil {
			s.SpecularColor = white
		}
	}
}

// classicOpacity reads what exporters state in three ways.
func (s *shading) classicOpacity() float64 {
	if s.source.Has("Opacity") {
		return s.number("Opacity", 1)
	}
	factor, tint := s.number("TransparencyFactor", 0), s.source.Triple("TransparentColor", 0)
	if !s.source.Has("TransparentColor") && factor < 1 {
		return 1 - factor
	}
	return 1 - factor*(tint[0]+tint[1]+tint[2])/3
}

var white = [3]float32{1, 1, 1}

func (s *shading) number(name string, fallback float64) float64 {
	return s.source.Float(s.prefix+name, fallback)
}

func (s *shading) color(name string, fallback float64) [3]float32 {
	c := s.source.Triple(s.prefix+name, fallback)
	return [3]float32{float32(max(c[0], 0)), float32(max(c[1], 0)), float32(max(c[2], 0))}
}

// In FBX a texture replaces a value, where in Quarry the two are multiplied. So
// these methods take a value and the properties that may have its texture, and
// make the value 1 if one of them has.

func (s *shading) mapped(slot asset.TextureSlot, value float64, maps ...string) float32 {
	if s.bind(slot, maps...) != nil {
		return 1
	}
	return saturate(value)
}

func (s *shading) base(weight float64, color string, maps ...string) {
	c := s.color(color, 0.8)
	if s.bind(asset.BaseColorMap, maps...) != nil {
		c = white
	}
	for i, x := range c {
		s.BaseColor[i] = saturate(float64(x) * weight)
	}
}

func (s *shading) emission(strength float64, color string, maps ...string) {
	c := s.color(color, 0)
	if s.bind(asset.EmissiveMap, maps...) != nil {
		c = white
	}
	if strength > 0 && c != [3]float32{} {
		s.Emissive, s.EmissiveStrength = c, float32(strength)
	}
}

// opacity must follow base. If both use one image, its alpha is what is meant.
func (s *shading) opacity(value float64, maps ...string) {
	s.BaseColor[3] = saturate(value)
	b := s.bind(asset.OpacityMap, maps...)
	if b != nil || s.BaseColor[3] < 1 {
		s.Alpha = asset.Blend
	}
	if b == nil {
		return
	}
	s.BaseColor[3] = 1
	if first := s.bindings[0]; first.Slot == asset.BaseColorMap && first.Texture == b.Texture {
		s.bindings = s.bindings[:len(s.bindings)-1]
	}
}

func (s *shading) bindScaled(slot asset.TextureSlot, strength float64, maps ...string) {
	if b := s.bind(slot, maps...); b != nil {
		b.Strength = float32(strength)
	}
}

// bind fills an empty slot from whichever of the properties has a usable
// texture. It returns the new binding, which is valid until the next call, or nil.
func (s *shading) bind(slot asset.TextureSlot, maps ...string) *asset.TextureBinding {
	if slices.ContainsFunc(s.bindings, func(b asset.TextureBinding) bool { return b.Slot == slot }) {
		return nil
	}
	for _, input := range s.source.Inputs {
		name, ours := strings.CutPrefix(input.Property, s.prefix)
		if !ours || !isTexture(input.Object) || !slices.Contains(maps, name) {
			continue
		}
		s.tried[input.Object] = true
		if s.switchedOff(name) {
			continue
		}
		if texture, image := s.im.images.of(input.Object); !image.ID.IsZero() {
			s.bindings = append(s.bindings, s.im.binding(slot, s.draft.AddDep(image), texture, s.source))
			return &s.bindings[len(s.bindings)-1]
		}
	}
	return nil
}

// switchedOff reads the check box that 3ds Max and Stingray keep beside each map.
func (s *shading) switchedOff(name string) bool {
	return s.number(name+"_on", 1) == 0 || s.number("use_"+strings.TrimPrefix(name, "TEX_"), 1) == 0
}
