package meshes

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/meshopt"
	"github.com/quarry/quarry/simd"
)

func vector(values []float32) simd.Vec3 { return simd.Vec3{X: values[0], Y: values[1], Z: values[2]} }

func setVector(dst []float32, v simd.Vec3) { dst[0], dst[1], dst[2] = v.X, v.Y, v.Z }

// lacking reports for each vertex whether it has no usable normal, or tangent,
// and whether that is so at any corner of a triangle.
func (l *level) lacking(semantic asset.Semantic) (vertices []bool, some bool) {
	s := l.need(semantic, 0, widths[semantic])
	vertices = make([]bool, len(l.Positions()))
	for v := range vertices {
		values := row(s, uint32(v))
		if vertices[v] = vector(values) == (simd.Vec3{}) || slices.ContainsFunc(values, notFinite); vertices[v] {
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
	morphs := l.Streams[len(l.Streams)-1].Morph
	for morph := 1; morph <= morphs; morph++ {
		l.need(asset.Normal, morph, 3)
	}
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
		return morphs == 0 && gap.Dot(gap) < 1e-10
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
	for morph := 1; morph <= morphs; morph++ {
		l.morphNormals(morph, func(v uint32) bool { return lacks[s.origin[v]] })
	}
	l.weld()
	return nil
}

// morphNormals keeps the normals that were filled in flat under a morph, as glTF requires.
func (l *level) morphNormals(morph int, filled func(v uint32) bool) {
	positions, moves, turns := l.Positions(), l.find(asset.Position, morph), l.find(asset.Normal, morph)
	moved := func(v uint32) simd.Vec3 { return positions[v].Add(vector(row(moves, v))) }
	for _, list := range l.triangles() {
		for t := range slices.Chunk(list, 3) {
			was := meshopt.Normal(positions[t[0]], positions[t[1]], positions[t[2]])
			if was == (simd.Vec3{}) {
				continue
			}
			is := meshopt.Normal(moved(t[0]), moved(t[1]), moved(t[2]))
			if is == (simd.Vec3{}) {
				is = was
			}
			for _, v := range t {
				if filled(v) {
					setVector(row(turns, v), is.Sub(was))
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
	corners, bySet, first := slices.Concat(lists...), map[*asset.Stream][][4]float32{}, 0
	s := l.split(asset.Tangent, func(a, b [4]float32) bool { return a == b })
	for submesh, list := range lists {
		uvs := l.tangentUVs(submesh)
		if bySet[uvs] == nil {
			bySet[uvs] = meshopt.Tangents(corners, *l.Stream(asset.Position, 0), *l.Stream(asset.Normal, 0), *uvs)
		}
		tangents := bySet[uvs][first:]
		for i, v := range list {
			if lacks[v] {
				s.give(&list[i], tangents[i])
			}
		}
		first += len(list)
	}
	if err := s.apply(); err != nil {
		return err
	}
	l.weld()
	return nil
}

// tangentUVs returns the UVs that a submesh's tangents follow.
func (l *level) tangentUVs(submesh int) *asset.Stream {
	if submesh < len(l.tangentSets) {
		if uvs := l.Stream(asset.UV, l.tangentSets[submesh]); uvs != nil && uvs.Width == 2 {
			return uvs
		}
	}
	return l.Stream(asset.UV, 0)
}
