package survey

import (
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// Reach returns the folded names of the roots, and of the files that they need,
// directly or through others.
func Reach(files map[string]*File, roots []string) map[string]bool {
	owners := map[handle.ID]string{}
	for _, f := range files {
		owners[f.ID] = f.Name
		for _, id := range f.Parts {
			owners[id] = f.Name
		}
	}
	reached := map[string]bool{}
	for todo := slices.Clone(roots); len(todo) > 0; todo = todo[1:] {
		folded := names.FoldPath(todo[0])
		if f := files[folded]; f != nil && !reached[folded] {
			todo = append(todo, f.Needs...)
			for _, id := range f.IDs {
				todo = append(todo, owners[id])
			}
		}
		reached[folded] = true
	}
	return reached
}
