package meshopt

import (
	"math"
	"slices"

	"github.com/quarry/quarry/simd"
)

// A Surface is triangles arranged for finding the nearest: sorted along a Z-order
// curve, under a binary tree of bounding boxes.
type Surface struct {
	positions []simd.Vec3
	triangles [][3]uint32
	boxes     []simd.Box // box i has the children 2i and 2i+1; the second half are the leaves
}

const leafSize = 4

// NewSurface keeps positions, but not indices.
func NewSurface(positions []simd.Vec3, indices []uint32) *Surface {
	centre, diagonal := extent(positions)
	keys := make([]uint64, len(indices)/3)
	for i := range keys {
		t := indices[3*i:]
		p := widen(positions[t[0]]).add(widen(positions[t[1]])).add(widen(positions[t[2]])).scale(1.0 / 3).sub(centre).scale(1 / diagonal)
		keys[i] = (spread(p.x)<<2|spread(p.y)<<1|spread(p.z))<<32 | uint64(i)
	}
	slices.Sort(keys)
	leaves := 1
	for leaves*leafSize < len(keys) {
		leaves *= 2
	}
	s := &Surface{positions, make([][3]uint32, len(keys)), slices.Repeat([]simd.Box{simd.EmptyBox()}, 2*leaves)}
	for i, key := range keys {
		s.triangles[i] = [3]uint32(indices[3*int(uint32(key)):])
		for _, v := range s.triangles[i] {
			box := &s.boxes[leaves+i/leafSize]
			*box = box.Include(positions[v])
		}
	}
	for i := leaves - 1; i > 0; i-- {
		s.boxes[i] = s.boxes[2*i].Union(s.boxes[2*i+1])
	}
	return s
}

// spread returns ten bits of a coordinate from -0.5 to 0.5, two zeros apart.
func spread(x float64) (bits uint64) {
	cell := uint64(min(max(x+0.5, 0), 1) * 1023)
	for i := range 10 {
		bits |= (cell >> i & 1) << (3 * i)
	}
	return bits
}

// Distance returns how far two surfaces over the same positions are from each
// other, where simple was made from full: the farthest that a vertex of full, or
// the centre or the middle of an edge of a triangle of simple, is from the other.
func Distance(full, simple *Surface) float32 {
	_, diagonal := extent(full.positions)
	floor := 1e-7 * diagonal // float32's own precision, below which it is not worth searching
	p := probe{surface: simple, farthest: floor * floor}
	seen := make([]bool, len(full.positions))
	for _, t := range full.triangles {
		if a, b, c := full.corners(t); b.sub(a).cross(c.sub(a)) == (vec{}) {
			continue // it was never drawn
		}
		for _, v := range t {
			if !seen[v] {
				seen[v] = true
				p.measure(widen(full.positions[v]))
			}
		}
	}
	p.surface, p.hint = full, 0
	for _, t := range simple.triangles {
		a, b, c := simple.corners(t)
		for _, sample := range [...]vec{a.add(b).add(c).scale(1.0 / 3), a.add(b).scale(0.5), b.add(c).scale(0.5), c.add(a).scale(0.5)} {
			p.measure(sample)
		}
	}
	return float32(math.Sqrt(p.farthest))
}

func (s *Surface) corners(t [3]uint32) (a, b, c vec) {
	return widen(s.positions[t[0]]), widen(s.positions[t[1]]), widen(s.positions[t[2]])
}

// A probe finds which of many points is farthest from a surface. It gives up on
// a point as soon as that is nearer than an earlier one. Its distances are squared.
type probe struct {
	surface           *Surface
	at                vec
	nearest, farthest float64
	hint              int // the leaf that was nearest to the last point
}

func (p *probe) measure(at vec) {
	p.at, p.nearest = at, math.Inf(1)
	node := p.hint + len(p.surface.boxes)/2
	for p.search(node, p.toBox(node)); node > 1 && p.nearest > p.farthest; node /= 2 {
		p.search(node^1, p.toBox(node^1))
	}
	p.farthest = max(p.farthest, p.nearest)
}

func (p *probe) search(node int, distance float64) {
	if distance >= p.nearest || p.nearest <= p.farthest {
		return
	}
	s := p.surface
	if leaf := node - len(s.boxes)/2; leaf >= 0 {
		for i := leaf * leafSize; i < min((leaf+1)*leafSize, len(s.triangles)) && p.nearest > p.farthest; i++ {
			a, b, c := s.corners(s.triangles[i])
			if d := toTriangle(p.at, a, b, c); d < p.nearest {
				p.nearest, p.hint = d, leaf
			}
		}
		return
	}
	near, far := 2*node, 2*node+1
	toNear, toFar := p.toBox(near), p.toBox(far)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	p.search(near, toNear)
	p.search(far, toFar)
}

func (p *probe) toBox(node int) float64 {
	box := &p.surface.boxes[node]
	below, above := widen(box.Min).sub(p.at), p.at.sub(widen(box.Max))
	gap := vec{outside(below.x, above.x), outside(below.y, above.y), outside(below.z, above.z)}
	return gap.dot(gap)
}

func outside(below, above float64) float64 {
	switch {
	case below > 0:
		return below
	case above > 0:
		return above
	}
	return 0
}

// barycentric returns the shares of a, b and c in the point of their plane that
// is nearest to p. It fails if the triangle has no area.
func barycentric(p, a, b, c vec) (shares vec, ok bool) {
	ab, ac, ap := b.sub(a), c.sub(a), p.sub(a)
	n := ab.cross(ac)
	size := n.dot(n)
	if size < 1e-200 {
		return vec{}, false
	}
	y, z := ap.cross(ac).dot(n)/size, ab.cross(ap).dot(n)/size
	return vec{1 - y - z, y, z}, true
}

func toTriangle(p, a, b, c vec) float64 {
	w, ok := barycentric(p, a, b, c)
	if ok && w.x >= 0 && w.y >= 0 && w.z >= 0 {
		gap := p.sub(a).sub(b.sub(a).scale(w.y)).sub(c.sub(a).scale(w.z))
		return gap.dot(gap)
	}
	return min(toSegment(p, a, b), toSegment(p, b, c), toSegment(p, c, a))
}

func toSegment(p, a, b vec) float64 {
	edge, gap := b.sub(a), p.sub(a)
	if along := gap.dot(edge); along > 0 {
		gap = gap.sub(edge.scale(min(along/edge.dot(edge), 1)))
	}
	return gap.dot(gap)
}
