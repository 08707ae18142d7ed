// Package move renames a file or a folder of a project, and keeps IDs and references.
//
// A move is planned in memory, and tried by loading the sources that it concerns from
// a view of the tree as it would be. So it needs no knowledge of any model format to
// tell whether a relative path would break.
package move

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/cook/internal/survey"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/texts"
)

// A Request asks for a move. Its paths are relative to the root.
type Request struct {
	Old, New string
	Into     bool // New is a folder to move into, even if it has yet to be made
	Moved    bool // if Old is gone, New is surely what it was
	Strict   bool // the root is a guess, so a reference to a missing file is an error
}

// A Plan is a move that has been found to work.
type Plan struct {
	Rename
	Already   bool     // the file itself has been moved by other means
	Renames   []Rename // those to make: of the file or folder, and of its sidecar
	Pinned    []string // the sidecars that are given an ID, by their new paths
	Rewritten []string // the texts whose references change, by their new paths
	Warnings  []error

	tree    *tree.Tree
	history []Rename         // the renames that would undo what was done by other means
	edits   map[string]*edit // by the path on disk
	folders map[string]listing
}

// An edit changes a text. Old is nil for a new file.
type edit struct{ old, new []byte }

// New plans a move. It writes nothing.
func New(ctx context.Context, s survey.Surveyor, r Request) (*Plan, error) {
	p := &Plan{tree: s.Tree, edits: map[string]*edit{}, folders: map[string]listing{}}
	if err := p.choose(r); err != nil {
		return nil, err
	}
	s.Tree = p.tree.View(view{disk: p.tree.FS, renames: p.history})
	before := s.Tree
	seeds, texts, err := p.walk(ctx, before)
	if err != nil {
		return nil, err
	}
	files, err := s.All(ctx, append(before.List(ctx, ".").Sources, seeds...))
	if err != nil {
		return nil, err
	}
	var sources []*survey.File
	for _, folded := range slices.Sorted(maps.Keys(files)) {
		f := files[folded]
		if sources = append(sources, f); names.Hidden(f.Name) { // the walk has passed it by
			texts = append(texts, f.Name, f.Name+".meta")
		}
	}
	if err := errors.Join(p.rewrite(texts), p.pin(before, sources)); err != nil {
		return nil, err
	}
	if p.Already && !r.Moved && !p.wasMissed(sources) {
		return nil, fmt.Errorf("%s does not exist, and nothing refers to it: if it really has become %s, add --moved",
			names.Printable(p.Old), names.Printable(p.New))
	}
	s.Tree = p.tree.View(p.outcome())
	return p, p.try(ctx, before, s, sources, r.Strict)
}

// follow returns the name that a file will have, given its old one in any spelling.
func (p *Plan) follow(file string) (string, bool) {
	steps, depth := strings.Split(names.Clean(file), "/"), 1+strings.Count(p.Old, "/")
	if len(steps) < depth || names.FoldPath(path.Join(steps[:depth]...)) != names.FoldPath(p.Old) {
		return file, false
	}
	return path.Join(names.NFC(p.New), path.Join(steps[depth:]...)), true
}

// walk returns the sources that move, by their old names, and the paths of Quarry's
// texts. Unlike a build, it takes in what the project ignores.
func (p *Plan) walk(ctx context.Context, before *tree.Tree) (seeds, texts []string, err error) {
	err = fs.WalkDir(before.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		_, moves := p.follow(name)
		switch {
		case err != nil:
			return tree.About(name, err)
		case entry.IsDir() && name != "." && names.Hidden(name) && !moves && !strings.HasPrefix(p.Old, name+"/"):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0:
			return p.checkLink(p.onDisk(name))
		case !entry.Type().IsRegular():
		case survey.IsText(name) && (moves || !names.Hidden(name)):
			texts = append(texts, name)
			fallthrough
		default:
			if moves && (name == p.Old || !names.Hidden(strings.TrimPrefix(name, p.Old))) && before.IsSource(name) {
				seeds = append(seeds, name)
			}
		}
		return ctx.Err()
	})
	return seeds, texts, err
}

// onDisk returns where the file is now that had a name before the move.
func (p *Plan) onDisk(name string) string { return view{renames: p.history}.onDisk(name) }

