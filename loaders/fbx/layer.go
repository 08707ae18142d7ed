package fbx

import (
	"cmp"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/loaders/internal/srgb"
)

// maxSets is the most UV sets, and the most colour sets, that a mesh keeps.
const maxSets = 16

// A layerKind names the records of one kind of layer element.
type layerKind struct {
	element, values, indices string
	width                    int
}

var (
	normalLayer   = layerKind{"LayerElementNormal", "Normals", "NormalsIndex", 3}
	tangentLayer  = layerKind{"LayerElementTangent", "Tangents", "TangentsIndex", 3}
	binormalLayer = layerKind{"LayerElementBinormal", "Binormals", "BinormalsIndex", 3}
	uvLayer       = layerKind{"LayerElementUV", "UV", "UVIndex", 2}
	colorLayer    = layerKind{"LayerElementColor", "Colors", "ColorIndex", 4}
	smoothLayer   = layerKind{element: "LayerElementSmoothing", values: "Smoothing"}
	materialLayer = layerKind{element: "LayerElementMaterial", values: "Materials"}
)

// elements returns a geometry's layer elements of one kind that hold anything, in the order of their numbers.
func elements(geometry *object.Object, kind layerKind) []*tree.Node {
	var found []*tree.Node
	for _, n := range geometry.Record.All() {
		if n.Name == kind.element && n.Child(kind.values).Len() > 0 && n.Child("MappingInformationType").Text(0) != "NoMappingInformation" {
			found = append(found, n)
		}
	}
	slices.SortStableFunc(found, func(a, b *tree.Node) int { return cmp.Compare(a.Int(0), b.Int(0)) })
	if len(found) > maxSets {
		geometry.Warnf("only the first %d of its %d %s sets are kept", maxSets, len(found), kind.element)
	}
	return found[:min(len(found), maxSets)]
}

// readLayers makes the streams of normals, tangents, UVs and colours.
func (s *surface) readLayers() {
	s.readFrames()
	for set, element := range elements(s.Object, uvLayer) {
		uvs := s.addStream(asset.Stream{Semantic: asset.UV, Set: set, Width: 2})
		s.expand(uvs, element, uvLayer)
		for v := 1; v < len(uvs); v += 2 {
			uvs[v] = 1 - uvs[v]
		}
	}
	for set, element := range elements(s.Object, colorLayer) {
		colors := s.addStream(asset.Stream{Semantic: asset.Color, Set: set, Width: 4})
		for i := range colors {
			colors[i] = 1
		}
		s.expand(colors, element, colorLayer)
		for color := range slices.Chunk(colors, 4) {
			color[0], color[1], color[2] = srgb.Linear(color[0]), srgb.Linear(color[1]), srgb.Linear(color[2])
		}
	}
}

// readFrames makes the normals, and the tangents if there are binormals to give their handedness.
func (s *surface) readFrames() {
	n, t, b := elements(s.Object, normalLayer), elements(s.Object, tangentLayer), elements(s.Object, binormalLayer)
	if len(n) == 0 {
		s.smooth()
		return
	}
	normals := s.addStream(asset.Stream{Semantic: asset.Normal, Width: 3})
	s.directions(normals, n[0], normalLayer)
	if len(t) == 0 || len(b) == 0 {
		return
	}
	stream := s.addStream(asset.Stream{Semantic: asset.Tangent, Width: 4})
	tangents, binormals := make([]float32, len(normals)), make([]float32, len(normals))
	s.directions(tangents, t[0], tangentLayer)
	s.directions(binormals, b[0], binormalLayer)
	for i, tangent := range vectors(tangents) {
		switch side := vectors(normals)[i].Cross(tangent).Dot(vectors(binormals)[i]); {
		case side > 0:
			copy(stream[4*i:], []float32{tangent.X, tangent.Y, tangent.Z, 1})
		case side < 0:
			copy(stream[4*i:], []float32{tangent.X, tangent.Y, tangent.Z, -1})
		}
	}
}

func (s *surface) directions(dst []float32, element *tree.Node, kind layerKind) {
	s.expand(dst, element, kind)
	all := vectors(dst)
	for i, v := range all {
		all[i] = s.space.direction(v).Normalize()
	}
}

