package convert

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A Remap has a model use another material in place of one of its own.
type Remap struct {
	Name string // the material's label, without "material/"
	To   string // a root-relative name or a UUID
	Mention
}

// remap redirects the uses of a model's materials. The materials themselves stay,
// so that a replacement can be built on the one that it replaces.
func (c *conversion) remap(job Job, drafts []*asset.Draft) error {
	if len(job.Settings.Remaps) == 0 {
		return nil
	}
	uses := materialUses(drafts)
	var failures []error
	for _, remap := range job.Settings.Remaps {
		places, has := uses[remap.Name]
		if !has {
			if remap.Required {
				failures = append(failures, remap.wrap(Lacks(job.File, "material", remap.Name, slices.Sorted(maps.Keys(uses)))))
			}
			continue
		}
		to, err := c.refer(remap.To)
		if err != nil {
			failures = append(failures, remap.wrap(err))
		}
		for _, place := range places {
			*place = to
		}
	}
	return errors.Join(failures...)
}

// materialUses gives each draft a dependency list of its own, and returns the places
// in those lists that stand for each of the model's materials.
func materialUses(drafts []*asset.Draft) map[string][]*asset.Dep {
	uses, own := map[string][]*asset.Dep{}, map[handle.ID]string{}
	for _, d := range drafts {
		if name, ok := strings.CutPrefix(labelOf(d.Name), "material/"); ok {
			uses[name], own[d.ID] = nil, name
		}
	}
	for _, d := range drafts {
		d.Deps = slices.Clone(d.Deps)
		for i, dep := range d.Deps {
			if name, ok := own[dep.ID]; ok {
				uses[name] = append(uses[name], &d.Deps[i])
			}
		}
		// A model may name a material without defining it, as an OBJ without its MTL does.
		if mesh := asset.MeshType.Record(d); mesh != nil {
			for i, submesh := range mesh.Submeshes.In(d.Tables) {
				if slot := submesh.Slot.Text(d.Tables); slot != "" && i < len(d.Deps) && d.Deps[i].ID.IsZero() {
					uses[slot] = append(uses[slot], &d.Deps[i])
				}
			}
		}
	}
	return uses
}

func (c *conversion) refer(reference string) (asset.Dep, error) {
	if id, err := handle.ParseID(reference); err == nil {
		return asset.Dep{ID: id}, nil
	}
	file, label := names.Split(reference)
	dep, err := c.project.Find(file)
	if label != "" {
		dep = dep.Part(label)
	}
	return dep, err
}
