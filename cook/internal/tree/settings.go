package tree

import (
	"maps"
	"slices"

	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/profile"
)

// Settings lays over a profile the project file, the sidecars of the folders above
// a file, and then the file's own.
func (t *Tree) Settings(file string, p profile.Profile) (convert.Settings, error) {
	layers, err := t.layers(file)
	if err != nil {
		return convert.Settings{}, err
	}
	cooking := func(label string) profile.Cooking {
		layered := p
		for _, s := range layers {
			layered = layered.With(s.cooking).With(s.parts[label].cooking)
		}
		return layered.Cooking
	}
	parts, remaps := map[string]partOverride{}, map[string]convert.Remap{}
	for _, s := range layers {
		maps.Copy(parts, s.parts)
		maps.Copy(remaps, s.remaps)
	}
	settings := convert.Settings{Cooking: cooking("")}
	for _, label := range slices.Sorted(maps.Keys(parts)) {
		settings.Parts = append(settings.Parts, convert.PartSettings{Label: label, Cooking: cooking(label), Mention: parts[label].mention})
	}
	for _, name := range slices.Sorted(maps.Keys(remaps)) {
		settings.Remaps = append(settings.Remaps, remaps[name])
	}
	return settings, nil
}

// layers returns the sidecars that apply to a file, the nearest last.
func (t *Tree) layers(file string) ([]*sidecar, error) {
	layers := []*sidecar{t.top}
	for i, c := range file {
		if c == '/' {
			s, err := t.sidecar(file[:i]+".meta", folderSyntax)
			if err != nil {
				return nil, err
			}
			layers = append(layers, s)
		}
	}
	own, err := t.sidecar(file+".meta", fileSyntax)
	return append(layers, own), err
}
