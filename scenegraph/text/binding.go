package text

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A binding is what a material has in one texture slot.
type binding struct {
	asset.TextureBinding
	image asset.Dep // zero for none
	given bool
}

var (
	wraps           = sexpr.NewKeywords("repeat", "clamp", "mirror")
	filters         = sexpr.NewKeywords(filterWords...)
	filterWords     = []string{"magnify-nearest", "minify-nearest", "mip-nearest", "no-mips"} // by bit
	bindingKeywords = bindingFields(&asset.TextureBinding{}).keywords("uv", "wrap", "filter")
	slots           = func() *sexpr.Keywords {
		var words []string
		for slot := range asset.TextureSlots {
			words = append(words, slot.String())
		}
		return sexpr.NewKeywords(words...)
	}()
)

func bindingFields(b *asset.TextureBinding) fields {
	return fields{{"strength", floatsOf(&b.Strength)}, {"offset", b.Offset[:]}, {"rotation", floatsOf(&b.Rotation)}, {"scale", b.Scale[:]}}
}

// binding reads (texture SLOT REF ...) into its slot.
func (p *parser) binding(textures *[asset.TextureSlots]binding) {
	slot := asset.TextureSlot(p.Choice(slots))
	b := &textures[slot]
	if b.given {
		p.Failf("the material has a %v texture already: remove one", slot)
	}
	*b = binding{asset.Bind(slot, 0), p.referenceOrNone("texture"), true}
	for keyword := range p.Forms(bindingKeywords) {
		switch s := &b.Sampler; keyword {
		case "uv":
			b.UVSet = uint16(p.Int(0, math.MaxUint16))
		case "wrap":
			s.WrapU = asset.Wrap(p.Choice(wraps))
			if s.WrapV = s.WrapU; !p.AtEnd() {
				s.WrapV = asset.Wrap(p.Choice(wraps))
			}
		case "filter":
			for !p.AtEnd() {
				s.Filter |= 1 << p.Choice(filters)
			}
		default:
			p.numbers(bindingFields(&b.TextureBinding).named(keyword))
		}
	}
}

func (w printer) binding(b binding) {
	w.Open("texture")
	w.Word(b.Slot.String())
	w.reference(b.image)
	if b.UVSet != 0 {
		w.ints("uv", uint32(b.UVSet))
	}
	switch u, v := b.Sampler.WrapU, b.Sampler.WrapV; {
	case u != v:
		w.words("wrap", wraps.Word(int(u)), wraps.Word(int(v)))
	case u != asset.Repeat:
		w.words("wrap", wraps.Word(int(u)))
	}
	var filter []string
	for bit, word := range filterWords {
		if b.Sampler.Filter&(1<<bit) != 0 {
			filter = append(filter, word)
		}
	}
	if filter != nil {
		w.words("filter", filter...)
	}
	defaults := asset.Bind(b.Slot, 0)
	w.fields(bindingFields(&b.TextureBinding), bindingFields(&defaults))
	w.Close()
}
