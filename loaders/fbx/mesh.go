package fbx

import (
	"cmp"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/internal/polygon"
	"github.com/quarry/quarry/simd"
)

// A mesh is what instances need to know of a Geometry that has been converted.
type mesh struct {
	dep       asset.Dep
	submeshes []submesh
	skin      *skin
	channels  []shapeChannel
	morphs    int
	users     []*node
}

type submesh struct {
	material int // a position among the materials of each instance
	slot     string
	shared   asset.Dep // the mesh's own material, which is its first user's
}

// A surface is a Geometry being converted. Each corner of each polygon becomes one vertex.
type surface struct {
	*object.Object
	im    *importer
	space *space
	size  int64 // the bytes that are reserved for its mesh

	points  []simd.Vec3 // the control points, in Quarry's space
	corners []uint32    // the control point of each corner
	starts  []int       // the first corner of each polygon, and then the number of corners
	streams []asset.Stream
}

func (im *importer) readMeshes(surfaces []*surface) error {
	geometries := make([]*object.Object, len(surfaces))
	for i, s := range surfaces {
		geometries[i] = s.Object
	}
	im.morphed = map[*object.Object][]*mesh{}
	for i, label := range labels("mesh", geometries) {
		if err := im.readMesh(surfaces[i], label); err != nil {
			return err
		}
		surfaces[i] = nil
	}
	return nil
}

func (im *importer) readMesh(s *surface, label string) (err error) {
	if err := s.readPolygons(); err != nil || len(s.corners) == 0 {
		return err
	}
	m, data := &mesh{}, asset.MeshData{}
	s.readLayers()
	if m.skin, err = s.readSkin(); err != nil {
		return err
	}
	if m.channels, data.Morphs, err = s.readShapes(); err != nil {
		return err
	}
	m.morphs = len(data.Morphs)
	for _, c := range m.channels {
		im.morphed[c.Object] = append(im.morphed[c.Object], m)
	}

	users, materialCount := s.Parents("Model", ""), 0
	for _, user := range users {
		n := im.nodeOf[user]
		if materialCount = max(materialCount, len(n.materials)); n.geometry == s.Object {
			n.mesh, m.users = m, append(m.users, n)
		}
	}
	groups, err := s.primitives(s.polygonMaterials(materialCount))
	if err != nil {
		return s.Errorf("%w", err)
	}
	level := asset.Geometry{Streams: s.streams}
	for _, g := range slices.SortedFunc(maps.Keys(groups), group.compare) {
		shared := im.materialAt(im.nodeOf[users[0]].materials, g.material)
		if err := im.reserve(s.Object, &s.size, int64(len(shared.slot))); err != nil {
			return err
		}
		m.submeshes = append(m.submeshes, submesh{g.material, shared.slot, shared.dep})
		data.Submeshes = append(data.Submeshes, asset.SubmeshData{Slot: shared.slot, Material: shared.dep, Topology: g.topology})
		level.Indices = append(level.Indices, groups[g])
	}
	data.Levels = []asset.Geometry{level}
	d, err := data.Draft()
	if err != nil {
		return s.Errorf("%w", err)
	}
	d.Props = s.UserProps()
	m.dep = im.addPart(label, d)
	return nil
}

// readPolygons reads the control points and the corners, and makes the position stream.
func (s *surface) readPolygons() error {
	coordinates, indices := s.Record.Child("Vertices").Floats(), s.Record.Child("PolygonVertexIndex").Ints()
	if len(coordinates)%3 != 0 {
		return s.Errorf("%d coordinates are not a whole number of vertices", len(coordinates))
	}
	s.points = make([]simd.Vec3, len(coordinates)/3)
	for i := range s.points {
		s.points[i] = s.space.point(vec3(coordinates[3*i:]))
	}
	s.corners, s.starts = make([]uint32, len(indices)), []int{0}
	stream := s.addStream(asset.Stream{Semantic: asset.Position, Width: 3})
	positions := vectors(stream)
	for corner, index := range indices {
		// The last corner of a polygon is stored as its complement.
		if index < 0 || corner == len(indices)-1 {
			s.starts = append(s.starts, corner+1)
		}
		point := max(index, ^index)
		if point >= int64(len(s.points)) {
			return s.Errorf("corner %d uses vertex %d of %d", corner, point, len(s.points))
		}
		s.corners[corner], positions[corner] = uint32(point), s.points[point]
	}
	if !allFinite(stream) {
		return s.Errorf("a position is not a finite number")
	}
	return nil
}

// addStream appends a stream of zeros, whose size has been reserved, and returns them.
func (s *surface) addStream(stream asset.Stream) []float32 {
	stream.Values = make([]float32, stream.Width*len(s.corners))
	s.streams = append(s.streams, stream)
	return stream.Values
}

// lacks reports whether a number names none of the control points.
func (s *surface) lacks(point int64) bool { return point < 0 || point >= int64(len(s.points)) }

func vectors(stream []float32) []simd.Vec3 { return raw.Slice[simd.Vec3](raw.Bytes(stream)) }

// A group identifies the primitives of one submesh.
type group struct {
	material int
	topology asset.Topology
}

func (g group) compare(h group) int {
	return cmp.Or(cmp.Compare(g.material, h.material), cmp.Compare(g.topology, h.topology))
}

// primitives returns the indices of each submesh. A polygon with two corners is a line, and with one a point.
func (s *surface) primitives(materials []int) (_ map[group][]uint32, err error) {
	groups := map[group][]uint32{}
	positions := vectors(s.streams[0].Values)
	var local []uint32
	for i, material := range materials {
		first, count := s.starts[i], s.starts[i+1]-s.starts[i]
		g := group{material, asset.Triangles}
		switch count {
		case 1:
			g.topology, local = asset.Points, append(local[:0], 0)
		case 2:
			g.topology, local = asset.Lines, append(local[:0], 0, 1)
		default:
			if local, err = polygon.Triangulate(local[:0], positions[first:first+count], s.im.allowance); err != nil {
				return nil, err
			}
		}
		if s.space.mirrored {
			slices.Reverse(local)
		}
		for j := range local {
			local[j] += uint32(first)
		}
		groups[g] = append(groups[g], local...)
	}
	return groups, nil
}
