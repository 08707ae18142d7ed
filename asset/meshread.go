package asset

import (
	"fmt"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
)

// ReadMesh checks a Mesh draft and unpacks a copy of it. It is the inverse of [MeshData.Draft].
func ReadMesh(d *Draft) (*MeshData, error) {
	mesh, err := checkedRecord(MeshType, d)
	if err != nil {
		return nil, err
	}
	m := &MeshData{}
	for i, s := range mesh.Submeshes.In(d.Tables) {
		m.Submeshes = append(m.Submeshes, SubmeshData{Slot: s.Slot.Text(d.Tables), Material: d.Deps[i], Topology: s.Topology})
	}
	for _, v := range mesh.Variants.In(d.Tables) {
		s := &m.Submeshes[v.Submesh]
		s.Variants = append(s.Variants, VariantData{v.Name.Text(d.Tables), v.Material.In(d.Deps)})
	}
	for _, morph := range mesh.Morphs.In(d.Tables) {
		m.Morphs = append(m.Morphs, MorphData{morph.Name.Text(d.Tables), morph.Weight})
	}
	for _, level := range mesh.Levels.In(d.Tables) {
		m.Levels = append(m.Levels, unpackLevel(d, mesh, &level))
	}
	return m, nil
}

// checkedRecord returns the record of a draft that is of type t and passes its checks.
func checkedRecord[T any](t Type[T], d *Draft) (*T, error) {
	if d.Type != t.Name() {
		return nil, fmt.Errorf("%v is a %s, not a %s", d.Dep(), names.Printable(d.Type), t.Name())
	}
	if err := builtin.Check(d); err != nil {
		return nil, err
	}
	return t.Record(d), nil
}

func unpackLevel(d *Draft, mesh *Mesh, level *MeshLevel) Geometry {
	g := Geometry{Error: level.Error}
	count, vertices := int(level.VertexCount), level.Vertices.In(d.Parts)
	for _, a := range mesh.Attributes.In(d.Tables) {
		s := Stream{Semantic: a.Semantic, Set: int(a.Set), Width: int(a.Width), Component: a.Component}
		s.Values = make([]float32, 0, count*s.Width)
		for v := range count {
			value := a.Read(vertices[v*int(mesh.Stride):])
			s.Values = append(s.Values, value[:s.Width]...)
		}
		g.Streams = append(g.Streams, s)
	}
	deltas, width := raw.Slice[float32](level.Deltas.In(d.Parts)), int(mesh.MorphWidth)
	for morph := range int(mesh.Morphs.Count) {
		for semantic := range width / 3 {
			s := Stream{Semantic: Semantic(semantic), Morph: morph + 1, Width: 3, Values: make([]float32, 0, 3*count)}
			for v := range count {
				s.Values = append(s.Values, deltas[(morph*count+v)*width+3*semantic:][:3]...)
			}
			g.Streams = append(g.Streams, s)
		}
	}
	indices := level.Indices.In(d.Parts)
	for _, r := range level.Ranges.In(d.Tables) {
		list := make([]uint32, r.Count)
		for i := range list {
			list[i] = level.Index(indices, int(r.First)+i)
		}
		g.Indices = append(g.Indices, list)
	}
	return g
}
