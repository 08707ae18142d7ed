package loaders

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/names"
)

// Locate finds the file that the source calls written: a path relative to the
// source's folder, with either kind of slash and in any case. One that is absolute,
// leaves the root or does not exist is sought by ever shorter endings, down to its
// file name, from the source's folder; an absolute one also from the root.
// Making the result a dependency of a draft is enough to have that file cooked too.
// If there is no such file, the error is an fs.ErrNotExist.
func (s *Source) Locate(written string) (asset.Dep, error) {
	return s.LocateFrom(s.Name, written)
}

// LocateFrom is Locate for a path that stands in the side file from.
func (s *Source) LocateFrom(from, written string) (asset.Dep, error) {
	folder, file := path.Dir(from), names.Clean(written)
	missing := finder.Outside(written, s.project.Root)
	if joined := path.Join(folder, file); !isAbsolute(file) && fs.ValidPath(joined) {
		dep, err := s.project.Find(joined)
		if !errors.Is(err, fs.ErrNotExist) {
			return dep, err
		}
		missing = err
	}
	var places []string
	for _, ending := range endings(file) {
		places = append(places, path.Join(folder, ending))
		if isAbsolute(file) && strings.Contains(ending, "/") {
			places = append(places, ending)
		}
	}
	for _, place := range places {
		if dep, err := s.project.Find(place); !errors.Is(err, fs.ErrNotExist) {
			return dep, err
		}
	}
	return asset.Dep{}, missing
}

func isAbsolute(file string) bool {
	const afterDrive = 1
	return strings.HasPrefix(file, "/") || strings.Index(file, ":") == afterDrive
}

// endings returns the last few steps of a clean path, and then ever fewer.
func endings(file string) (list []string) {
	const most = 6
	steps := strings.Split(file, "/")
	for steps = steps[max(len(steps)-most, 0):]; len(steps) > 0; steps = steps[1:] {
		if ending := strings.Join(steps, "/"); fs.ValidPath(ending) && !isAbsolute(ending) {
			list = append(list, ending)
		}
	}
	return list
}
