package text

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

var (
	projections    = sexpr.NewKeywords("perspective", "orthographic")
	cameraKeywords = cameraFields(&asset.Camera{}).keywords()
)

func cameraFields(c *asset.Camera) fields {
	return fields{
		{"fov", floatsOf(&c.FieldOfView)}, {"half-height", floatsOf(&c.HalfHeight)},
		{"aspect", floatsOf(&c.Aspect)}, {"near", floatsOf(&c.Near)}, {"far", floatsOf(&c.Far)},
	}
}

func defaultCamera(projection asset.Projection) *asset.Camera {
	if projection == asset.Orthographic {
		return &asset.Camera{Projection: projection, HalfHeight: 1, Near: 0.1, Far: 1000}
	}
	return &asset.Camera{FieldOfView: 60, Near: 0.1}
}

func (p *parser) camera() *asset.Draft {
	c := defaultCamera(asset.Projection(p.Choice(projections)))
	p.fields(cameraFields(c), cameraKeywords)
	return asset.CameraType.Draft(*c)
}

func (w printer) camera(d *asset.Draft) {
	c := asset.CameraType.Record(d)
	w.Open("camera")
	w.Word(projections.Word(int(c.Projection)))
	w.fields(cameraFields(c), cameraFields(defaultCamera(c.Projection)))
	w.Close()
}
