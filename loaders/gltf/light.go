package gltf

import "github.com/quarry/quarry/asset"

var lightKinds = map[string]asset.LightKind{"point": asset.PointLight, "spot": asset.SpotLight, "directional": asset.DirectionalLight}

func (im *importer) light(v value, label string) asset.Dep {
	l := asset.Light{
		Kind:      choice(v.Get("type"), "", lightKinds),
		Color:     [3]float32{1, 1, 1},
		Intensity: v.Get("intensity").FloatOr(1),
		Range:     v.Get("range").FloatOr(0),
	}
	if l.Kind == asset.DirectionalLight {
		l.Range = 0
	}
	v.Get("color").Fill(l.Color[:])
	if l.Kind == asset.SpotLight {
		l.OuterCone = 45
		if angle := v.Get("spot").Get("innerConeAngle"); angle.Exists() {
			l.InnerCone = degrees(angle)
		}
		if angle := v.Get("spot").Get("outerConeAngle"); angle.Exists() {
			l.OuterCone = degrees(angle)
		}
	}
	return im.addPart(asset.LightType.Draft(l), label, v)
}
