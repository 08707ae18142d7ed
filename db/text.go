package db

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/scenegraph/text"
)

// ReadText is Create for a scene, a material or any other of Quarry's text files,
// which is to have the given name. Its references are found in the database. Files
// supplies a scene's transform pack, and may be nil. Only the owner may call it.
func (d *DB) ReadText(name string, data []byte, files fs.FS) (handle.Handle, error) {
	drafts, err := text.Read(asset.Named(name), data, textSource{d, files}, d.options.Limits)
	if err != nil {
		return 0, err
	}
	return d.Create(drafts[0], drafts[1:]...)
}

// WriteText writes a transform and all below it as a canonical scene; see the
// graph's Describe. Lights, cameras and colliders that have no file of their own
// are written in place. Any other asset made at run time is only referred to, so use
// Save to keep those. The options may be zero. Only the owner may call it.
func (d *DB) WriteText(w io.Writer, node handle.Handle, o text.WriteOptions) error {
	if d.closed {
		return ErrClosed
	}
	scene, err := d.graph.Describe(node)
	if err != nil {
		return err
	}
	root, self := d.graph.Instance(node)
	typeOf := func(dep asset.Dep) string {
		h, _ := d.FindID(dep.ID)
		info, _ := d.Info(h)
		return info.Type
	}
	if o.Type == nil {
		o.Type = memoized(typeOf)
	}
	if o.Inline == nil {
		inlined := []string{asset.LightType.Name(), asset.CameraType.Name(), asset.ColliderType.Name()}
		o.Inline = memoized(func(dep asset.Dep) *asset.Draft {
			file, _ := names.Split(dep.Name)
			if file != "" && (root != node || file != d.Identify(self).Name) || !slices.Contains(inlined, typeOf(dep)) {
				return nil
			}
			draft, _ := textSource{DB: d}.Draft(dep) // one that cannot be loaded is referred to
			return draft
		})
	}
	return text.WriteScene(w, scene, o)
}

// memoized asks about each asset once, however many nodes have it.
func memoized[T any](ask func(asset.Dep) T) func(asset.Dep) T {
	answers := map[handle.ID]T{}
	return func(dep asset.Dep) T {
		answer, known := answers[dep.ID]
		if !known {
			answer = ask(dep)
			answers[dep.ID] = answer
		}
		return answer
	}
}

// textSource gives a text what it refers to.
type textSource struct {
	*DB
	files fs.FS
}

func (s textSource) Refer(reference string) (asset.Dep, error) {
	if !s.lock() {
		return asset.Dep{}, ErrClosed
	}
	defer s.mu.Unlock()
	if dep, ok := s.lookup(reference); ok {
		return dep, nil
	}
	if s.files != nil {
		if _, err := fs.Stat(s.files, names.Clean(reference)); err == nil {
			return asset.Named(reference), nil
		}
	}
	return asset.Dep{}, needs(asset.Dep{Name: reference}, ErrNotFound)
}

func (s textSource) Draft(dep asset.Dep) (*asset.Draft, error) {
	h, err := s.Load(context.Background(), dep.ID.String())
	if err != nil {
		return nil, err
	}
	defer s.Release(h)
	return s.DB.Draft(h)
}

func (s textSource) ReadFile(dep asset.Dep) ([]byte, error) {
	if s.files == nil {
		return nil, fmt.Errorf("%v is needed, and ReadText was given no files", dep)
	}
	return fs.ReadFile(s.files, dep.Name)
}
