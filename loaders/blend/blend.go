// Package blend loads .blend files, by having the local Blender run Quarry's add-on.
// docs/formats/blend.md describes what a build reads and when it converts again.
package blend

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/blenderapp"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/blend/internal/container"
	"github.com/quarry/quarry/serialize/pak"
)

// Loader reads .blend files. It has no Sniff, which would also claim Blender's backups.
var Loader = &loaders.Loader{Name: "Blender", Version: 5, Tool: tool, Extensions: []string{".blend"}, Load: load}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	file, err := container.Read(src.Data, src.Limits)
	if err != nil {
		return nil, err
	}
	program, err := blenderapp.Find()
	if err != nil {
		return nil, fmt.Errorf("%w; or list the file under (ignore ...) in quarry.project", err)
	}
	folder, err := os.MkdirTemp("", "quarry-blend-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	v := visit{src: src, folder: folder}
	if err := v.prepare(file); err != nil {
		return nil, err
	}
	if err := v.run(program); err != nil {
		return nil, err
	}
	return readPak(v.output(), src)
}

// readPak returns what the add-on has written, the source's own scene first.
func readPak(path string, src *loaders.Source) ([]*asset.Draft, error) {
	r, err := pak.Open(path, pak.Options{Limits: src.Limits})
	if err != nil {
		return nil, fmt.Errorf("what Blender exported cannot be read: %w", err)
	}
	defer r.Close()
	var scene, parts []*asset.Draft
	for e := range r.Entries("") {
		d, err := e.Draft()
		if err == nil {
			err = checkSides(d, src.Limits)
		}
		switch {
		case err != nil:
			return nil, err
		case d.ID == src.ID:
			scene = append(scene, d)
		default:
			parts = append(parts, d)
		}
	}
	return append(scene, parts...), nil
}

func checkSides(d *asset.Draft, limits asset.Limits) error {
	if t := asset.TextureType.Record(d); t != nil {
		if err := limits.CheckImageSide(int64(max(t.Width, t.Height))); err != nil {
			return fmt.Errorf("%v: %w", d.Dep(), err)
		}
	}
	return nil
}
