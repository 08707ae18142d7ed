package gltf

import "github.com/quarry/quarry/asset"

// The modes of a primitive.
const (
	points = iota
	lines
	lineLoop
	lineStrip
	triangles
	triangleStrip
	triangleFan
)

var topologies = map[int]asset.Topology{
	points: asset.Points,
	lines:  asset.Lines, lineLoop: asset.Lines, lineStrip: asset.Lines,
	triangles: asset.Triangles, triangleStrip: asset.Triangles, triangleFan: asset.Triangles,
}

// indices returns a primitive as a plain list of points, lines or triangles, on the vertices of b.
func (im *importer) indices(primitive value, b block) (asset.Topology, []uint32) {
	topology, mode := code(primitive.Get("mode"), triangles, topologies), primitive.Get("mode").IntOr(triangles)
	list := im.corners(primitive, b)
	if mode == points || mode == lines || mode == triangles {
		whole := len(list) - len(list)%topology.Corners()
		if whole < len(list) {
			im.warnOnce(primitive, "indices after the last whole line or triangle are left out")
		}
		return topology, list[:whole]
	}
	im.reserve(primitive, len(list), 4*topology.Corners())
	return topology, expand(mode, list)
}

// corners returns a primitive's indices as they are stored, counted from the start of the mesh.
func (im *importer) corners(primitive value, b block) []uint32 {
	ref := primitive.Get("indices")
	if !ref.Exists() {
		im.reserve(primitive, b.count, 4)
		list := make([]uint32, b.count)
		for i := range list {
			list[i] = uint32(b.first + i)
		}
		return list
	}
	a := im.accessor(ref, scalar)
	if a.signed {
		ref.Failf("accessor %d should hold unsigned integers", ref.Int())
	}
	im.reserve(ref, a.count, 4)
	list := make([]uint32, a.count)
	a.each(func(i int, element []byte) { list[i] = a.bits(element) })
	for i, index := range list {
		if int64(index) >= int64(b.count) {
			ref.Failf("element %d of accessor %d is %d, which is beyond the %d vertices", i, ref.Int(), index, b.count)
		}
		list[i] += uint32(b.first)
	}
	return list
}

// expand turns a loop, a strip or a fan into a list.
func expand(mode int, run []uint32) []uint32 {
	list := make([]uint32, 0, len(run)*topologies[mode].Corners())
	for i := 1; i < len(run); i++ {
		switch {
		case mode == lineLoop || mode == lineStrip:
			list = append(list, run[i-1], run[i])
		case i == 1:
		case mode == triangleFan:
			list = append(list, run[i-1], run[i], run[0])
		case i%2 == 0:
			list = append(list, run[i-2], run[i-1], run[i])
		default:
			list = append(list, run[i-2], run[i], run[i-1])
		}
	}
	if mode == lineLoop && len(run) > 1 {
		list = append(list, run[len(run)-1], run[0])
	}
	return list
}
