package gltf

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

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

// planIndices returns a primitive on the vertices of b.
func (im *importer) planIndices(v value, b block) primitive {
	code(v.Get("mode"), triangles, topologies)
	p := primitive{value: v, mode: v.Get("mode").IntOr(triangles), first: b.first, count: b.count}
	if ref := v.Get("indices"); ref.Exists() {
		if p.indices = im.accessor(ref, scalar); p.indices.signed {
			ref.Failf("accessor %d should hold unsigned integers", ref.Int())
		}
	}
	return p
}

func (p primitive) isList() bool { return p.mode == points || p.mode == lines || p.mode == triangles }

// size returns the most bytes that p's indices take as a list.
func (p primitive) size() int64 {
	count := p.count
	if p.indices != nil {
		count = p.indices.count
	}
	if p.isList() {
		return allowance.Size(count, 4)
	}
	return allowance.Size(count, 4*topologies[p.mode].Corners())
}

// indices returns a primitive as a plain list of points, lines or triangles.
func (im *importer) indices(p primitive) []uint32 {
	list := p.corners()
	if !p.isList() {
		return expand(p.mode, list)
	}
	whole := len(list) - len(list)%topologies[p.mode].Corners()
	if whole < len(list) {
		im.warnOnce(p.value, "indices after the last whole line or triangle are left out")
	}
	return list[:whole]
}

// corners returns p's indices as they are stored, counted from the start of the mesh.
func (p primitive) corners() []uint32 {
	a := p.indices
	if a == nil {
		list := make([]uint32, p.count)
		for i := range list {
			list[i] = uint32(p.first + i)
		}
		return list
	}
	list := make([]uint32, a.count)
	a.each(func(i int, element []byte) { list[i] = a.bits(element) })
	for i, index := range list {
		if int64(index) >= int64(p.count) {
			ref := p.Get("indices")
			ref.Failf("element %d of accessor %d is %d, which is beyond the %d vertices", i, ref.Int(), index, p.count)
		}
		list[i] += uint32(p.first)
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
