package fbx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/simd"
)

// A shapeChannel is one slider of a blend shape. It has a morph for its target
// and for each in-between shape, and fades from one to the next as it rises.
type shapeChannel struct {
	*object.Object
	stops []stop  // rising, with the base mesh among them
	rest  float64 // the percentage
}

// A stop is the percentage at which a morph is at full weight.
type stop struct {
	percent float64
	morph   int // -1 for the base mesh
}

// weigh sets the weights of the channel's morphs, which must be zero. Beyond its ends it extrapolates.
func (c *shapeChannel) weigh(weights []float32, percent float64) {
	i := 0
	for i+2 < len(c.stops) && percent > c.stops[i+1].percent {
		i++
	}
	from, to := c.stops[i], c.stops[i+1]
	share := 1.0
	if to.percent > from.percent {
		share = (percent - from.percent) / (to.percent - from.percent)
	}
	if from.morph >= 0 {
		weights[from.morph] = float32(1 - share)
	}
	if to.morph >= 0 {
		weights[to.morph] = float32(share)
	}
}

// readShapes makes the streams of every morph.
func (s *surface) readShapes() (channels []shapeChannel, morphs []asset.MorphData, err error) {
	var normals []simd.Vec3
	if stream := (&asset.Geometry{Streams: s.streams}).Stream(asset.Normal, 0); stream != nil {
		normals = vectors(stream.Values)
	}
	for _, deformer := range s.Children("Deformer", "BlendShape") {
		for _, o := range deformer.Children("Deformer", "BlendShapeChannel") {
			shapes, percents := o.Children("Geometry", "Shape"), o.Record.Child("FullWeights").Floats()
			field, _ := o.Record.Child("DeformPercent").Float(0)
			channel := shapeChannel{o, []stop{{0, -1}}, o.Float("DeformPercent", field)}
			for i, shape := range shapes {
				name, percent := shape.Name, 100*float64(i+1)/float64(len(shapes))
				if i == len(shapes)-1 {
					name = cmp.Or(withoutOwner(o.Name, deformer.Name), name)
				}
				var mask []float64
				if s.im.blender && len(shapes) == 1 {
					mask = percents // Blender keeps a shape key's vertex group there
				} else if len(percents) == len(shapes) && percents[i] != 0 && allFinite([]float32{float32(percents[i])}) {
					percent = percents[i]
				}
				channel.stops, morphs = append(channel.stops, stop{percent, len(morphs)}), append(morphs, asset.MorphData{Name: name})
				if err := s.readShape(shape, len(morphs), mask, normals); err != nil {
					return nil, nil, err
				}
			}
			if len(shapes) > 0 {
				slices.SortStableFunc(channel.stops, func(a, b stop) int { return cmp.Compare(a.percent, b.percent) })
				channels = append(channels, channel)
			}
		}
	}
	weights := make([]float32, len(morphs))
	for _, c := range channels {
		c.weigh(weights, c.rest)
	}
	if !allFinite(weights) {
		return nil, nil, s.Errorf("the weight of a blend shape is not a finite number")
	}
	for i := range morphs {
		morphs[i].Weight = weights[i]
	}
	return channels, morphs, nil
}

// withoutOwner turns "Face.Smile" into "Smile", if the owner is "Face".
func withoutOwner(name, owner string) string {
	if rest, ok := strings.CutPrefix(name, owner); ok && strings.HasPrefix(rest, ".") {
		return rest[1:]
	}
	return name
}

// turnsOf returns what a shape adds to normals, or nil if that is nothing.
func turnsOf(shape *object.Object) []float64 {
	turns := shape.Record.Child("Normals").Floats()
	if len(turns) != shape.Record.Child("Vertices").Len() || !slices.ContainsFunc(turns, func(x float64) bool { return x != 0 }) {
		return nil
	}
	return turns
}

// readShape makes the streams of one morph, counted from 1. A mask has a percentage for each of the shape's vertices.
func (s *surface) readShape(shape *object.Object, morph int, mask []float64, normals []simd.Vec3) error {
	points, offsets := shape.Record.Child("Indexes").Ints(), shape.Record.Child("Vertices").Floats()
	if len(offsets) != 3*len(points) {
		return shape.Errorf("%d coordinates for %d vertices", len(offsets), len(points))
	}
	if slices.ContainsFunc(points, s.lacks) {
		shape.Warnf("offsets of vertices that the mesh lacks are left out")
	}
	spread := func(semantic asset.Semantic, stored []float64, convert func(simd.Vec3) simd.Vec3) []simd.Vec3 {
		byPoint, deltas := make([]simd.Vec3, len(s.points)), vectors(s.addStream(asset.Stream{Semantic: semantic, Morph: morph, Width: 3}))
		for i, point := range points {
			if s.lacks(point) {
				continue
			}
			byPoint[point] = convert(vec3(stored[3*i:]))
			if len(mask) == len(points) {
				byPoint[point] = byPoint[point].Scale(float32(mask[i] / 100))
			}
		}
		for corner, point := range s.corners {
			deltas[corner] = byPoint[point]
		}
		return deltas
	}
	spread(asset.Position, offsets, s.space.point)
	turns := turnsOf(shape)
	if normals == nil || turns == nil {
		return nil
	}
	deltas := spread(asset.Normal, turns, s.space.direction)
	for i, delta := range deltas {
		// ZBrush writes offsets that cancel the normal, which would leave nothing to shade with.
		if length := normals[i].Add(delta).Length(); !(length > 0.1 && length < 10) {
			deltas[i] = simd.Vec3{}
		}
	}
	return nil
}
