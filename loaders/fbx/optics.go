package fbx

import (
	"cmp"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
)

// readOptics makes the parts for cameras and lights.
func (im *importer) readOptics() error {
	im.optics = map[*object.Object]asset.Dep{}
	read := func(kind, labelKind string, draft func(*object.Object) *asset.Draft) (err error) {
		attributes := slices.DeleteFunc(slices.Clone(im.graph.All("NodeAttribute")), func(o *object.Object) bool { return o.Kind != kind })
		for i, label := range labels(labelKind, attributes) {
			d := draft(attributes[i])
			d.Props = attributes[i].UserProps()
			if im.optics[attributes[i]], err = im.addComputed(label, d, attributes[i]); err != nil {
				return err
			}
		}
		return nil
	}
	return cmp.Or(read("Camera", "camera", im.camera), read("Light", "light", im.light))
}

func (im *importer) camera(o *object.Object) *asset.Draft {
	c := asset.Camera{Near: im.space.metres(o.Float("NearPlane", 10)), Far: im.space.metres(o.Float("FarPlane", 4000))}
	const windowSize, fixedRatio = 0, 1
	switch mode := o.Int("AspectRatioMode", windowSize); {
	case mode == fixedRatio:
		c.Aspect = float32(positive(o, "AspectWidth", 1))
	case mode != windowSize:
		c.Aspect = float32(positive(o, "AspectWidth", 320) / positive(o, "AspectHeight", 200))
	}
	if o.Int("CameraProjectionType", 0) == 0 {
		c.FieldOfView = float32(verticalField(o, float64(c.Aspect)))
		return asset.CameraType.Draft(c)
	}
	const unitsAcross = 30 // at a zoom of 1
	across := im.space.metres(unitsAcross * positive(o, "OrthoZoom", 1))
	if im.blender {
		across = float32(positive(o, "OrthoZoom", 1)) // the longer side, in metres
	}
	c.Projection, c.HalfHeight = asset.Orthographic, across/2/max(c.Aspect, 1)
	return asset.CameraType.Draft(c)
}

// verticalField returns degrees, from whichever properties the camera's aperture mode names.
func verticalField(o *object.Object, aspect float64) float64 {
	const both, horizontal, vertical, focalLength = 0, 1, 2, 3
	const millimetresPerInch = 25.4
	width, height := positive(o, "FilmWidth", 0.816), positive(o, "FilmHeight", 0.612)
	if aspect > 0 { // the picture need not have the film's shape
		const fitWidth, fill, overscan = 2, 3, 4
		switch o.Int("GateFit", 0) {
		case fitWidth:
			height = width / aspect
		case fill:
			height = min(height, width/aspect)
		case overscan:
			height = max(height, width/aspect)
		}
	}
	field := min(positive(o, "FieldOfView", 25.115), 179)
	switch o.Int("ApertureMode", vertical) {
	case both:
		return min(positive(o, "FieldOfViewY", 40), 179)
	case horizontal:
		sin, cos := sincos(float64(field / 2))
		return 2 * atan(sin/cos*height/width)
	case focalLength:
		return 2 * atan(height*millimetresPerInch/2/positive(o, "FocalLength", 34.893))
	}
	return field
}

// positive returns a property that makes no sense at or below zero.
func positive(o *object.Object, name string, fallback float64) float64 {
	if x := o.Float(name, fallback); x > 1e-12 {
		return x
	}
	return fallback
}

func (im *importer) light(o *object.Object) *asset.Draft {
	l := asset.Light{Color: [3]float32(floats(o.Vec3("Color", 1))), Intensity: float32(o.Float("Intensity", 100) / 100)}
	if o.Bool("EnableFarAttenuation", false) {
		l.Range = im.space.metres(positive(o, "FarAttenuationEnd", 0))
	}
	const point, directional, spot = 0, 1, 2
	switch o.Int("LightType", point) {
	case point:
	case directional:
		l.Kind, l.Range = asset.DirectionalLight, 0
	case spot:
		outer := min(positive(o, "OuterAngle", positive(o, "Cone angle", 45)), 180)
		inner := min(positive(o, "InnerAngle", positive(o, "HotSpot", 0)), outer)
		l.Kind, l.InnerCone, l.OuterCone = asset.SpotLight, float32(inner/2), float32(outer/2)
	default:
		o.Warnf("an area or volume light becomes a point light")
	}
	return asset.LightType.Draft(l)
}
