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
// request finishes the move. Every change goes through the root, so a link that is
// made after the plan cannot lead one outside.
func (p *Plan) Apply(ctx context.Context) error {
	root, err := os.OpenRoot(p.tree.Root)
	if err != nil {
		return tree.About(p.tree.Root, err)
	}
	defer root.Close()
	steps := p.steps(root)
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

func (p *Plan) steps(root *os.Root) (steps []step) {
	for folder := path.Dir(p.New); folder != "."; folder = path.Dir(folder) {
		if !exists(root, folder) {
			steps = slices.Insert(steps, 0, step{
				func() error { return about(folder, root.Mkdir(folder, 0o777)) },
				func() error { return about(folder, root.Remove(folder)) },
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.edits)) {
		e := p.edits[name]
		steps = append(steps, step{
			func() error { return p.replace(root, name, e.old, e.new) },
			func() error { return p.replace(root, name, e.new, e.old) },
		})
	}
	for _, r := range p.Renames {
		steps = append(steps, step{func() error { return rename(root, r) }, func() error { return rename(root, r.reverse()) }})
	}
	return steps
}

func exists(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return err == nil
}

func about(name string, err error) error {
	if err != nil {
		return tree.About(name, err)
	}
	return nil
}

// replace changes a file's text, unless someone else has. Nil stands for no file.
func (p *Plan) replace(root *os.Root, name string, old, text []byte) error {
	found, err := p.locate(name)
	if err != nil {
		return err
	}
	now, err := root.ReadFile(found.name)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return tree.About(name, err)
	case (err == nil) != (old != nil) || !bytes.Equal(now, old):
		return fmt.Errorf("%s has just been changed by something else: try again", names.Printable(name))
	case text == nil:
		return about(name, root.Remove(found.name))
	}
	return atomicfile.WriteIn(root, found.name, func(f *os.File) error {
		_, err := f.Write(text)
		return err
	})
}

func rename(root *os.Root, r Rename) error {
	if names.FoldPath(r.Old) != names.FoldPath(r.New) && exists(root, r.New) {
		return fmt.Errorf("%s has just been made by something else, and is never overwritten", names.Printable(r.New))
	}
	err := root.Rename(r.Old, r.New)
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("%s cannot become %s: %w", names.Printable(r.Old), names.Printable(r.New), failed.Err)
	}
	return err
}
