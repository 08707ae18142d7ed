//go:build gl && cgo

package viewer

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/simd"
)

const (
	mostLights = 16 // as in surface.frag

	// Exposure scales a scene's lights to this illuminance in all, whatever their units.
	// Under π, a white surface that faces the light is just white.
	exposed = 1.25 * math.Pi

	// Ambient light stands in for the sky, and for what bounces.
	litAmbient, defaultAmbient = 0.2, 0.55
)

// A light is laid out as surface.frag reads it.
type light struct {
	place         simd.Vec3 // where it is, or for a directional light which way it lies
	local         float32   // 0 for a directional light, and otherwise 1
	color         simd.Vec3
	inverseRange2 float32
	back          simd.Vec3 // against its beam
	_             float32
	coneScale     float32
	coneOffset    float32
	_, _          float32
}

// A lighting is the lights of one frame: the directional ones first, and then by strength.
type lighting struct {
	lights  []light
	ambient float32
}

// defaultSun shines from above the left shoulder of the first camera.
var defaultSun = light{place: simd.Vec3{X: -0.35, Y: 0.75, Z: 0.56}.Normalize(), color: simd.Vec3{X: 2.3, Y: 2.2, Z: 2}, coneOffset: 1}

func newLight(l *asset.Light, world simd.Affine) light {
	back := world.Column(2).Normalize()
	made := light{place: back, color: vec3(l.Color).Scale(l.Intensity), back: back, coneOffset: 1}
	if l.Kind == asset.DirectionalLight {
		return made
	}
	made.place, made.local = world.Column(3), 1
	if l.Range > 0 {
		made.inverseRange2 = 1 / (l.Range * l.Range)
	}
	if l.Kind == asset.SpotLight {
		inner, outer := math.Cos(radians(float64(l.InnerCone))), math.Cos(radians(float64(l.OuterCone)))
		made.coneScale = float32(1 / max(inner-outer, 1e-3))
		made.coneOffset = -float32(outer) * made.coneScale
	}
	return made
}

// strength estimates the illuminance that a light gives to a region.
func (l *light) strength(region simd.Sphere) float32 {
	luminance := l.color.Dot(simd.Vec3{X: 0.2126, Y: 0.7152, Z: 0.0722})
	if l.local == 0 {
		return luminance
	}
	distance := max(l.place.Sub(region.Center).Length(), region.Radius/2)
	return luminance / (distance * distance)
}

// gather finds the scene's lights, keeps those that matter most to the focus, and exposes
// them for the whole scene, so that moving the camera does not change the brightness.
func (l *lighting) gather(d *db.DB, whole, focus simd.Sphere, stops float64) {
	l.lights, l.ambient = l.lights[:0], litAmbient
	total := float32(0)
	for node, h := range d.Scene().All(asset.LightType.ID()) {
		found := newLight(db.Get(d, asset.LightType, h), d.Scene().World(node))
		if strength := found.strength(whole); strength > 0 && d.Scene().Shown(node) {
			l.lights, total = append(l.lights, found), total+strength
		}
	}
	if len(l.lights) == 0 {
		l.lights, l.ambient, total = append(l.lights, defaultSun), defaultAmbient, exposed
	}
	slices.SortStableFunc(l.lights, func(a, b light) int {
		return cmp.Or(cmp.Compare(a.local, b.local), cmp.Compare(b.strength(focus), a.strength(focus)))
	})
	l.lights = l.lights[:min(len(l.lights), mostLights)]

	gain := float32(math.Exp2(stops))
	l.ambient *= gain
	for i := range l.lights {
		l.lights[i].color = l.lights[i].color.Scale(gain * exposed / total)
	}
}

// sun returns the way to the strongest directional light, if there is one.
func (l *lighting) sun() (simd.Vec3, bool) { return l.lights[0].place, l.lights[0].local == 0 }

func (l *lighting) set(p *program) {
	p.setFloat("ambient", l.ambient)
	p.setInt("lightCount", len(l.lights))
	gl.Uniform4fv(p.at("lights"), int32(4*len(l.lights)), &l.lights[0].place.X)
}

func vec3(v [3]float32) simd.Vec3 { return simd.Vec3{X: v[0], Y: v[1], Z: v[2]} }