// expand writes each corner's value of a layer element to dst, leaving alone the corners that have none.
func (s *surface) expand(dst []float32, element *tree.Node, kind layerKind) {
	values, width := element.Child(kind.values).Floats(), kind.width
	var indices []int64
	if element.Child("ReferenceInformationType").Text(0) != "Direct" {
		indices = element.Child(kind.indices).Ints()
	}
	item, lost := s.mapping(element), 0
	for p := range len(s.starts) - 1 {
		for corner := s.starts[p]; corner < s.starts[p+1]; corner++ {
			i := item(p, corner)
			if len(indices) > 0 {
				if i >= 0 && i < int64(len(indices)) && indices[i] == -1 {
					continue // how a polygon says that it is not mapped
				}
				i = lookUp(indices, i)
			}
			if i < 0 || i >= int64(len(values)/width) {
				lost++
				continue
			}
			var value [4]float32
			for j, x := range values[int(i)*width:][:width] {
				value[j] = float32(x)
			}
			if !allFinite(value[:]) {
				lost++
				continue
			}
			copy(dst[corner*width:], value[:width])
		}
	}
	if lost > 0 {
		s.Warnf("%s has no valid value for %d of the %d corners", element.Name, lost, len(s.corners))
	}
}

// lookUp returns list[i], or -1 if there is none.
func lookUp(list []int64, i int64) int64 {
	if i < 0 || i >= int64(len(list)) {
		return -1
	}
	return list[i]
}

// mapping returns the function that gives a corner's position in a layer element, or -1.
func (s *surface) mapping(element *tree.Node) func(polygon, corner int) int64 {
	switch mode := element.Child("MappingInformationType").Text(0); mode {
	case "ByPolygonVertex":
		return func(_, corner int) int64 { return int64(corner) }
	case "ByVertice", "ByVertex", "ByControlPoint":
		return func(_, corner int) int64 { return int64(s.corners[corner]) }
	case "ByPolygon":
		return func(polygon, _ int) int64 { return int64(polygon) }
	case "AllSame":
		return func(_, _ int) int64 { return 0 }
	case "ByEdge":
		return s.edgeMapping()
	default:
		s.Warnf("%s has the unknown mapping %.40q", element.Name, mode)
		return func(_, _ int) int64 { return -1 }
	}
}

// edgeMapping gives each corner the edge that starts at it. The file lists an
// edge once, by a corner of one of the polygons that share it.
func (s *surface) edgeMapping() func(polygon, corner int) int64 {
	numbers := map[[2]uint32]int64{} // from 1
	for i, corner := range s.Record.Child("Edges").Ints() {
		if corner >= 0 && corner < int64(len(s.corners)) {
			after, _ := slices.BinarySearch(s.starts, int(corner)+1)
			numbers[s.edge(after-1, int(corner))] = int64(i) + 1
		}
	}
	return func(polygon, corner int) int64 { return numbers[s.edge(polygon, corner)] - 1 }
}

// next returns the corner that follows one in its polygon.
func (s *surface) next(polygon, corner int) int {
	if corner+1 == s.starts[polygon+1] {
		return s.starts[polygon]
	}
	return corner + 1
}

// edge returns the control points of the edge that starts at a corner, the lower one first.
func (s *surface) edge(polygon, corner int) [2]uint32 {
	a, b := s.corners[corner], s.corners[s.next(polygon, corner)]
	return [2]uint32{min(a, b), max(a, b)}
}

// polygonMaterials returns each polygon's position among count materials. One that names none of them gets the first.
func (s *surface) polygonMaterials(count int) []int {
	materials := make([]int, len(s.starts)-1)
	found := elements(s.Object, materialLayer)
	if len(found) == 0 || count < 2 {
		return materials
	}
	item, indices, lost := s.mapping(found[0]), found[0].Child(materialLayer.values).Ints(), false
	for p := range materials {
		switch i := lookUp(indices, item(p, s.starts[p])); {
		case i >= int64(count):
			lost = true
		case i > 0:
			materials[p] = int(i)
		}
	}
	if lost {
		s.Warnf("polygons that name none of its %d materials get the first", count)
	}
	return materials
}
