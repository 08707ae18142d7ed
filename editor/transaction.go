package editor

import (
	"cmp"
	"errors"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// A Tx is a transaction. Its documents show each edit at once, and the database shows them
// all when it ends. The first edit that fails makes it fail, and those after do nothing.
// It may be used only until the function that was given it returns, and panics afterwards.
type Tx struct {
	editor *Editor
	sheets []*sheet
	err    error
}

// Do runs a transaction, as one step of the history under the given label. It may span any
// number of documents. If edit or one of the edits fails, or the result cannot be cooked, or
// breaks a rule of the scene graph, Do returns why and nothing has changed. Otherwise the
// database and all instances have the result, and the next Update has the events.
func (e *Editor) Do(label string, edit func(*Tx) error) error { return e.transact(label, false, edit) }

// Drag is Do for one moment of a gesture. It joins the step before, if that was a Drag
// with the same label which has not been ended by EndDrag, an undo, a redo or a save.
func (e *Editor) Drag(label string, edit func(*Tx) error) error { return e.transact(label, true, edit) }

// EndDrag has the next Drag start a step of its own.
func (e *Editor) EndDrag() { e.history.dragging = false }

var errWithin = errors.New("a transaction is under way, and must end first")

// begin starts a call that changes documents. What was due to the database goes first,
// so that the call is not blamed for it.
func (e *Editor) begin() error {
	switch {
	case e.closed:
		return errClosed
	case e.tx != nil:
		return errWithin
	}
	e.catchUp()
	e.show(nil)
	return nil
}

func (e *Editor) transact(label string, drag bool, edit func(*Tx) error) error {
	if err := e.begin(); err != nil {
		return err
	}
	edits, err := e.record(edit)
	if err != nil || len(edits) == 0 {
		return err
	}
	if err := e.commit(edits); err != nil {
		return err
	}
	e.settle(edits, e.history.push(label, drag, edits))
	return nil
}

// record returns what edit has done to the documents. If it fails or panics, that is undone.
func (e *Editor) record(edit func(*Tx) error) (edits []sheetEdit, err error) {
	tx, returned := &Tx{editor: e}, false
	e.tx = tx
	defer func() {
		for _, s := range tx.sheets {
			if c := s.doc.End(); !c.Empty() {
				edits = append(edits, sheetEdit{s, c})
			}
		}
		if e.tx = nil; err != nil || !returned {
			apply(inverse(edits))
		}
	}()
	err = edit(tx)
	returned = true
	return nil, cmp.Or(tx.err, err)
}

func (tx *Tx) edit(s *sheet, edit func() error) {
	if tx.editor.tx != tx {
		panic("editor: the transaction has ended")
	}
	switch {
	case tx.err != nil:
	case s == nil || s.editor != tx.editor:
		tx.err = errors.New("the document is not from this editor's EditFile or EditScene")
	default:
		if !slices.Contains(tx.sheets, s) {
			tx.sheets = append(tx.sheets, s)
		}
		tx.err = s.about(edit())
	}
}

// SetLocal moves a node. A transaction that does no more costs the same in a scene of any size.
func (tx *Tx) SetLocal(s Scene, key asset.Key, local simd.Transform) {
	tx.edit(s.sheet, func() error { return s.scene().SetLocal(key, local) })
}

// Update changes a copy of a node, which then takes its place. Its Kind must stay.
func (tx *Tx) Update(s Scene, key asset.Key, change func(*Node)) {
	tx.edit(s.sheet, func() error {
		n, _, ok := s.Node(key)
		if ok {
			change(&n)
		}
		return s.scene().Set(key, n.row())
	})
}

// Add makes a copy of n the last child of parent, and returns its key. A zero Local is the identity.
func (tx *Tx) Add(s Scene, parent asset.Key, n Node) (key asset.Key) {
	n.Local = cmp.Or(n.Local, simd.Identity())
	tx.edit(s.sheet, func() (err error) {
		key, err = s.scene().Add(parent, n.row())
		return err
	})
	return key
}

// Delete removes a node and all below it. An undo brings them back with their keys, and so their IDs.
func (tx *Tx) Delete(s Scene, key asset.Key) {
	tx.edit(s.sheet, func() error { return s.scene().Delete(key) })
}

// Reparent makes a node a child of parent: before the given child, or for zero the last. It keeps its local.
func (tx *Tx) Reparent(s Scene, key, parent, before asset.Key) {
	tx.edit(s.sheet, func() error { return s.scene().Reparent(key, parent, before) })
}

// Change alters a copy of the draft of a material, an animation graph, a collider or a physics
// material, and writes the difference into its text.
func (tx *Tx) Change(f File, change func(*asset.Draft)) {
	tx.edit(f.sheet, func() error { return f.file().Change(change) })
}

// Write overwrites some of a file's bytes, as a brush does those of a height map.
func (tx *Tx) Write(f File, offset int, data []byte) {
	tx.edit(f.sheet, func() error { return f.file().Write(offset, data) })
}

// SetBytes replaces all of a file's bytes.
func (tx *Tx) SetBytes(f File, data []byte) {
	tx.edit(f.sheet, func() error {
		f.file().SetBytes(data)
		return nil
	})
}
