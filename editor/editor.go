// Package editor makes a database live. [Mount] lays a folder of sources over it, cooks them
// on demand and reloads them as they change. The [Editor] that it returns also changes them,
// in transactions that can be undone, and saves them. [Serve] and [Follow] carry all that to a
// game in another process. A shipped game does not import this package, and pays nothing
// for it. docs/editing.md is the manual.
//
// Only the database's owner may use an Editor, its documents, or a [Follower].
package editor

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/internal/journal"
	"github.com/quarry/quarry/editor/internal/link"
	"github.com/quarry/quarry/editor/internal/overlay"
	"github.com/quarry/quarry/editor/internal/source"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/serialize/pak"
)

// Options adjust [Mount]. The zero value is ready for use.
type Options struct {
	// Cook says how sources are cooked. Its Profile defaults to profile.Editor, which is
	// lossless and uncompressed, and its Registry to the database's. Set its Cache, to
	// cook.UserCache for one, so that the next run need not convert again.
	Cook cook.Options
	// Blocking has each Update wait for every asset that has references, so that nothing
	// streams in and no placeholder is needed.
	Blocking bool
	// Poll, if not zero, is how often to look at the files, in place of listening for events.
	// There is seldom need: where events fail or never come, polling takes over.
	Poll time.Duration

	// Link joins the project's hub, whenever one is running. Unsaved edits then reach the
	// games that follow it, and what other programs push is shown here.
	Link bool

	// HistoryLimit is the bytes of history above which the oldest steps are forgotten.
	// The default is DefaultHistoryLimit.
	HistoryLimit int64
	// Checkout, if set, is called with the absolute path of each file that a save is about to
	// write, for version control to make it writable. An error leaves the document unsaved.
	Checkout func(path string) error
}

// An Editor is a folder of sources that lies over a database.
type Editor struct {
	feed
	source   *source.Source
	outlet   outlet
	checkout func(path string) error
	closed   bool

	sheets  map[string]*sheet // by folded name
	touched []string          // the paths that those have yet to be compared with
	history history
	journal *journal.Journal
	tx      *Tx // the one under way

	mu      sync.Mutex
	batches []source.Batch // that have yet to be reported
}

var errOverlaid = errors.New("the database has a source folder or a live link already: close that first")

// Mount lays the project that holds path, a folder or a file, over all of a database's paks.
// Names are relative to the project's root; see [cook.Options.Root]. A file is cooked when
// one of its assets is first sought, and the seeker waits for that. Listing a folder cooks
// all of it. Close the editor before the database.
func Mount(d *db.DB, path string, o Options) (_ *Editor, err error) {
	if wiring.DBOf(d).Overlay() != nil {
		return nil, errOverlaid
	}
	o.Cook.Registry = cmp.Or(o.Cook.Registry, d.Registry())
	e := &Editor{
		feed: newFeed(d, o.Blocking), checkout: o.Checkout, sheets: map[string]*sheet{},
		history: history{limit: cmp.Or(o.HistoryLimit, DefaultHistoryLimit)},
	}
	e.overlay = overlay.New(d, sourceSupplier{e}, e.update)
	if e.source, err = source.Open(path, o.Cook, o.Poll, e.receive); err != nil {
		return nil, err
	}
	if err := wiring.DBOf(d).SetOverlay(e.overlay); err != nil {
		e.source.Close()
		return nil, err
	}
	e.overlay.Show(nil) // what replaces the paks' assets is no news
	if e.journal = journal.New(e.Root()); o.Link {
		e.outlet.client = link.Join(link.ClientOptions{
			Path: e.Root(), Exact: true, Flags: link.Transient | link.Following, Limits: o.Cook.Limits,
			Receive: func(c stock.Changes) {
				e.source.Uncover(c)
				e.overlay.Receive(overlay.Linked, c)
			},
		})
	}
	return e, nil
}

