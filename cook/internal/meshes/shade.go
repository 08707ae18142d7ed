package meshes

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/meshopt"
	"github.com/quarry/quarry/simd"
)

func vector(values []float32) simd.Vec3 { return simd.Vec3{X: values[0], Y: values[1], Z: values[2]} }

func setVector(dst []float32, v simd.Vec3) { dst[0], dst[1], dst[2] = v.X, v.Y, v.Z }

// lacking reports for each vertex whether it has no usable normal, or tangent,
// and whether that is so at any corner of a triangle.
func (l *level) lacking(semantic asset.Semantic) (vertices []bool, some bool) {
	s := l.need(semantic)
	vertices = make([]bool, len(l.Positions()))
	for v := range vertices {
		values := row(s, uint32(v))
		if vertices[v] = vector(values) == (simd.Vec3{}) || slices.ContainsFunc(values, finite.Not); vertices[v] {
			clear(values)
		}
	}
	return vertices, slices.ContainsFunc(l.triangles(), func(list []uint32) bool {
		return slices.ContainsFunc(list, func(v uint32) bool { return vertices[v] })
	})
}

// shade gives every corner of a triangle a normal and, if the mesh has UVs, a tangent.
func (l *level) shade() error {
	if !l.hasTriangles() {
		return nil
	}
	if err := l.fillNormals(); err != nil {
		return err
	}
	if uvs := l.Stream(asset.UV, 0); uvs == nil || uvs.Width != 2 {
		return nil
	}
	return l.fillTangents()
}

// fillNormals gives the corners without a normal that of their triangle.
func (l *level) fillNormals() error {
	lacks, some := l.lacking(asset.Normal)
	if !some {
		return nil
	}
	morphed := l.morphs(asset.Position)
	l.needMorphNormals()
	if tangents := l.Stream(asset.Tangent, 0); tangents != nil { // they went with some other normal
		for v := range lacks {
			if lacks[v] {
				clear(row(tangents, uint32(v)))
			}
		}
	}
	// The halves of a flat quad share vertices despite rounding, unless a morph may fold it.
	s := l.split(asset.Normal, func(a, b [4]float32) bool {
		gap := vector(a[:]).Sub(vector(b[:]))
		return !morphed && gap.Dot(gap) < 1e-10
	})
	positions := l.Positions()
	var idle []uint32 // vertices of triangles without area, for which any normal will do
	for _, list := range l.triangles() {
		for t := range slices.Chunk(list, 3) {
			n := meshopt.Normal(positions[t[0]], positions[t[1]], positions[t[2]])
			for i, v := range t {
				switch {
				case !lacks[v]:
				case n == simd.Vec3{}:
					idle = append(idle, v)
				default:
					s.give(&t[i], [4]float32{n.X, n.Y, n.Z})
				}
			}
		}
	}
	for _, v := range idle {
		if s.values[v] == [4]float32{} {
			s.values[v] = [4]float32{0, 1, 0}
		}
	}
	if err := s.apply(); err != nil {
		return err
	}
	if morphed {
		l.morphNormals(func(v uint32) bool { return lacks[s.origin[v]] })
	}
	l.weld()
	return nil
}

// morphNormals keeps the normals that were filled in flat under each morph, as glTF requires.
func (l *level) morphNormals(filled func(v uint32) bool) {
	type facet struct {
		corners []uint32
		normal  simd.Vec3
	}
	var facets []facet // no more than the vertices, since each has one of its own
	positions := l.Positions()
	for _, list := range l.triangles() {
		for t := range slices.Chunk(list, 3) {
			if n := meshopt.Normal(positions[t[0]], positions[t[1]], positions[t[2]]); n != (simd.Vec3{}) && slices.ContainsFunc(t, filled) {
				facets = append(facets, facet{t, n})
			}
		}
	}
	for i := range l.Streams {
		moves := &l.Streams[i]
		if moves.Morph == 0 || moves.Semantic != asset.Position {
			continue
		}
		turns := &l.Streams[i+1]
		moved := func(v uint32) simd.Vec3 { return positions[v].Add(vector(row(moves, v))) }
		for _, f := range facets {
			is := meshopt.Normal(moved(f.corners[0]), moved(f.corners[1]), moved(f.corners[2]))
			if is == (simd.Vec3{}) {
				is = f.normal
			}
			for _, v := range f.corners {
				if filled(v) {
					setVector(row(turns, v), is.Sub(f.normal))
				}
			}
		}
	}
}

func (l *level) fillTangents() error {
	lacks, some := l.lacking(asset.Tangent)
	if !some {
		return nil
	}
	lists := l.triangles()
	tangents := l.tangents(lists)
	s := l.split(asset.Tangent, func(a, b [4]float32) bool { return a == b })
	for _, list := range lists {
		for i, v := range list {
			if lacks[v] {
				s.give(&list[i], tangents[i])
			}
		}
		tangents = tangents[len(list):]
	}
	if err := s.apply(); err != nil {
		return err
	}
	l.weld()
	return nil
}

// tangents returns one for each corner of the lists, from the UV set that its submesh follows.
func (l *level) tangents(lists [][]uint32) (all []meshopt.Tangent) {
	uvs := map[int]asset.Stream{}
	for _, s := range l.Streams {
		if s.Semantic == asset.UV && s.Width == 2 {
			uvs[s.Set] = s
		}
	}
	corners, spans, first := slices.Concat(lists...), map[int][][2]int{}, 0
	for submesh, list := range lists {
		set := 0
		if submesh < len(l.tangentSets) && uvs[l.tangentSets[submesh]].Width != 0 {
			set = l.tangentSets[submesh]
		}
		spans[set], first = append(spans[set], [2]int{first, first + len(list)}), first+len(list)
	}
	for set := range spans { // in any order, since the spans are apart
		tangents := meshopt.Tangents(corners, *l.Stream(asset.Position, 0), *l.Stream(asset.Normal, 0), uvs[set])
		if all == nil {
			all = tangents
			continue
		}
		for _, span := range spans[set] {
			copy(all[span[0]:span[1]], tangents[span[0]:])
		}
	}
	return all
}
