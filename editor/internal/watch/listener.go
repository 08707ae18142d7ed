package watch

import (
	"errors"
	"maps"
	"path/filepath"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// A listener gathers the system's events. It has goroutines for that alone, because on Windows
// a folder cannot be added while fsnotify is waiting to hand over an event.
type listener struct {
	*fsnotify.Watcher
	news  chan struct{}
	ended sync.WaitGroup

	mu    sync.Mutex
	heard map[string]bool // by path from the root
}

// listen returns nil if there are no events to be had.
func listen(root string) *listener {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	l := &listener{Watcher: events, news: make(chan struct{}, 1), heard: map[string]bool{}}
	l.ended.Go(func() {
		for event := range events.Events {
			if path, err := filepath.Rel(root, event.Name); err == nil {
				l.hear(filepath.ToSlash(path))
			}
		}
	})
	l.ended.Go(func() {
		for err := range events.Errors {
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				l.hear(".")
			}
		}
	})
	return l
}

func (l *listener) hear(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heard[path] = true
	select {
	case l.news <- struct{}{}:
	default:
	}
}

// take moves the paths that have had events into a set.
func (l *listener) take(into map[string]bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(into, l.heard)
	clear(l.heard)
}

func (l *listener) close() {
	l.Close()
	l.ended.Wait()
}
