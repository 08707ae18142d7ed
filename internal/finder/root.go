package finder

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/internal/home"
	"github.com/quarry/quarry/internal/names"
)

// ProjectFile is the name of the file that marks a project's root.
const ProjectFile = "quarry.project"

// MarkedRoot returns the nearest folder at or above an absolute one that has a project file, or "".
func MarkedRoot(folder string) string {
	for ; ; folder = filepath.Dir(folder) {
		if info, err := os.Stat(filepath.Join(folder, ProjectFile)); err == nil && !info.IsDir() {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
}

// CheckWithin fails if links lead a path of the OS out of a root.
func CheckWithin(root, path string) error {
	target := home.Resolve(path)
	if relative, err := filepath.Rel(home.Resolve(root), target); err != nil || !filepath.IsLocal(relative) {
		return fmt.Errorf("a link leads it to %s, outside the project root %s: give that path if you mean it", names.Printable(target), names.Printable(root))
	}
	return nil
}
