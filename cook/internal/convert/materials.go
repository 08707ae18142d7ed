package convert

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/loaders"
)

// usesBy returns how d uses textures, if it is a material.
func usesBy(d *asset.Draft) (uses []Use) {
	if m := asset.MaterialType.Record(d); m != nil {
		for _, b := range m.Textures.In(d.Tables) {
			uses = append(uses, Use{b.Texture.In(d.Deps).ID, textures.UsageOf(m, b)})
		}
	}
	return uses
}

// normalSets holds the UV set of each material's normal map, where that is not the first.
type normalSets map[handle.ID]int

func normalSetsOf(drafts []*asset.Draft) normalSets {
	sets := normalSets{}
	for _, d := range drafts {
		if m := asset.MaterialType.Record(d); m != nil {
			for _, b := range m.Textures.In(d.Tables) {
				if b.Slot == asset.NormalsMap && b.UVSet > 0 {
					sets[d.ID] = int(b.UVSet)
				}
			}
		}
	}
	return sets
}

// of returns the set of each submesh of a mesh, up to the last whose set is not the first.
func (sets normalSets) of(d *asset.Draft) (list []int) {
	if mesh := asset.MeshType.Record(d); mesh != nil {
		for i, material := range d.Deps[:mesh.Submeshes.Count] {
			if set := sets[material.ID]; set > 0 {
				list = append(append(list, make([]int, i-len(list))...), set)
			}
		}
	}
	return list
}

// dropUnreadable takes from each material the textures that no loader reads.
func (c *conversion) dropUnreadable(file string, drafts []*asset.Draft) (warnings []error) {
	verdicts := map[asset.Dep]bool{}
	unreadable := func(image asset.Dep) bool {
		if _, known := verdicts[image]; !known && image.Name != "" && labelOf(image.Name) == "" {
			loader, err := c.project.LoaderFor(image.Name)
			if verdicts[image] = loader == nil && err == nil; verdicts[image] {
				cause := fmt.Errorf("the texture %v is left out: it is %w, so save it as PNG", image, loaders.ErrUnknownFormat)
				warnings = append(warnings, &loaders.Error{File: file, Err: cause})
			}
		}
		return verdicts[image]
	}
	for i, d := range drafts {
		if d.Type == asset.MaterialType.Name() {
			drafts[i] = withoutTextures(d, unreadable)
		}
	}
	return warnings
}

// withoutTextures returns a material that lacks the bindings of some images.
func withoutTextures(material *asset.Draft, drop func(image asset.Dep) bool) *asset.Draft {
	old := asset.MaterialType.Record(material)
	d, m := asset.MaterialType.New()
	var bindings []asset.TextureBinding
	for _, b := range old.Textures.In(material.Tables) {
		if image := b.Texture.In(material.Deps); !drop(image) {
			b.Texture = d.AddDep(image)
			bindings = append(bindings, b)
		}
	}
	if len(bindings) == int(old.Textures.Count) {
		return material
	}
	var shaders []asset.Ref
	for _, shader := range old.Shaders.In(material.Tables) {
		shaders = append(shaders, d.AddDep(shader.In(material.Deps)))
	}
	*m = *old
	m.Textures, m.Shaders = asset.Append(&d.Tables, bindings), asset.Append(&d.Tables, shaders)
	d.Props = material.Props
	return d.As(material.Dep())
}
