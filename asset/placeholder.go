package asset

import "slices"

// These make drafts of the very types that they belong to, so they cannot stand in the specs.
func init() {
	TextureType.info.placeholder = placeholderTexture
	MaterialType.info.placeholder = placeholderMaterial
	MeshType.info.placeholder = placeholderMesh
}

// placeholderTexture is grey, or for a failure checked in magenta and black.
func placeholderTexture(failed bool) *Draft {
	a, b := []byte{128, 128, 128, 255}, []byte{128, 128, 128, 255}
	if failed {
		a, b = []byte{255, 0, 255, 255}, []byte{0, 0, 0, 255}
	}
	d := TextureType.Draft(Texture{Width: 2, Height: 2, Layers: 1, Mips: 1, Format: RGBA8, Flags: SRGB})
	d.AddPart(slices.Concat(a, b, b, a))
	return d
}

// placeholderMaterial is matt grey, or for a failure unlit magenta.
func placeholderMaterial(failed bool) *Draft {
	m := DefaultMaterial()
	m.BaseColor, m.Metallic = [4]float32{0.22, 0.22, 0.22, 1}, 0
	if failed {
		m.BaseColor, m.Flags = [4]float32{1, 0, 1, 1}, Unlit
	}
	return MaterialType.Draft(m)
}

// placeholderMesh fills the box from -1 to 1, so that it can be fitted to the
// real mesh's bounds. It is that box, or for a failure the octahedron within it.
func placeholderMesh(failed bool) *Draft {
	corners := []float32{-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1}
	faces := []uint32{0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5}
	if failed {
		corners = []float32{1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1}
		faces = []uint32{0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5}
	}
	positions := Stream{Semantic: Position, Width: 3}
	normals := Stream{Semantic: Normal, Width: 3}
	indices := make([]uint32, len(faces))
	for i, corner := range faces {
		positions.Values, indices[i] = append(positions.Values, corners[3*corner:][:3]...), uint32(i)
	}
	for triangle := range slices.Chunk(positions.vectors(), 3) {
		n := triangle[1].Sub(triangle[0]).Cross(triangle[2].Sub(triangle[0])).Normalize()
		normals.Values = append(normals.Values, n.X, n.Y, n.Z, n.X, n.Y, n.Z, n.X, n.Y, n.Z)
	}
	mesh := MeshData{Submeshes: make([]SubmeshData, 1), Levels: []Geometry{{Streams: []Stream{positions, normals}, Indices: [][]uint32{indices}}}}
	d, err := mesh.Draft()
	if err != nil {
		panic(err)
	}
	return d
}
