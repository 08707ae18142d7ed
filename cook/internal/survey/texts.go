package survey

import (
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/loaders/scenetext"
)

// IsText reports whether a file's name is that of one of Quarry's texts that can hold references.
func IsText(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".meta" || strings.EqualFold(file, tree.ProjectFile) || slices.Contains(scenetext.Loader.Extensions, extension)
}

// referring has the forms that take a reference, each with how many strings precede that.
var referring = map[string]int{
	"prefab": 0, "instance": 0, "mesh": 0, "skin": 0, "light": 0, "camera": 0, "collider": 0, "audio": 0, "video": 0,
	"script": 0, "asset": 0, "material": 0, "texture": 0, "shader": 0, "from": 0, "animation": 0, "animgraph": 0,
	"transforms": 0, "clip": 1, "remap": 1,
}

// Redirect returns a text in which each reference by name is to the file that change
// returns for it. It needs only the syntax to be right, and no file to exist.
func Redirect(file string, text []byte, change func(file string) string) ([]byte, error) {
	if tree.IsForeignSidecar(text) {
		return text, nil
	}
	return texts.Rewrite(file, text, func(l texts.Literal) string {
		inner := len(l.Forms) - 1
		index, refers := referring[l.Forms[inner]]
		if !refers || index != l.Index || inner > 0 && l.Forms[inner-1] == "props" {
			return l.Value
		}
		if _, err := handle.ParseID(l.Value); err == nil {
			return l.Value
		}
		target, label := names.Split(l.Value)
		return names.Join(change(target), label)
	})
}
