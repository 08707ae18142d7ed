package move

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/names"
)

// A step is one change to the disk, with the way to take it back.
type step struct{ do, undo func() error }

// Apply makes the move, or after a failure takes back what it has done. Texts are
// written before anything is renamed, so that if the process is killed, the same
// request finishes the move.
func (p *Plan) Apply(ctx context.Context) error {
	steps := p.steps()
	for i, s := range steps {
		err := ctx.Err()
		if err == nil {
			err = s.do()
		}
		if err == nil {
			continue
		}
		for _, done := range slices.Backward(steps[:i]) {
			if failed := done.undo(); failed != nil {
				err = errors.Join(err, fmt.Errorf("a change could not be taken back: %w", failed))
			}
		}
		return err
	}
	return nil
}

func (p *Plan) steps() (steps []step) {
	for folder := path.Dir(p.New); folder != "."; folder = path.Dir(folder) {
		if at := p.osPath(folder); !exists(at) {
			steps = slices.Insert(steps, 0, step{func() error { return os.Mkdir(at, 0o777) }, func() error { return os.Remove(at) }})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.edits)) {
		e := p.edits[name]
		steps = append(steps, step{func() error { return p.replace(name, e.old, e.new) }, func() error { return p.replace(name, e.new, e.old) }})
	}
	for _, r := range p.Renames {
		steps = append(steps, step{func() error { return p.rename(r) }, func() error { return p.rename(r.reverse()) }})
	}
	return steps
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// replace changes a file's text, unless someone else has. Nil stands for no file.
func (p *Plan) replace(name string, old, text []byte) error {
	found, err := p.locate(name)
	if err != nil {
		return err
	}
	at := p.osPath(found.name)
	now, err := os.ReadFile(at)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return tree.About(name, err)
	case (err == nil) != (old != nil) || !bytes.Equal(now, old):
		return fmt.Errorf("%s has just been changed by something else: try again", names.Printable(name))
	case text == nil:
		return os.Remove(at)
	}
	return atomicfile.Write(at, func(f *os.File) error {
		_, err := f.Write(text)
		return err
	})
}

func (p *Plan) rename(r Rename) error {
	if names.FoldPath(r.Old) != names.FoldPath(r.New) && exists(p.osPath(r.New)) {
		return fmt.Errorf("%s has just been made by something else, and is never overwritten", names.Printable(r.New))
	}
	return os.Rename(p.osPath(r.Old), p.osPath(r.New))
}
