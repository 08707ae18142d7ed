package watch

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/quarry/quarry/internal/home"
)

// Real returns a path from root with the links in it resolved, or "" if they lead outside.
func Real(root, name string) string {
	root = home.Resolve(root)
	inside, err := filepath.Rel(root, home.Resolve(filepath.Join(root, filepath.FromSlash(name))))
	if err != nil || !filepath.IsLocal(inside) {
		return ""
	}
	return filepath.ToSlash(inside)
}

// addAliases adds the names that the changed files have through a link to a folder. For a link
// that does not lead where it did before, it adds all the files that it had or has.
func (t *tree) addAliases(before map[string]string) {
	changed := t.changed
	for link, target := range t.links {
		if target == "" {
			continue
		}
		prefix := strings.TrimPrefix(target+"/", "./")
		for _, name := range changed {
			if rest, ok := strings.CutPrefix(name, prefix); ok {
				t.changed = append(t.changed, path.Join(link, rest))
			}
		}
		if before[link] != target {
			t.addAll(t.find(target), link)
		}
	}
	for link, target := range before {
		if target != "" && t.links[link] != target {
			t.addAll(t.find(target), link)
		}
	}
}

func (t *tree) addAll(f *folder, name string) {
	if f == nil {
		return
	}
	for base := range f.files {
		t.changed = append(t.changed, path.Join(name, base))
	}
	for base, inner := range f.folders {
		t.addAll(inner, path.Join(name, base))
	}
}
