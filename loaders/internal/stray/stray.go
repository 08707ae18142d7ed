// Package stray finds the textures that were moved after their model was exported.
package stray

import (
	"errors"
	"io/fs"
	"path"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// folders are where asset stores put the images of a model, from the model's own.
var folders = [...]string{"textures", "../textures"}

// Texture is the last resort for an image that could not be located, for the given
// cause. It looks in the customary folders, and warns of what it takes, since that
// is a guess. Otherwise it returns the cause.
func Texture(src *loaders.Source, written string, cause error) (asset.Dep, error) {
	if !errors.Is(cause, fs.ErrNotExist) {
		return asset.Dep{}, cause
	}
	for _, folder := range folders {
		if dep, err := src.Locate(path.Join(folder, path.Base(names.Clean(written)))); err == nil {
			src.Warnf("the texture %s is missing, so %v is used", names.Printable(written), dep)
			return dep, nil
		}
	}
	return asset.Dep{}, cause
}
