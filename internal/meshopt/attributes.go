package meshopt

import (
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
)

// attributes says how much an error in what vertices carry counts, as a distance
// in diagonals of the mesh.
type attributes struct {
	channels          []channel
	skin              [][2]asset.Stream // joints and weights
	normals, tangents []float32
	influences        []influence
}

// A channel is a stream that is interpolated.
type channel struct {
	asset.Stream
	fixed, perEdge float64 // what a squared error counts: so much, and so much of the step's squared length
}

type influence struct {
	joint  float32
	weight float64
}

// A wrong weight moves a vertex by about the length of its edges once the joint
// bends. Colours and a sliding texture are less noticeable than a change of shape.
const (
	skinCost  = 0.25
	colorCost = 0.1
	slideCost = 0.05
)

func newAttributes(g *asset.Geometry, indices []uint32, diagonal float64) attributes {
	var a attributes
	for _, s := range g.Streams {
		switch {
		case finite.FirstNot(s.Values) >= 0:
		case s.Morph > 0:
			if s.Semantic == asset.Position {
				a.channels = append(a.channels, channel{Stream: s, fixed: 1 / (diagonal * diagonal)})
			}
		case s.Semantic == asset.Normal && s.Set == 0 && s.Width == 3:
			a.normals = s.Values
		case s.Semantic == asset.Tangent && s.Set == 0 && s.Width == 4:
			a.tangents = s.Values
		case s.Semantic == asset.UV && s.Width == 2:
			a.channels = append(a.channels, channel{Stream: s, fixed: slideCost * min(areaPerUV(g, s, indices)/(diagonal*diagonal), 1)})
		case s.Semantic == asset.Color:
			a.channels = append(a.channels, channel{Stream: s, perEdge: colorCost})
		case s.Semantic == asset.Joints:
			if weights := g.Stream(asset.Weights, s.Set); weights != nil && weights.Width == s.Width {
				a.skin = append(a.skin, [2]asset.Stream{s, *weights})
			}
		}
	}
	return a
}

// areaPerUV returns the surface that a unit square of texture covers.
func areaPerUV(g *asset.Geometry, uvs asset.Stream, indices []uint32) float64 {
	positions := g.Positions()
	var surface, texture float64
	for t := range slices.Chunk(indices, 3) {
		var p, uv [3]vec
		for i, v := range t {
			p[i], uv[i] = widen(positions[v]), vec{x: float64(uvs.Values[2*int(v)]), y: float64(uvs.Values[2*int(v)+1])}
		}
		surface += p[1].sub(p[0]).cross(p[2].sub(p[0])).length()
		texture += math.Abs(uv[1].sub(uv[0]).cross(uv[2].sub(uv[0])).z)
	}
	if texture == 0 {
		return math.Inf(1)
	}
	return surface / texture
}

func (a *attributes) plain() bool { return len(a.channels)+len(a.skin) == 0 }

// difference returns the squared error of replacing vertex v by a blend of a triangle's vertices.
func (a *attributes) difference(v uint32, t [3]uint32, shares vec, edgeSquared float64) float64 {
	var total, worstMorph float64
	for i := range a.channels {
		c := &a.channels[i]
		var sum float64
		for k := range c.Width {
			value := func(v uint32) float64 { return float64(c.Values[int(v)*c.Width+k]) }
			d := value(v) - shares.dot(vec{value(t[0]), value(t[1]), value(t[2])})
			sum += float64(d * d)
		}
		if sum = float64(sum * (c.fixed + float64(c.perEdge*edgeSquared))); c.Morph > 0 {
			worstMorph = max(worstMorph, sum)
		} else {
			total += sum
		}
	}
	if len(a.skin) > 0 {
		a.influences = a.influences[:0]
		a.influence(v, -1)
		a.influence(t[0], shares.x)
		a.influence(t[1], shares.y)
		a.influence(t[2], shares.z)
		for _, in := range a.influences {
			total += float64(skinCost * edgeSquared * in.weight * in.weight)
		}
	}
	return total + worstMorph
}

// influence adds a share of a vertex's weights to a.influences, joint by joint.
func (a *attributes) influence(v uint32, share float64) {
	for _, set := range a.skin {
		joints, weights := &set[0], &set[1]
		for i := int(v) * joints.Width; i < int(v+1)*joints.Width; i++ {
			if !(weights.Values[i] > 0) {
				continue
			}
			at := slices.IndexFunc(a.influences, func(in influence) bool { return in.joint == joints.Values[i] })
			if at < 0 {
				at, a.influences = len(a.influences), append(a.influences, influence{joint: joints.Values[i]})
			}
			a.influences[at].weight += float64(share * float64(weights.Values[i]))
		}
	}
}

// likeness is higher the more alike two vertices are shaded.
func (a *attributes) likeness(v, w uint32) float64 {
	var sum float64
	if a.normals != nil {
		sum = vectorAt(a.normals, v).dot(vectorAt(a.normals, w))
	}
	if a.tangents != nil {
		s, t := a.tangents[4*int(v):], a.tangents[4*int(w):]
		sum += float64(0.1 * (vectorAt(s, 0).dot(vectorAt(t, 0)) + float64(s[3]*t[3])))
	}
	return sum
}
