package text

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

var (
	lightKinds    = sexpr.NewKeywords("point", "spot", "directional")
	lightKeywords = lightFields(&asset.Light{}).keywords()
)

func lightFields(l *asset.Light) fields {
	return fields{
		{"color", l.Color[:]}, {"intensity", floatsOf(&l.Intensity)}, {"range", floatsOf(&l.Range)},
		{"inner-cone", floatsOf(&l.InnerCone)}, {"outer-cone", floatsOf(&l.OuterCone)},
	}
}

func defaultLight(kind asset.LightKind) *asset.Light {
	l := &asset.Light{Kind: kind, Color: [3]float32{1, 1, 1}, Intensity: 1}
	if kind == asset.SpotLight {
		l.OuterCone = 45
	}
	return l
}

func (p *parser) light() *asset.Draft {
	l := defaultLight(asset.LightKind(p.Choice(lightKinds)))
	p.fields(lightFields(l), lightKeywords)
	return asset.LightType.Draft(*l)
}

func (w printer) light(d *asset.Draft) {
	l := asset.LightType.Record(d)
	w.Open("light")
	w.Word(lightKinds.Word(int(l.Kind)))
	w.fields(lightFields(l), lightFields(defaultLight(l.Kind)))
	w.Close()
}
