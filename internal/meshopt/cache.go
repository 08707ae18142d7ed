package meshopt

// The order of triangles follows Forsyth, "Linear-Speed Vertex Cache
// Optimisation", 2006: the next triangle is the one whose vertices score most,
// by how lately they were used and by how few triangles they have left. The
// scores come from a search for the fewest misses in caches of 16 and 32 vertices.
var (
	recencyScore = [...]int32{106, 86, 86, 109, 96, 96, 125, 105, 103, 113, 109, 116, 113, 65, 91, 78}
	valenceScore = [...]int32{0, 143, 113, 87, 48, 41, 14}
)

// scanLimit bounds the triangles looked at around one vertex, so that a huge fan takes linear time.
const scanLimit = 24

// OrderForCache reorders the triangles of each list, in place, so that a GPU
// finds more of their vertices already transformed. A triangle keeps the order of its corners.
func OrderForCache(lists [][]uint32, vertexCount int) {
	o := cacheOrder{vertices: make([]cacheVertex, vertexCount)}
	for _, list := range lists {
		o.reorder(list)
	}
}

type cacheOrder struct {
	vertices []cacheVertex
	indices  []uint32
	corners  []uint32 // those not yet drawn, grouped by vertex
	places   []uint32 // where each corner is in corners, or none once drawn
	recent   []uint32 // vertices, the latest first
	spare    []uint32
}

type cacheVertex struct {
	start, left uint32 // its run of corners
	score       int32
}

func (v *cacheVertex) rescore(recency int32) {
	v.score = recency + valenceScore[min(int(v.left), len(valenceScore)-1)]
}

func (o *cacheOrder) reorder(list []uint32) {
	o.indices, o.recent = append(o.indices[:0], list...), o.recent[:0]
	o.groupCorners()
	unused := uint32(0) // no corner before this is left
	for done := 0; done < len(list); done += 3 {
		first := o.best()
		if first == none {
			for o.places[unused] == none {
				unused += 3
			}
			first = unused
		}
		copy(list[done:], o.indices[first:first+3])
		o.draw(first)
	}
}

func (o *cacheOrder) groupCorners() {
	o.corners, o.places = make([]uint32, len(o.indices)), make([]uint32, len(o.indices))
	for c, i := range o.indices {
		v := &o.vertices[i]
		o.places[c] = v.left
		v.left++
	}
	var total uint32
	for c, i := range o.indices {
		v := &o.vertices[i]
		if o.places[c] == 0 {
			v.start, total = total, total+v.left
			v.rescore(0)
		}
		o.places[c] += v.start
		o.corners[o.places[c]] = uint32(c)
	}
}

// best returns the first corner of the best triangle that has a recent vertex, or none.
func (o *cacheOrder) best() uint32 {
	best, highest := uint32(none), int32(-1)
	for _, i := range o.recent {
		v := &o.vertices[i]
		for _, c := range o.corners[v.start:][:min(v.left, scanLimit)] {
			first := c - c%3
			t := o.indices[first : first+3]
			if score := o.vertices[t[0]].score + o.vertices[t[1]].score + o.vertices[t[2]].score; score > highest {
				best, highest = first, score
			}
		}
	}
	return best
}

func (o *cacheOrder) draw(first uint32) {
	t := o.indices[first : first+3]
	for c := first; c < first+3; c++ {
		v := &o.vertices[o.indices[c]]
		v.left--
		last := o.corners[v.start+v.left]
		o.corners[o.places[c]], o.places[last] = last, o.places[c]
		o.places[c] = none
	}
	next := o.spare[:0]
	next = append(next, t...)
	for _, i := range o.recent {
		if i != t[0] && i != t[1] && i != t[2] {
			next = append(next, i)
		}
	}
	for age, i := range next {
		if age < len(recencyScore) {
			o.vertices[i].rescore(recencyScore[age])
		} else {
			o.vertices[i].rescore(0)
		}
	}
	o.recent, o.spare = next[:min(len(next), len(recencyScore))], o.recent
}
