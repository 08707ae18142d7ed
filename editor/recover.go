package editor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/editor/internal/journal"
	"github.com/quarry/quarry/internal/names"
)

// Recoverable reports whether [Editor.Recover] has any edits to bring back, for a tool that asks first.
func (e *Editor) Recoverable() bool { return e.journal.Waiting() }

// Recover brings back the unsaved edits of this project's editors that have crashed or been
// closed, and returns the names of their documents. Each is then divergent, by a step that can
// be undone, and in conflict if its file has changed since. A tool calls it when it starts.
// Edits that cannot be brought back stay for the next call, and the error says why.
func (e *Editor) Recover() (recovered []string, err error) {
	if err := e.begin(); err != nil {
		return nil, err
	}
	var edits []sheetEdit
	var failures []error
	err = e.journal.Abandoned(func(left journal.Edits) bool {
		s, err := e.replay(left)
		if err != nil {
			failures = append(failures, fmt.Errorf("recovering the edits to %s: %w", names.Printable(left.Base.Files[0].Path), err))
			return false
		}
		edit := sheetEdit{s, s.doc.Unsaved()}
		if e.compare(s); s.Divergent() {
			edits, recovered = append(edits, edit), append(recovered, s.name)
		}
		return e.keep(s, document.Change{})
	})
	if len(edits) > 0 {
		e.impose(edits)
		step := e.history.push("recover", false, edits)
		for _, edit := range edits {
			edit.sheet.note(step)
		}
	}
	slices.Sort(recovered)
	return recovered, errors.Join(append(failures, err)...)
}

func (e *Editor) replay(left journal.Edits) (*sheet, error) {
	if s := e.sheets[names.FoldPath(left.Base.Files[0].Path)]; s != nil {
		if s.Divergent() {
			return nil, errors.New("it has other edits: save or revert those first")
		} else if err := s.checkForm(left.Base.IsScene); err != nil {
			return nil, err
		}
	}
	doc, err := document.Open(left.Base, project{e})
	if err != nil {
		return nil, err
	}
	if err := doc.Replay(left.Changes); err != nil {
		return nil, err
	}
	return e.adopt(doc), nil
}
