package editor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
)

// ErrConflict is the cause when a file has changed under unsaved edits.
var ErrConflict = errors.New("it has changed on the disk since it was edited here: revert, or force the save")

// A Divergence is a document that differs from its file.
type Divergence struct {
	Name         string
	Transactions []string // the labels of what has been done since it was saved, in order; "undo " starts some
	Conflict     bool     // whether the file has changed meanwhile
}

// Divergent lists the documents that differ from their files, in order of name.
func (e *Editor) Divergent() (list []Divergence) {
	for _, s := range e.sortedSheets() {
		if !s.Divergent() {
			continue
		}
		d := Divergence{Name: s.name, Conflict: s.conflict}
		for _, step := range s.unsaved {
			if step.undone {
				step.label = "undo " + step.label
			}
			d.Transactions = append(d.Transactions, step.label)
		}
		list = append(list, d)
	}
	return list
}

// divergent returns those of the named documents that are, or all of them for no names.
func (e *Editor) divergent(files []string) (sheets []*sheet, err error) {
	if err := e.begin(); err != nil {
		return nil, err
	}
	named := map[*sheet]bool{}
	for _, name := range files {
		s := e.sheets[names.FoldPath(name)]
		if named[s] = true; s == nil {
			return nil, fmt.Errorf("%s has not been edited", names.Printable(name))
		}
	}
	return slices.DeleteFunc(e.sortedSheets(), func(s *sheet) bool { return !s.Divergent() || len(files) > 0 && !named[s] }), nil
}

// Save writes the named documents, or without names all, if they are divergent, and returns
// the names of those that it has written. Each file is replaced whole or not at all. One that
// fails does not stop the rest; if it has changed on the disk, the cause is [ErrConflict].
// The history stays.
func (e *Editor) Save(files ...string) (saved []string, err error) { return e.save(files, false) }

// ForceSave is Save that writes over changes on the disk.
func (e *Editor) ForceSave(files ...string) (saved []string, err error) { return e.save(files, true) }

func (e *Editor) save(files []string, force bool) (saved []string, err error) {
	sheets, err := e.divergent(files)
	var edits []sheetEdit
	for _, s := range sheets {
		if failure := e.write(s, force); failure != nil {
			err = errors.Join(err, s.about(failure))
		} else {
			saved, edits = append(saved, s.name), append(edits, sheetEdit{sheet: s})
		}
	}
	e.EndDrag()
	e.impose(edits)
	e.settle(edits, entry{})
	return saved, err
}

func (e *Editor) write(s *sheet, force bool) error {
	files, err := s.doc.Final()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(e.Root())
	if err != nil {
		return err
	}
	defer root.Close()
	old, err := e.checkOut(s, files, force)
	if err != nil {
		return err
	}
	for i, file := range slices.Backward(files) { // the text last, since it vouches for its pack
		if err := put(root, file, old[i]); err != nil {
			for j := i + 1; j < len(files) && old[j].Path != ""; j++ {
				err = errors.Join(err, put(root, old[j], files[j]))
			}
			return err
		}
	}
	s.doc.Saved(files)
	e.setConflict(s, false)
	return nil
}

// checkOut makes sure that a document's files may be written, and returns what they hold.
func (e *Editor) checkOut(s *sheet, files document.Files, force bool) (old document.Files, err error) {
	look := func() error {
		if old, err = e.onDisk(s); err == nil && !force && !old.Equal(s.doc.Base().Files) && !old.Equal(files) {
			e.setConflict(s, true)
			return e.conflictOf(s)
		}
		return err
	}
	if err := look(); err != nil || e.checkout == nil {
		return old, err
	}
	for i, file := range files {
		if differs(file, old[i]) {
			if err := e.checkout(e.absolute(file.Path)); err != nil {
				return nil, fmt.Errorf("checking it out: %w", err)
			}
		}
	}
	err = look() // that may have fetched a later version
	return old, err
}

func differs(a, b wiring.SourceFile) bool { return a.Path != b.Path || !bytes.Equal(a.Data, b.Data) }

func put(root *os.Root, file, old wiring.SourceFile) error {
	if !differs(file, old) {
		return nil
	}
	name, err := atomicfile.Follow(root, file.Path)
	if err != nil {
		return err
	}
	if info, err := root.Stat(name); err == nil && info.Mode()&0o200 == 0 { // a rename would not mind
		return fmt.Errorf("%s is read-only: check it out", names.Printable(filepath.Join(root.Name(), name)))
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return replace(root, name, old.Data, file.Data)
}

// replace gives a file new contents, unless at the last moment it has others than the old.
func replace(root *os.Root, name string, old, data []byte) error {
	return atomicfile.WriteIn(root, name, func(f *os.File) error {
		if _, err := f.Write(data); err != nil {
			return err
		}
		if err := f.Sync(); err != nil { // the slow part, during which another program may save
			return err
		}
		if now, err := root.ReadFile(name); err == nil && !bytes.Equal(now, old) {
			return ErrConflict
		}
		return nil
	})
}

func (e *Editor) absolute(path string) string {
	return filepath.Join(e.Root(), filepath.FromSlash(path))
}

// onDisk reads a document's files. One that is gone is left zero. It fails for one that has
// become a link out of the project, or lies behind one.
func (e *Editor) onDisk(s *sheet) (document.Files, error) {
	root, err := os.OpenRoot(e.Root())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := slices.Clone(s.doc.Base().Files)
	for i := range files {
		if files[i].Data, err = readRegular(root, files[i].Path); errors.Is(err, fs.ErrNotExist) {
			files[i].Path = ""
		} else if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func readRegular(root *os.Root, path string) ([]byte, error) {
	if info, err := root.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe would never end
		return nil, fmt.Errorf("%s is not a regular file", names.Printable(path))
	}
	return root.ReadFile(path)
}

// Revert makes the named documents, or without names all, what their files are. It is a
// transaction, which can be undone unless the file has changed on the disk.
func (e *Editor) Revert(files ...string) error {
	sheets, err := e.divergent(files)
	if len(sheets) == 0 {
		return err
	}
	var edits []sheetEdit
	for _, s := range sheets {
		edits = append(edits, sheetEdit{s, s.doc.Unsaved().Inverse()})
	}
	apply(edits)
	if err := e.commit(edits); err != nil {
		return err
	}
	e.settle(edits, e.history.push("revert", false, edits))
	for _, s := range sheets { // the disk may have a change that has been held back
		e.compare(s)
	}
	return nil
}
