// Package watch tells which files under a folder may have changed. It listens for the
// system's events, and also compares the tree with what it last saw, since events are
// lost in a flood and some file systems have none.
package watch

import (
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	quiet      = 3 * time.Millisecond   // without an event, after which a save counts as over
	truncated  = 150 * time.Millisecond // the same, if it has left a file empty
	longest    = 500 * time.Millisecond // that events are put off for
	fastPoll   = 250 * time.Millisecond // without events
	slowPoll   = 2 * time.Second        // beside them
	pollsApart = 20                     // at least this many times as long as one takes
)

// mostHeard is how many files and folders a tree may have, and still be listened to. Where fsnotify
// uses kqueue, as on macOS, each takes a descriptor, and the program needs those for itself.
var mostHeard = func() int {
	if runtime.GOOS == "linux" || runtime.GOOS == "windows" {
		return math.MaxInt
	}
	return 2000
}()

// A Watcher follows one folder and those below it.
type Watcher struct {
	stop  chan struct{}
	ended sync.WaitGroup

	mu   sync.Mutex // held while changes are found and told of
	tree *tree
}

// Start calls changed, on a goroutine of its own, with the paths of files that may have been
// written, made or removed. They are from root, with forward slashes. If poll is not zero,
// it uses no events, and looks that often. It keeps out of the folder skip.
func Start(root, skip string, poll time.Duration, changed func(paths []string)) *Watcher {
	w := &Watcher{stop: make(chan struct{}), tree: &tree{root: root, skip: skip, top: &folder{}}}
	if poll == 0 {
		w.tree.events = listen(root)
	}
	events := w.tree.events
	w.Scan(func([]string) {})
	w.ended.Go(func() { w.run(events, poll, changed) })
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
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tree.stopListening()
}

func (w *Watcher) run(events *listener, poll time.Duration, changed func([]string)) {
	var news <-chan struct{}
	if events != nil {
		news = events.news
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
		case <-news:
			if len(waiting) == 0 {
				first = time.Now()
			}
			events.take(waiting)
			settled.Reset(min(quiet, longest-time.Since(first)))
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
	case w.tree.events == nil || w.tree.deaf:
		return max(fastPoll, pollsApart*took)
	}
	return max(slowPoll, 5*pollsApart*took)
}
