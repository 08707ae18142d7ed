package gpu

import (
	"slices"

	"github.com/quarry/quarry/asset"
)

// A Mesh is one level of detail of a mesh on the GPU. Record and Tables are read-only,
// and are those that the buffers were made from, even while a replacement uploads.
type Mesh struct {
	Vertices, Indices, Deltas Object // zero if empty
	Level                     int    // which of Record.Levels this is
	Record                    *asset.Mesh
	Tables                    []byte
}

type meshInfo struct {
	record asset.Mesh
	tables []byte
}

const buffersPerLevel = 3

func describeMesh(m *asset.Mesh, tables []byte) Layout {
	levels := m.Levels.In(tables)
	resources := make([]Resource, 0, buffersPerLevel*len(levels))
	for i, l := range levels {
		vertices, deltas := int64(l.VertexCount), int64(m.Morphs.Count)*int64(m.MorphWidth)*4
		resources = append(resources,
			Resource{Level: i, Part: l.Vertices, Buffer: BufferSpec{VertexBuffer, vertices * int64(m.Stride)}},
			Resource{Level: i, Part: l.Indices, Buffer: BufferSpec{IndexBuffer, int64(l.IndexCount) * int64(l.IndexSize)}},
			Resource{Level: i, Part: l.Deltas, Buffer: BufferSpec{StorageBuffer, vertices * deltas}})
	}
	return Layout{Levels: len(levels), Resources: resources, Info: &meshInfo{*m, slices.Clone(tables)}}
}

// MeshOf returns the usable level of a mesh that is nearest to the given one.
// It returns false if there is none yet, or if u is not a mesh.
func MeshOf(u *Upload, level int) (Mesh, bool) {
	info, isMesh := u.Layout().Info.(*meshInfo)
	level, ok := u.Nearest(level)
	if !isMesh || !ok {
		return Mesh{}, false
	}
	i := buffersPerLevel * level
	return Mesh{u.Object(i), u.Object(i + 1), u.Object(i + 2), level, &info.record, info.tables}, true
}
