package fbx

import (
	"cmp"

	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// planMeshes returns a surface for each geometry in use. It reserves the sizes that
// the file declares, so that one beyond the limits is refused before any mesh is made.
func (im *importer) planMeshes() (surfaces []*surface, err error) {
	for _, g := range im.graph.All("Geometry") {
		switch users := g.Parents("Model", ""); {
		case len(users) == 0:
		case g.Kind == "Mesh":
			s := &surface{Object: g, im: im, space: &im.space}
			if err := s.plan(); err != nil {
				return nil, err
			}
			surfaces = append(surfaces, s)
		default:
			users[0].Warnf("its %.40q geometry is left out: convert it to polygons before exporting", g.Kind)
		}
	}
	return surfaces, nil
}

// plan reserves all but the streams of a skin, whose number shows only in its weights.
func (s *surface) plan() error {
	const indexWidth, cornerWork, pointWork = 3, 128, 4
	corners, coordinates := s.Record.Child("PolygonVertexIndex").Len(), s.Record.Child("Vertices").Len()
	if corners == 0 {
		return nil
	}
	count := func(kind layerKind) int { return len(elements(s.Object, kind)) }
	width, shaded := 3+indexWidth+2*count(uvLayer)+4*count(colorLayer), count(normalLayer)+count(smoothLayer) > 0
	if shaded {
		width += 3
	}
	if min(count(normalLayer), count(tangentLayer), count(binormalLayer)) > 0 {
		width += 4
	}
	morphs, morphWidth := 0, 3
	for _, deformer := range s.Children("Deformer", "BlendShape") {
		if err := s.im.visit(deformer); err != nil {
			return err
		}
		for _, channel := range deformer.Children("Deformer", "BlendShapeChannel") {
			if err := cmp.Or(s.im.visit(channel), s.im.charge(channel, int64(len(channel.Name)))); err != nil {
				return err
			}
			for _, shape := range channel.Children("Geometry", "Shape") {
				if err := s.planShape(shape, allowance.Size(coordinates, pointWork)); err != nil {
					return err
				}
				if morphs++; shaded && turnsOf(shape) != nil {
					morphWidth = 6
				}
			}
		}
	}
	return cmp.Or(s.im.reserve(s.Object, &s.size, allowance.Size(corners, 4*(width+morphs*morphWidth))),
		s.im.charge(s.Object, allowance.Size(corners, cornerWork)))
}

func (s *surface) planShape(shape *object.Object, work int64) error {
	const morphWork = 512
	return cmp.Or(s.im.visit(shape), s.im.charge(shape, work+morphWork+int64(len(shape.Name))))
}
