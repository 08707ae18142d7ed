// Package obj loads Wavefront OBJ models with their MTL material libraries.
// docs/formats/obj.md says what is read, and how it maps to assets.
package obj

import (
	"fmt"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// Loader gives a scene with a node for each object and group, and then the
// meshes and materials of those nodes.
var Loader = &loaders.Loader{Name: "OBJ", Version: 4, Extensions: []string{".obj"}, Load: load}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	m, err := parse(src)
	if err != nil {
		return nil, err
	}
	if len(m.elements) == 0 {
		src.Warnf("the file has no geometry")
	}
	m.smooth()
	submeshes, materials := loadMaterials(src, m)

	var nodeNames, meshNames []string
	for _, n := range m.nodes {
		if nodeNames = append(nodeNames, n.name); len(n.elements) > 0 {
			meshNames = append(meshNames, n.name)
		}
	}
	nodeLabels, meshLabels := loaders.Labels("node", nodeNames), loaders.Labels("mesh", meshNames)
	scene, builder := asset.NewScene(), newMeshBuilder(m, submeshes, src.Limits, allowance.New(src.Limits, len(src.Data)))
	var meshes []*asset.Draft
	for i, n := range m.nodes {
		row := asset.Node{Parent: n.parent, Name: n.name, Key: asset.KeyOf(nodeLabels[i]), Local: simd.Identity()}
		if len(n.elements) > 0 {
			mesh, err := builder.build(n.elements)
			if err != nil {
				return nil, fmt.Errorf("the mesh %.200q: %w", n.name, err)
			}
			mesh.As(src.Part(meshLabels[len(meshes)]))
			meshes, row.Assets = append(meshes, mesh), []asset.Attachment{{Asset: mesh.Dep()}}
		}
		scene.Add(row)
	}
	main, err := scene.Draft()
	if err != nil {
		return nil, err
	}
	return append(append([]*asset.Draft{main.As(src.Dep)}, meshes...), materials...), nil
}

// loadMaterials returns how a submesh refers to each of the model's materials,
// and the drafts of those that a library defines.
func loadMaterials(src *loaders.Source, m *model) (submeshes []asset.SubmeshData, drafts []*asset.Draft) {
	submeshes = make([]asset.SubmeshData, 1+len(m.materials))
	if len(m.materials) == 0 {
		return submeshes, nil
	}
	lib := openLibraries(src, m.libraries)
	var undefined []string
	for i, label := range loaders.Labels("material", m.materials) {
		s := &submeshes[1+i]
		s.Slot = strings.TrimPrefix(label, "material/")
		if def := lib.find(m.materials[i]); def != nil {
			s.Material = src.Part(label)
			drafts = append(drafts, def.draft(lib).As(s.Material))
		} else {
			undefined = append(undefined, m.materials[i])
		}
	}
	if len(undefined) > 0 && !lib.incomplete {
		src.Warnf("no material library defines %s, so the default material is used", some(undefined))
	}
	return submeshes, drafts
}

// some quotes the first few of a list of names, for a message.
func some(list []string) string {
	const few = 5
	var quoted []string
	for _, name := range list[:min(len(list), few)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(list) > few {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(list)-few))
	}
	return strings.Join(quoted, ", ")
}
