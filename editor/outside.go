package editor

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
)

// filesTouched compares the documents with some files that may have changed.
func (e *Editor) filesTouched(paths []string) {
	if len(e.sheets) == 0 {
		return
	}
	touched := map[string]bool{}
	for _, path := range paths {
		touched[names.FoldPath(path)] = true
	}
	for _, s := range e.sortedSheets() {
		// What has kept it from being read may be another file, and so may be what it has become.
		if !s.conflict && !slices.ContainsFunc(s.doc.Base().Files, func(f wiring.SourceFile) bool { return touched[names.FoldPath(f.Path)] }) {
			continue
		}
		if e.gone(s) {
			if file := e.movedTo(s, paths); file != "" {
				e.rename(s, file)
			}
		}
		e.compare(s)
	}
}

// compare notes whether the disk still has a document's base. If not, it reads a document
// without edits again. While it cannot, the last good version stays, as in the database.
func (e *Editor) compare(s *sheet) {
	base := s.doc.Base()
	files, err := e.onDisk(s)
	changed := err != nil || !files.Equal(base.Files)
	if changed && err == nil && !s.Divergent() && files[0].Path != "" {
		if doc, err := document.Open(document.Base{Files: files[:1], IsScene: base.IsScene}, project{e}); err == nil {
			e.adopt(doc)
			changed = false
		}
	}
	e.setConflict(s, changed)
}

func (e *Editor) setConflict(s *sheet, conflict bool) {
	var err error
	if s.conflict = conflict; conflict && s.Divergent() {
		err = s.about(e.conflictOf(s))
	}
	e.report(subject{editing, s.name}, err)
}

// conflictOf returns a document's [ErrConflict].
func (e *Editor) conflictOf(s *sheet) error {
	if e.gone(s) {
		return goneError{}
	}
	return ErrConflict
}

type goneError struct{}

func (goneError) Unwrap() error { return ErrConflict }

func (goneError) Error() string {
	return "it has been deleted or moved since it was edited here: put it back, revert, or force the save to make it again"
}

func (e *Editor) gone(s *sheet) bool { return e.missing(s.doc.Base().Files[0].Path) }

func (e *Editor) missing(file string) bool {
	_, err := os.Stat(e.absolute(file))
	return errors.Is(err, fs.ErrNotExist)
}

// movedTo returns the file among some paths that a document's has become, or "". That is one whose
// name differs only in case, or that has the same ID, as after quarry mv.
func (e *Editor) movedTo(s *sheet, paths []string) string {
	var candidates []string
	for _, file := range paths {
		file = strings.TrimSuffix(file, ".meta")
		switch other := e.sheets[names.FoldPath(file)]; {
		case !strings.EqualFold(path.Ext(file), path.Ext(s.name)) || e.missing(file):
		case other == s:
			return file
		case other == nil:
			candidates = append(candidates, file)
		}
	}
	return e.source.FileWith(s.id, candidates)
}

// rename has a document follow its file, with its edits and its history.
func (e *Editor) rename(s *sheet, file string) {
	old, oldPath := s.name, s.doc.Base().Files[0].Path
	e.setConflict(s, false)
	e.report(subject{journaling, s.name}, nil)
	delete(e.sheets, names.FoldPath(s.name))
	s.doc.Rename(file)
	s.name = names.Clean(file)
	e.sheets[names.FoldPath(file)] = s
	if !s.substituted {
		return
	}
	files, _ := s.doc.Sketch() // it has been cooked from that
	contents := files.ByPath()
	contents[oldPath] = nil
	e.source.Substitute(contents)
	e.takeBatches()
	e.retract(old) // it has clashed with its own substitute
	e.retract(s.name)
	if e.keep(s, document.Change{}) {
		_ = e.journal.Forget(oldPath) // at worst Recover offers that too
	}
}
