package meshopt

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// A Tangent is a unit vector, and then 1 or -1 by which normal × tangent gives the bitangent.
type Tangent = [4]float32

// Tangents returns a tangent for each corner of the triangles, as MikkTSpace
// defines them (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008).
// The triangles around a vertex that are joined by edges, and agree on whether
// their UVs are mirrored, share the mean of their directions of rising U,
// weighted by angle. As in glTF, V runs down the image and the bitangent up it.
// Where the UVs give no direction, the tangent is any at right angles to the normal.
func Tangents(indices []uint32, positions, normals, uvs asset.Stream) []Tangent {
	class, first := Weld(positions, normals, uvs)
	t := tangentSpace{
		indices: Renumber(indices, class), first: first, positions: positions.Values, normals: normals.Values,
		faces: make([]tangentFace, len(indices)/3), out: make([]Tangent, len(indices)),
	}
	for f := range t.faces {
		t.faces[f] = t.face(t.indices[3*f:][:3], uvs.Values)
	}
	t.pairEdges()
	some := filled(len(first), none) // a corner at each vertex that has its tangent
	for c, v := range t.indices {
		if t.out[c][3] == 0 && t.faces[c/3].mapped {
			t.share(uint32(c))
			some[v] = min(some[v], uint32(c))
		}
	}
	for c, v := range t.indices {
		switch {
		case t.out[c][3] != 0:
		case some[v] != none:
			t.out[c] = t.out[some[v]]
		default:
			t.out[c] = tangent(vec{}, t.normal(v), 1)
		}
	}
	return t.out
}

type tangentSpace struct {
	indices            []uint32 // of distinct vertices
	first              []uint32 // where each of those is in the streams
	positions, normals []float32
	faces              []tangentFace
	twins              []uint32 // for each edge, the one that runs the other way, or none
	fan                []uint32
	out                []Tangent
}

type tangentFace struct {
	u         simd.Vec3 // the direction in which U rises
	sign      int8      // 0 until a face that is not mapped joins a neighbour
	mapped    bool      // it has an area in UV
	collapsed bool      // two corners are in one place, and it takes no part
}

func vectorAt(values []float32, v uint32) vec {
	x := values[3*int(v):][:3]
	return vec{float64(x[0]), float64(x[1]), float64(x[2])}
}

func (t *tangentSpace) position(v uint32) vec { return vectorAt(t.positions, t.first[v]) }
func (t *tangentSpace) normal(v uint32) vec   { return vectorAt(t.normals, t.first[v]).unit() }

func (t *tangentSpace) face(corners []uint32, uvs []float32) tangentFace {
	var p, uv [3]vec
	for i, v := range corners {
		at := uvs[2*int(t.first[v]):]
		p[i], uv[i] = t.position(v), vec{x: float64(at[0]), y: -float64(at[1])}
	}
	if p[0] == p[1] || p[1] == p[2] || p[2] == p[0] {
		return tangentFace{collapsed: true}
	}
	s1, s2 := uv[1].sub(uv[0]), uv[2].sub(uv[0])
	u := p[1].sub(p[0]).scale(s2.y).sub(p[2].sub(p[0]).scale(s1.y)).unit()
	switch area := s1.cross(s2).z; {
	case u != vec{} && area > 0:
		return tangentFace{u: u.narrow(), sign: 1, mapped: true}
	case u != vec{} && area < 0:
		return tangentFace{u: u.scale(-1).narrow(), sign: -1, mapped: true}
	}
	return tangentFace{}
}

func (t *tangentSpace) pairEdges() {
	t.twins = filled(len(t.indices), none)
	var waiting []uint32 // edges that all run the same way
	for corners := range edges(t.indices, len(t.first)) {
		waiting = waiting[:0]
		oldest := 0
		for _, c := range corners {
			switch {
			case t.faces[c/3].collapsed:
			case oldest < len(waiting) && t.indices[waiting[oldest]] != t.indices[c]:
				t.twins[c], t.twins[waiting[oldest]] = waiting[oldest], c
				oldest++
			default:
				waiting = append(waiting, c)
			}
		}
	}
}

// share gives one tangent to all the corners around a vertex that go with the given one.
func (t *tangentSpace) share(corner uint32) {
	v, sign := t.indices[corner], t.faces[corner/3].sign
	t.fan = t.fan[:0]
	join := func(c uint32) {
		if face := &t.faces[c/3]; t.out[c][3] == 0 && face.sign != -sign {
			face.sign, t.out[c][3] = sign, float32(sign)
			t.fan = append(t.fan, c)
		}
	}
	var sum vec
	at, normal := t.position(v), t.normal(v)
	join(corner)
	for i := 0; i < len(t.fan); i++ {
		c := t.fan[i]
		if twin := t.twins[c]; twin != none {
			join(after(twin))
		}
		if twin := t.twins[before(c)]; twin != none {
			join(twin)
		}
		side1, side2 := t.position(t.indices[before(c)]).sub(at), t.position(t.indices[after(c)]).sub(at)
		sum = sum.add(widen(t.faces[c/3].u).across(normal).unit().scale(angle(side1.across(normal), side2.across(normal))))
	}
	shared := tangent(sum, normal, float32(sign))
	for _, c := range t.fan {
		t.out[c] = shared
	}
}

func tangent(direction, normal vec, sign float32) Tangent {
	if direction = direction.unit(); direction == (vec{}) {
		if direction = (vec{x: 1}); math.Abs(normal.x) > 0.9 {
			direction = vec{z: 1}
		}
		direction = direction.across(normal).unit()
	}
	return Tangent{float32(direction.x), float32(direction.y), float32(direction.z), sign}
}