// Close takes the folder off the database, as Unmount does a pak. Edits that are unsaved
// stay in the journal, for [Editor.Recover].
func (e *Editor) Close() error {
	if e.closed {
		return nil
	}
	e.closed = true
	e.source.Close()
	if e.journal.Close(); e.outlet.client != nil {
		e.outlet.client.Close()
	}
	return e.detach()
}

// Root returns the project's root, as an absolute path.
func (e *Editor) Root() string { return e.source.Root() }

// HotReload reports whether changed files are reloaded as they are saved, as they are at first.
func (e *Editor) HotReload() bool { return !e.source.Paused() }

// SetHotReload turns that on or off. Turning it on catches up, with a Scan.
func (e *Editor) SetHotReload(on bool) {
	was := e.HotReload()
	if e.source.Pause(!on); on && !was {
		e.Scan()
	}
}

// Scan looks at every file now, whether or not hot reload is on, and waits while those that
// have changed are cooked. The next Update shows them.
func (e *Editor) Scan() { e.source.Scan() }

type sourceSupplier struct{ *Editor }

func (s sourceSupplier) WantFolder(folder string) { s.source.WantFolder(folder) }

func (s sourceSupplier) Want(dep asset.Dep) error {
	switch f := s.source.Want(dep); {
	case f == nil || f.Missing:
		return fs.ErrNotExist
	case f.Err != nil:
		return broken{f.Err}
	}
	return nil
}

// broken is the error of a file that exists, which must not pass for an [fs.ErrNotExist]
// when the cause is that it needs one that does not.
type broken struct{ error }

func (b broken) Is(target error) bool { return target != fs.ErrNotExist && errors.Is(b.error, target) }
func (b broken) As(target any) bool   { return errors.As(b.error, target) }

// receive takes a batch from the source, on any goroutine.
func (e *Editor) receive(b source.Batch) {
	for _, f := range b.Files {
		if f.Missing {
			e.overlay.Unlist(f.Assets)
		}
	}
	e.overlay.Receive(overlay.Cooked, b.Changes)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.batches = append(e.batches, b)
}

func (e *Editor) update() {
	if e.tx == nil {
		e.catchUp()
	}
	if client := e.outlet.client; client != nil {
		e.outlet.flush(e.source)
		if err := client.Err(); !errors.Is(err, ErrNoHub) {
			e.report(subject{linking, ""}, err)
		}
	}
	e.publish()
}

// catchUp takes note of all that the source has done, and brings the documents up to date.
func (e *Editor) catchUp() {
	if e.takeBatches(); e.touched != nil {
		touched := e.touched
		e.touched = nil
		e.filesTouched(touched)
	}
}

// takeBatches reports on the files that have been cooked.
func (e *Editor) takeBatches() {
	e.mu.Lock()
	batches := e.batches
	e.batches = nil
	e.mu.Unlock()
	for _, b := range batches {
		e.report(subject{cooking, ""}, b.Err)
		for _, f := range b.Files {
			e.reportFile(f)
		}
		e.outlet.renew(b.Changes)
		e.touched = append(e.touched, b.Touched...)
	}
}

// reportFile takes a missing file for a problem only while its last version is in use.
// What needs a file that was never there says so itself.
func (e *Editor) reportFile(f *source.File) {
	if f.Former != "" {
		e.report(subject{cooking, f.Former}, nil)
	}
	for _, warning := range f.Warnings {
		e.next = append(e.next, Event{Kind: Warned, Name: f.Name, Err: warning})
	}
	if f.Missing && (!e.source.Holds(f) || !slices.ContainsFunc(f.Assets, e.inUse)) {
		e.report(subject{cooking, f.Name}, nil)
		return
	}
	e.report(subject{cooking, f.Name}, f.Err)
}

func (e *Editor) inUse(a pak.Entry) bool {
	h, _ := e.db.FindID(a.Dep().ID)
	info, _ := e.db.Info(h)
	return info.Refs > 0
}
