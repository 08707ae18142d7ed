package gltf

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
)

var projections = map[string]asset.Projection{"perspective": asset.Perspective, "orthographic": asset.Orthographic}

func (im *importer) camera(v value, label string) asset.Dep {
	c := asset.Camera{Projection: choice(v.Get("type"), "", projections)}
	if c.Projection == asset.Perspective {
		lens := v.Get("perspective")
		c.FieldOfView, c.Aspect = degrees(lens.Get("yfov")), lens.Get("aspectRatio").FloatOr(0)
		c.Near, c.Far = lens.Get("znear").Float(), lens.Get("zfar").FloatOr(0)
	} else {
		box := v.Get("orthographic")
		c.HalfHeight, c.Near, c.Far = box.Get("ymag").Float(), box.Get("znear").Float(), box.Get("zfar").Float()
		if aspect := box.Get("xmag").Float() / c.HalfHeight; !finite.Not(aspect) {
			c.Aspect = aspect
		}
	}
	return im.addPart(asset.CameraType.Draft(c), label, v)
}

// degrees reads an angle in radians.
func degrees(v value) float32 {
	angle := float32(v.Float64() * (180 / math.Pi))
	if finite.Not(angle) {
		v.Failf("is too large for an angle")
	}
	return angle
}
