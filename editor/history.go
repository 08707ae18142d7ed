package editor

import (
	"errors"
	"slices"

	"github.com/quarry/quarry/internal/raw"
)

// DefaultHistoryLimit is the default of [Options.HistoryLimit].
const DefaultHistoryLimit = 64 << 20

// The errors at the two ends of the history.
var (
	ErrNothingToUndo = errors.New("there is nothing to undo")
	ErrNothingToRedo = errors.New("there is nothing to redo")
)

type history struct {
	steps    []step
	done     int // how many of them are not undone
	bytes    int64
	limit    int64
	serial   int
	dragging bool // whether the last may be joined
}

type step struct {
	entry
	edits []sheetEdit
	bytes int64
}

// An entry names a step, for as long as a document is unsaved, which may be longer than the history keeps it.
type entry struct {
	serial int
	label  string
	undone bool
}

// History is what can be undone and redone.
type History struct {
	Undo, Redo []string // the labels of the steps, the next first
	Bytes      int64    // of memory, roughly
}

// History returns the steps that are remembered.
func (e *Editor) History() History {
	h := History{Bytes: e.history.bytes}
	for _, s := range slices.Backward(e.history.steps[:e.history.done]) {
		h.Undo = append(h.Undo, s.label)
	}
	for _, s := range e.history.steps[e.history.done:] {
		h.Redo = append(h.Redo, s.label)
	}
	return h
}

// Undo takes back the last step, saved or not, and returns its label. Like any transaction it
// can be refused, if what it leads to no longer fits the other files.
func (e *Editor) Undo() (label string, err error) { return e.travel(true) }

// Redo makes the last step that was undone again.
func (e *Editor) Redo() (label string, err error) { return e.travel(false) }

func (e *Editor) travel(back bool) (label string, err error) {
	if err := e.begin(); err != nil {
		return "", err
	}
	h := &e.history
	var s step
	switch h.dragging = false; {
	case back && h.done == 0:
		return "", ErrNothingToUndo
	case back:
		s = h.steps[h.done-1]
		s.edits, s.undone = inverse(s.edits), true
	case h.done == len(h.steps):
		return "", ErrNothingToRedo
	default:
		s = h.steps[h.done]
	}
	apply(s.edits)
	if err := e.commit(s.edits); err != nil {
		return "", err
	}
	if h.done++; back {
		h.done -= 2
	}
	e.settle(s.edits, s.entry)
	return s.label, nil
}

// push adds a step in place of those that were undone, or joins it to the last.
func (h *history) push(label string, drag bool, edits []sheetEdit) entry {
	h.remove(h.done, len(h.steps))
	s := step{entry: entry{serial: h.serial + 1, label: label}, edits: edits}
	if drag && h.dragging && h.steps[h.done-1].label == label {
		s.entry, s.edits = h.steps[h.done-1].entry, join(h.steps[h.done-1].edits, edits)
		h.remove(h.done-1, h.done)
	}
	h.serial, h.dragging = h.serial+1, drag && len(s.edits) > 0
	if len(s.edits) == 0 { // the drag is back where it began
		s.undone = true
		return s.entry
	}
	s.measure()
	h.steps, h.bytes, h.done = append(h.steps, s), h.bytes+s.bytes, h.done+1
	excess, oldest := h.bytes-h.limit, 0
	for ; excess > 0 && oldest < h.done-1; oldest++ { // the last stays, however large
		excess -= h.steps[oldest].bytes
	}
	h.remove(0, oldest)
	return s.entry
}

func (s *step) measure() {
	s.bytes = int64(raw.Size[step]() + len(s.label) + cap(s.edits)*raw.Size[sheetEdit]())
	for _, edit := range s.edits {
		s.bytes += edit.change.Size()
	}
}

// remove takes out steps at either end.
func (h *history) remove(from, to int) {
	for _, s := range h.steps[from:to] {
		h.bytes -= s.bytes
	}
	h.done -= min(to, h.done) - min(from, h.done)
	if clear(h.steps[from:to]); from == 0 {
		h.steps = h.steps[to:]
	} else {
		h.steps = h.steps[:from]
	}
}

func join(first, second []sheetEdit) []sheetEdit {
	joined := slices.Clone(first)
	for _, edit := range second {
		if i := slices.IndexFunc(joined, func(e sheetEdit) bool { return e.sheet == edit.sheet }); i >= 0 {
			joined[i].change = edit.sheet.doc.Join(joined[i].change, edit.change)
		} else {
			joined = append(joined, edit)
		}
	}
	return slices.DeleteFunc(joined, func(e sheetEdit) bool { return e.change.Empty() })
}

// forget takes a document out of every step, since none leads to or from what it now is.
func (h *history) forget(doc *sheet) {
	kept := history{limit: h.limit, serial: h.serial}
	for i, s := range h.steps {
		s.edits = slices.DeleteFunc(slices.Clone(s.edits), func(e sheetEdit) bool { return e.sheet == doc })
		if len(s.edits) == 0 {
			continue
		}
		s.measure()
		if kept.steps, kept.bytes = append(kept.steps, s), kept.bytes+s.bytes; i < h.done {
			kept.done, kept.dragging = kept.done+1, h.dragging && i == h.done-1
		}
	}
	*h = kept
}

// note keeps the list of a document's unsaved steps.
func (s *sheet) note(step entry) {
	last := len(s.unsaved) - 1
	switch {
	case !s.Divergent():
		s.unsaved = nil
	case last < 0 || s.unsaved[last].serial != step.serial:
		s.unsaved = append(s.unsaved, step)
	case s.unsaved[last].undone != step.undone:
		s.unsaved = s.unsaved[:last]
	}
}
