package editor

import (
	"context"
	"sync"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/internal/hub"
	"github.com/quarry/quarry/editor/internal/link"
	"github.com/quarry/quarry/editor/internal/overlay"
	"github.com/quarry/quarry/editor/internal/source"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/internal/wiring"
)

// ErrNoHub is the cause when nothing serves a project.
var ErrNoHub = link.ErrNoHub

// A Follower is a database's end of the live link. Make one with [Follow].
type Follower struct {
	feed
	client *link.Client
}

// FollowOptions adjust [Follow]. The zero value is ready for use.
type FollowOptions struct {
	_ [0]func() // so that it can gain fields which cannot be compared

	// Blocking is as in [Options].
	Blocking bool
	// Limits are the database's, if it has others than the default.
	Limits asset.Limits
}

// Follow lays what a hub serves over all of a database's paks: the cooked files of the project
// that holds path, with the unsaved changes of other programs. A file is fetched when one of
// its assets is first sought, and the seeker waits for that.
//
// If the hub ends or is suspended, the database keeps what it has, Problems says so, and the
// next hub brings it up to date. Close the follower before the database.
func Follow(d *db.DB, path string, o FollowOptions) (*Follower, error) {
	if wiring.DBOf(d).Overlay() != nil {
		return nil, errOverlaid
	}
	f := &Follower{feed: newFeed(d, o.Blocking)}
	f.overlay = overlay.New(d, hubSupplier{f}, f.update)
	f.client = link.Join(link.ClientOptions{
		Path: path, Flags: link.Following | link.Asking, Limits: o.Limits,
		Receive: func(c stock.Changes) { f.overlay.Receive(overlay.Linked, c) },
	})
	err := f.client.Err()
	if err == nil {
		_ = f.client.Ask(link.WantFrame(asset.Dep{})) // its answer follows all that has been pushed
		err = wiring.DBOf(d).SetOverlay(f.overlay)
	}
	if err != nil {
		f.client.Close()
		return nil, err
	}
	f.overlay.Show(nil)
	return f, nil
}

// Close takes the hub's assets off the database, as Unmount does a pak.
func (f *Follower) Close() error {
	f.client.Close()
	return f.detach()
}

func (f *Follower) update() {
	f.report(subject{linking, ""}, f.client.Err())
	f.reportAll(cooking, f.client.Failures())
	f.publish()
}

type hubSupplier struct{ *Follower }

func (s hubSupplier) Want(dep asset.Dep) error { return s.client.Ask(link.WantFrame(dep)) }

func (s hubSupplier) WantFolder(folder string) {
	_ = s.client.Ask(link.Frame{Kind: link.List, Data: []byte(folder)}) // Problems tells of a lost hub
}

// A Hub serves a project over the live link; see docs/live-link.md. It is safe for concurrent use.
type Hub struct {
	hub   *hub.Hub
	close func() error
}

// HubOptions adjust [Serve]. The zero value is ready for use.
type HubOptions struct {
	// Cook and Poll are as in [Options].
	Cook cook.Options
	Poll time.Duration
	// Report, if set, is told of each file that is cooked (Changed), fails or has a warning.
	// It is called on any goroutine, one call at a time, and must not call the hub.
	Report func(Event)
}

// Serve starts the hub of the project that holds path. It cooks what its clients ask for,
// until Close. It fails if the project has a hub already.
func Serve(path string, o HubOptions) (*Hub, error) {
	var last error // of the project
	h, err := hub.Start(path, o.Cook, o.Poll, func(b source.Batch) {
		if o.Report == nil {
			return
		}
		if b.Err != nil && !sameError(last, b.Err) {
			o.Report(Event{Kind: Failed, Err: b.Err})
		}
		last = b.Err
		for _, f := range b.Files {
			reportCooked(f, o.Report)
		}
	})
	if err != nil {
		return nil, err
	}
	return &Hub{h, sync.OnceValue(h.Close)}, nil
}

func reportCooked(f *source.File, report func(Event)) {
	for _, warning := range f.Warnings {
		report(Event{Kind: Warned, Name: f.Name, Err: warning})
	}
	if f.Err == nil {
		report(Event{Kind: Changed, Name: f.Name})
	} else if !f.Missing { // what needs a missing file says so itself
		report(Event{Kind: Failed, Name: f.Name, Err: f.Err})
	}
}

// Root returns the project's root, as an absolute path.
func (h *Hub) Root() string { return h.hub.Source.Root() }

// Address returns where the hub listens, which is on loopback.
func (h *Hub) Address() string { return h.hub.Listener.Addr().String() }

// CookAll cooks the whole project, and from then on each file that is added to it. If the
// context ends first, the hub is closed.
func (h *Hub) CookAll(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { _ = h.Close() })() // the caller's Close gets the error
	h.hub.Source.WantFolder("")
}

// Close ends every connection, and withdraws all that has been pushed.
func (h *Hub) Close() error { return h.close() }
