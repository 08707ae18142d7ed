package asset

import "fmt"

// LightKind is the shape of a light.
type LightKind uint32

// The kinds of light.
const (
	PointLight LightKind = iota
	SpotLight
	DirectionalLight
)

// A Light shines down the -Z axis of its transform, in the units of KHR_lights_punctual.
type Light struct {
	Base
	Kind      LightKind
	Color     [3]float32 // linear
	Intensity float32    // candela, or lux for a directional light
	Range     float32    // in metres; 0 means no limit
	InnerCone float32    // degrees from the axis at which a spot light starts to fade
	OuterCone float32    // degrees from the axis at which it has faded out
}

func (l *Light) check(Shape) error {
	if l.Kind > DirectionalLight {
		return fmt.Errorf("unknown kind of light %d", l.Kind)
	}
	return checkFinite(l.Color[0], l.Color[1], l.Color[2], l.Intensity, l.Range, l.InnerCone, l.OuterCone)
}
