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
}

type submesh struct {
	material int // a position among the materials of each instance
	slot     string
	shared   asset.Dep // the mesh's own material, which is its first user's
}

// A surface is a Geometry being converted. Each corner of each polygon becomes one vertex.
type surface struct {
	*object.Object
	space   *space
	blender bool
	limits  asset.Limits
	size    int64 // the bytes of the streams so far

	points  []simd.Vec3 // the control points, in Quarry's space
	corners []uint32    // the control point of each corner
	starts  []int       // the first corner of each polygon, and then the number of corners
	streams []asset.Stream
}

func (im *importer) readMeshes() error {
	var geometries []*object.Object
	for _, g := range im.graph.All("Geometry") {
		switch {
		case len(g.Parents("Model", "")) == 0:
		case g.Kind == "Mesh":
			geometries = append(geometries, g)
		default:
			g.Parents("Model", "")[0].Warnf("its %q geometry is left out: convert it to polygons before exporting", g.Kind)
		}
	}
	im.meshes = make(map[*object.Object]*mesh, len(geometries))
	for i, label := range labels("mesh", geometries) {
		if err := im.readMesh(geometries[i], label); err != nil {
			return err
		}
	}
	return nil
}

// meshOf returns the mesh of a node, or nil.
func (im *importer) meshOf(n *node) *mesh {
	geometries := n.Children("Geometry", "Mesh")
	if len(geometries) == 0 {
		return nil
	}
	if len(geometries) > 1 {
		n.Warnf("only the first of its %d geometries is used", len(geometries))
	}
	return im.meshes[geometries[0]]
}

func (im *importer) readMesh(geometry *object.Object, label string) (err error) {
	s := &surface{Object: geometry, space: &im.space, blender: im.blender, limits: im.src.Limits}
	if err := s.readPolygons(); err != nil || len(s.corners) == 0 {
		return err
	}
	m, data := &mesh{}, asset.MeshData{}
	if err := s.readLayers(); err != nil {
		return err
	}
	if m.skin, err = s.readSkin(im.nodeOf); err != nil {
		return err
	}
	if m.channels, data.Morphs, err = s.readShapes(); err != nil {
		return err
	}

	users, materialCount := geometry.Parents("Model", ""), 0
	for _, user := range users {
		materialCount = max(materialCount, len(user.Children("Material", "")))
	}
	level, groups := asset.Geometry{Streams: s.streams}, s.primitives(s.polygonMaterials(materialCount))
	first := users[0].Children("Material", "")
	for _, g := range slices.SortedFunc(maps.Keys(groups), group.compare) {
		shared := im.materialAt(first, g.material)
		m.submeshes = append(m.submeshes, submesh{g.material, shared.slot, shared.dep})
		data.Submeshes = append(data.Submeshes, asset.SubmeshData{Slot: shared.slot, Material: shared.dep, Topology: g.topology})
		level.Indices = append(level.Indices, groups[g])
	}
	data.Levels = []asset.Geometry{level}
	d, err := data.Draft()
	if err != nil {
		return geometry.Errorf("%w", err)
	}
	d.Props = geometry.UserProps()
	m.dep, im.meshes[geometry] = im.addPart(label, d), m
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
	stream, err := s.addStream(asset.Stream{Semantic: asset.Position, Width: 3}, len(indices))
	if err != nil {
		return err
	}
	positions := vectors(stream)
	s.corners, s.starts = make([]uint32, len(indices)), []int{0}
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
	if !finite(stream) {
		return s.Errorf("a position is not a finite number")
	}
	return nil
}

// addStream appends a stream of zeros, and returns them.
func (s *surface) addStream(stream asset.Stream, vertices int) ([]float32, error) {
	s.size += 4 * int64(stream.Width) * int64(vertices)
	if err := s.limits.CheckBytes(s.size); err != nil {
		return nil, s.Errorf("the size of its vertices: %w", err)
	}
	stream.Values = make([]float32, stream.Width*vertices)
	s.streams = append(s.streams, stream)
	return stream.Values, nil
}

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
func (s *surface) primitives(materials []int) map[group][]uint32 {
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
			local = polygon.Triangulate(local[:0], positions[first:first+count])
		}
		if s.space.mirrored {
			slices.Reverse(local)
		}
		for j := range local {
			local[j] += uint32(first)
		}
		groups[g] = append(groups[g], local...)
	}
	return groups
}
