package editor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/internal/overlay"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/wiring"
)

// An EventKind is something that happened to an asset or a file.
type EventKind uint8

// The kinds of event.
const (
	Changed  EventKind = iota + 1 // the asset has new content
	Affected                      // something that it depends on has
	Failed                        // the last good version stays in use, if there is one
	Warned                        // something in the file was left out or mended
	Mended                        // what had failed no longer does
)

// String returns the kind in lower case, as in "changed".
func (k EventKind) String() string {
	if k < Changed || k > Mended {
		return fmt.Sprintf("EventKind(%d)", uint8(k))
	}
	return [...]string{"changed", "affected", "failed", "warning", "mended"}[k-Changed]
}

// An Event is one piece of news.
type Event struct {
	Kind  EventKind
	Name  string        // of the asset or the file; empty for the project or the link. It is not escaped.
	Asset handle.Handle // for Changed and Affected
	Err   error         // for Failed and Warned; it names the file
}

// A feed gives a database the changes that reach an overlay, and keeps the news of them.
type feed struct {
	db       *db.DB
	overlay  *overlay.Overlay
	blocking bool

	events, next []Event
	changed      []handle.Handle // since the last Update
	problems     map[subject]error
}

func newFeed(d *db.DB, blocking bool) feed {
	return feed{db: d, blocking: blocking, problems: map[subject]error{}}
}

// A subject is what can have a problem, until that is mended.
type subject struct {
	stage stage
	name  string
}

type stage uint8

const (
	cooking stage = iota
	showing
	linking
	editing
	journaling
)

// Events returns the news of the last Update, and of the time since the one before it.
// Each asset that has changed is there once, and so is each that depends on one at any
// remove, after all that it depends on. Assets that have no handle yet are left out.
// The slice lasts until the next Update.
func (f *feed) Events() []Event { return f.events }

// Problems returns every failure that has not been mended, in order of name.
func (f *feed) Problems() (problems []error) {
	for _, s := range slices.SortedFunc(maps.Keys(f.problems), subject.compare) {
		problems = append(problems, f.problems[s])
	}
	return problems
}

func (s subject) compare(other subject) int {
	if order := strings.Compare(s.name, other.name); order != 0 {
		return order
	}
	return int(s.stage) - int(other.stage)
}

// report notes the state of a subject, and makes an event of it if that is news.
func (f *feed) report(s subject, err error) {
	switch old := f.problems[s]; {
	case err != nil && !sameError(old, err):
		f.problems[s], f.next = err, append(f.next, Event{Kind: Failed, Name: s.name, Err: err})
	case err == nil && old != nil:
		delete(f.problems, s)
		f.next = append(f.next, Event{Kind: Mended, Name: s.name})
	}
}

// reportAll is report for every subject of a stage. Those without a failure are mended.
func (f *feed) reportAll(at stage, failures map[string]error) {
	subjects := slices.Collect(maps.Keys(failures))
	for s := range f.problems {
		if s.stage == at {
			subjects = append(subjects, s.name)
		}
	}
	slices.Sort(subjects)
	for _, name := range subjects {
		f.report(subject{at, name}, failures[name])
	}
}

// retract takes back a file's failure and its mending, if nobody has heard of either.
func (f *feed) retract(name string) {
	of := func(kind EventKind) func(Event) bool {
		return func(e Event) bool { return e.Kind == kind && e.Name == name }
	}
	if f.problems[subject{cooking, name}] == nil && slices.ContainsFunc(f.next, of(Failed)) {
		f.next = slices.DeleteFunc(slices.DeleteFunc(f.next, of(Failed)), of(Mended))
	}
}

func sameError(a, b error) bool { return a != nil && b != nil && a.Error() == b.Error() }

// show gives the database whatever is waiting; see [overlay.Overlay.Show].
func (f *feed) show(accept func(overlay.Failures) bool) {
	if !f.overlay.Waiting() {
		return
	}
	changed, failures := f.overlay.Show(accept)
	if f.changed = append(f.changed, changed...); failures == nil {
		return
	}
	byName := map[string]error{}
	for dep, err := range failures {
		byName[dep.Name] = err
	}
	f.reportAll(showing, byName)
}

func (f *feed) detach() error {
	if wiring.DBOf(f.db).Overlay() != wiring.Overlay(f.overlay) {
		return nil
	}
	if err := wiring.DBOf(f.db).SetOverlay(nil); !errors.Is(err, db.ErrClosed) {
		return err
	}
	return nil
}

// publish ends an Update.
func (f *feed) publish() {
	if f.show(nil); f.blocking {
		f.db.Settle()
	}
	if len(f.changed) > 0 {
		kinds := map[handle.Handle]EventKind{}
		for _, h := range f.changed {
			kinds[h] = Changed
		}
		for _, h := range wiring.DBOf(f.db).WithDependents(f.changed) {
			if kinds[h] == 0 {
				kinds[h] = Affected
			}
			f.next = append(f.next, Event{Kind: kinds[h], Name: f.db.Identify(h).Name, Asset: h})
		}
	}
	f.events, f.next, f.changed = f.next, f.events[:0], nil
}
