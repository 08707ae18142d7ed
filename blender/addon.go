// Package blender holds Quarry's add-on for Blender, which docs/blender.md describes.
package blender

import (
	"archive/zip"
	"embed"
	"io"
	"io/fs"
	"time"
)

//go:embed io_scene_quarry/*.py io_scene_quarry/*.toml
var addon embed.FS

// Addon returns one folder, the add-on's Python package.
func Addon() fs.FS { return addon }

// WriteZip writes the add-on in the form that Blender installs. One release always writes the same bytes.
func WriteZip(w io.Writer) error {
	files, _ := fs.Glob(addon, "*/*") // the pattern is sound
	archive := zip.NewWriter(w)
	for _, name := range files {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		data, _ := addon.ReadFile(name)
		if _, err := file.Write(data); err != nil {
			return err
		}
	}
	return archive.Close()
}
