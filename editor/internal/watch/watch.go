// Package watch tells which files under a folder may have changed. It listens for the
// system's events, and also compares the tree with what it last saw, since events are
// lost in a flood and some file systems have none.
package watch

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	quiet      = 3 * time.Millisecond   // without an event, after which a save counts as over
	truncated  = 150 * time.Millisecond // the same, if it has left a file empty
	longest    = 500 * time.Millisecond // that events are put off for
	fastPoll   = 250 * time.Millisecond // without events
	slowPoll   = 2 * time.Second        // beside them
	pollsApart = 20                     // at least this many times as long as one takes
)

// A Watcher follows one folder and those below it.
type Watcher struct {
	events *fsnotify.Watcher // nil if there are none
	stop   chan struct{}
	ended  sync.WaitGroup

	mu   sync.Mutex // held while changes are found and told of
	tree *tree
}

// Start calls changed, on a goroutine of its own, with the paths of files that may have been
// written, made or removed. They are from root, with forward slashes. If poll is not zero,
// it uses no events, and looks that often. It keeps out of the folder skip.
func Start(root, skip string, poll time.Duration, changed func(paths []string)) *Watcher {
	w := &Watcher{stop: make(chan struct{}), tree: &tree{root: root, skip: skip, top: &folder{}}}
	if poll == 0 {
		if w.events, _ = fsnotify.NewBufferedWatcher(1024); w.events != nil { // polling does without
			w.tree.listen = w.events.Add
		}
	}
	w.Scan(func([]string) {})
	w.ended.Go(func() { w.run(poll, changed) })
	return w
}

// Scan looks at every file now, and calls changed with all that have not been told of yet.
func (w *Watcher) Scan(changed func(paths []string)) { w.examine([]string{"."}, changed) }

func (w *Watcher) examine(paths []string, changed func([]string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed(w.tree.examine(paths))
}

// Close waits for a call of changed that is under way.
func (w *Watcher) Close() {
	close(w.stop)
	w.ended.Wait()
	if w.events != nil {
		w.events.Close()
	}
}

func (w *Watcher) run(poll time.Duration, changed func([]string)) {
	var events <-chan fsnotify.Event
	var failures <-chan error
	if w.events != nil {
		events, failures = w.events.Events, w.events.Errors
	}
	var first time.Time // of the events that wait
	waiting, settled, polled := map[string]bool{}, time.NewTimer(time.Hour), time.NewTimer(w.interval(poll, 0))
	settled.Stop()
	tell := func(paths []string) {
		if len(paths) > 0 {
			changed(paths)
		}
	}
	for {
		select {
		case <-w.stop:
			return
		case event := <-events:
			if path, err := filepath.Rel(w.tree.root, event.Name); err == nil {
				if len(waiting) == 0 {
					first = time.Now()
				}
				waiting[filepath.ToSlash(path)] = true
				settled.Reset(min(quiet, longest-time.Since(first)))
			}
		case err := <-failures:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				waiting["."] = true
				settled.Reset(quiet)
			}
		case <-settled.C:
			if time.Since(first) < truncated && w.tree.anyEmpty(waiting) {
				settled.Reset(truncated - time.Since(first))
				continue
			}
			w.examine(slices.Sorted(maps.Keys(waiting)), tell)
			clear(waiting)
		case <-polled.C:
			start, took := time.Now(), time.Duration(0)
			if len(waiting) == 0 { // or else a save may be under way
				w.Scan(func(paths []string) {
					took = time.Since(start)
					tell(paths)
				})
			}
			polled.Reset(w.interval(poll, took))
		}
	}
}

func (w *Watcher) interval(poll, took time.Duration) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case poll != 0:
		return poll
	case w.tree.listen == nil || w.tree.deaf:
		return max(fastPoll, pollsApart*took)
	}
	return max(slowPoll, 5*pollsApart*took)
}