// after returns where the file will be that is at a path now.
func (p *Plan) after(name string) string {
	for _, r := range p.Renames {
		if moved, ok := r.apply(name); ok {
			return moved
		}
	}
	return name
}

func (p *Plan) rewrite(texts []string) error {
	var failures []error
	for _, name := range texts {
		if name = p.onDisk(name); !survey.IsText(name) || p.edits[name] != nil {
			continue
		}
		old, err := p.tree.ReadFile(name)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				failures = append(failures, tree.About(name, err))
			}
			continue
		}
		text, err := survey.Redirect(name, old, func(file string) string { file, _ = p.follow(file); return file })
		if err != nil && mayMention(old, path.Base(p.Old)) {
			failures = append(failures, fmt.Errorf("%w (mend this first, since it may refer to %s)", err, names.Printable(p.Old)))
		} else if err == nil && !bytes.Equal(old, text) {
			p.edits[name], p.Rewritten = &edit{old, text}, append(p.Rewritten, p.after(name))
		}
	}
	return errors.Join(failures...)
}

// mayMention reports whether a text that cannot be parsed might hold a name, in any encoding.
func mayMention(text []byte, name string) bool {
	if strings.ContainsFunc(name, func(c rune) bool { return c > '~' || c < ' ' || c == '"' }) {
		return true
	}
	return bytes.Contains(bytes.ToLower(bytes.ReplaceAll(text, []byte{0}, nil)), []byte(strings.ToLower(name)))
}

// pin gives a sidecar with its ID to each source that moves, unless its new name gives that anyway.
func (p *Plan) pin(before *tree.Tree, sources []*survey.File) error {
	for _, f := range sources {
		name, moves := p.follow(f.Name)
		if !moves || !before.IsSource(f.Name) || names.FoldPath(name) == names.FoldPath(f.Name) {
			continue
		}
		if id, err := before.Pinned(f.Name); err != nil {
			return err
		} else if !id.IsZero() {
			continue
		}
		sidecar, err := p.sidecarOf(f.Name)
		if err != nil {
			return err
		}
		e, form := p.edits[sidecar.name], fmt.Sprintf(`(id "%v")`, f.ID)
		if e == nil && sidecar.exists {
			text, err := p.tree.ReadFile(sidecar.name)
			if err != nil {
				return tree.About(sidecar.name, err)
			}
			e = &edit{text, text}
		} else if e == nil {
			e = &edit{new: []byte("(meta)\n")}
		}
		if tree.IsForeignSidecar(e.new) {
			return fmt.Errorf("%s is Unity's, so it cannot keep the ID: remove it if Unity does not use this folder", names.Printable(sidecar.name))
		}
		if e.new, err = texts.Insert(sidecar.name, e.new, "meta", form); err != nil {
			return err
		}
		p.edits[sidecar.name], p.Pinned = e, append(p.Pinned, p.after(sidecar.name))
	}
	return nil
}

// sidecarOf returns where the sidecar of a source that moves is now, or is to be made.
func (p *Plan) sidecarOf(file string) (place, error) {
	left, err := p.locate(file + ".meta")
	if err != nil || left.exists {
		return left, err
	}
	if p.Already {
		file, _ = p.follow(file)
	}
	source, err := p.locate(file)
	if err != nil {
		return source, err
	}
	sidecar, err := p.locate(source.name + ".meta")
	if source.name == p.Old { // the new sidecar is made first, and then moves along
		p.Renames = append(p.Renames, Rename{sidecar.name, p.New + ".meta"})
	}
	return sidecar, err
}

// wasMissed reports whether anything shows that Old once existed.
func (p *Plan) wasMissed(sources []*survey.File) bool {
	moved := map[handle.ID]bool{}
	for _, f := range sources {
		if _, moves := p.follow(f.Name); moves {
			for _, id := range append(f.Parts, f.ID) {
				moved[id] = true
			}
		}
	}
	for _, f := range sources {
		for _, id := range f.IDs {
			if moved[id] {
				return true
			}
		}
	}
	return len(p.Rewritten)+len(p.Renames) > 0
}

// outcome returns the files as they will be.
func (p *Plan) outcome() view {
	v := view{p.tree.FS, p.Renames, map[string][]byte{}}
	for name, e := range p.edits {
		v.edits[p.after(name)] = e.new
	}
	return v
}
