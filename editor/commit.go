package editor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/editor/internal/overlay"
	"github.com/quarry/quarry/editor/internal/source"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/wiring"
)

// A sheetEdit is one document's share of a step.
type sheetEdit struct {
	sheet  *sheet
	change document.Change
}

func apply(edits []sheetEdit) {
	for _, edit := range edits {
		edit.sheet.doc.Apply(edit.change)
	}
}

func inverse(edits []sheetEdit) (inverses []sheetEdit) {
	for _, edit := range edits {
		inverses = append(inverses, sheetEdit{edit.sheet, edit.change.Inverse()})
	}
	return inverses
}

// commit gives the database edits that the documents have had. If that fails, it undoes
// them in both, and makes no news of it.
func (e *Editor) commit(edits []sheetEdit) error {
	news, changed, problems := len(e.next), len(e.changed), maps.Clone(e.problems)
	err := e.offer(edits)
	if err == nil {
		e.show(func(failures overlay.Failures) bool {
			err = e.vet(edits, failures)
			return err == nil
		})
	}
	if err != nil {
		edits = inverse(edits)
		apply(edits)
		e.impose(edits)
		e.next, e.changed, e.problems = e.next[:news], e.changed[:changed], problems
	}
	return err
}

// impose is commit for edits that cannot be refused. Their failures become problems.
func (e *Editor) impose(edits []sheetEdit) {
	_ = e.offer(edits)
	e.show(nil)
}

// offer hands the documents to the overlay: by way of the source, as if their files had
// changed, or if nodes have only moved then directly.
func (e *Editor) offer(edits []sheetEdit) (err error) {
	contents, moves := map[string][]byte{}, stock.Changes{}
	for _, edit := range edits {
		err = cmp.Or(err, e.prepare(edit, contents, &moves))
	}
	if len(contents) > 0 {
		b := e.source.Substitute(contents)
		if slices.ContainsFunc(edits, func(edit sheetEdit) bool { return edit.sheet.Divergent() }) { // the disk is beyond refusing
			err = cmp.Or(err, failureOf(b))
		}
		e.takeBatches()
	}
	e.overlay.Receive(overlay.Moved, moves)
	e.outlet.move(moves)
	return err
}

// prepare adds what the source is to read for a document, and what is to move.
func (e *Editor) prepare(edit sheetEdit, contents map[string][]byte, moves *stock.Changes) error {
	s, id := edit.sheet, e.mainAsset(edit.sheet)
	base, was := s.doc.Base().Files.ByPath(), s.substituted
	s.substituted = s.Divergent()
	if locals := edit.change.Moves(); locals != nil && s.substituted && !id.IsZero() {
		if moves.Move(id, locals); !was { // from now on no change of the disk may show
			maps.Copy(contents, base)
		}
		return nil
	}
	if e.outlet.hasMoved(id) {
		moves.Drop(id)
	}
	if !s.substituted {
		for path := range base {
			contents[path] = nil
		}
		return nil
	}
	files, err := s.doc.Sketch()
	maps.Copy(contents, files.ByPath())
	return err
}

// mainAsset returns the ID of a document's asset, or zero if it has never been cooked.
func (e *Editor) mainAsset(s *sheet) handle.ID {
	if f := e.source.File(asset.Dep{Name: s.name}); f != nil && len(f.Assets) > 0 {
		return f.Assets[0].Dep().ID
	}
	return handle.ID{}
}

func failureOf(b source.Batch) error {
	errs := []error{b.Err}
	for _, f := range b.Files {
		errs = append(errs, f.Err)
	}
	return errors.Join(errs...)
}

// vet returns the first failure that is new. It also tries what nothing uses yet.
func (e *Editor) vet(edits []sheetEdit, failures overlay.Failures) error {
	for _, dep := range slices.SortedFunc(maps.Keys(failures), func(a, b asset.Dep) int { return cmp.Compare(a.Name, b.Name) }) {
		if !sameError(failures[dep], e.problems[subject{showing, dep.Name}]) {
			return failures[dep]
		}
	}
	for _, edit := range edits {
		id, g := e.mainAsset(edit.sheet), e.db.Scene()
		if id.IsZero() || !edit.sheet.Divergent() {
			continue
		}
		h, err := e.db.FindID(id)
		if info, _ := e.db.Info(h); err == nil && info.Type == asset.SceneType.Name() && !wiring.GraphOf(g).Spawned(h) {
			err = wiring.GraphOf(g).Try(h)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settle does what is left once edits are in the database and in the history.
func (e *Editor) settle(edits []sheetEdit, step entry) {
	for _, edit := range edits {
		s := edit.sheet
		s.note(step)
		if e.keep(s, edit.change); s.conflict {
			e.compare(s)
		}
	}
	if e.outlet.client != nil {
		e.outlet.flush(e.source)
	}
}

// keep puts a change in the journal, and reports whether it could.
func (e *Editor) keep(s *sheet, c document.Change) bool {
	err := e.journal.Note(s.doc, c)
	if err != nil {
		err = s.about(fmt.Errorf("its edits would not survive a crash: %w", err))
	}
	e.report(subject{journaling, s.name}, err)
	return err == nil
}
