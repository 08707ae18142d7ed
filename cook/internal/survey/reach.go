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
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		folded := names.FoldPath(pending[0])
		if f := files[folded]; f != nil && !reached[folded] {
			pending = append(pending, f.Needs...)
			for _, id := range f.IDs {
				pending = append(pending, owners[id])
			}
		}
		reached[folded] = true
	}
	return reached
}
