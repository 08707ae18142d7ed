// Package journal keeps unsaved edits on the disk, so that they outlive the program. Each
// editor has a folder, which it holds a lock on, with a file for each divergent document:
// its base, and then its changes.
package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/internal/home"
	"github.com/quarry/quarry/internal/names"
)

const (
	extension = ".journal"
	lockName  = "lock"
	syncDelay = time.Second
)

// A Journal is one editor's. It touches the disk only once there is something to keep.
type Journal struct {
	root   string
	folder string
	lock   *flock.Flock
	logs   map[string]*log
}

type log struct {
	file    *os.File
	encoder encoder
	room    int         // the bytes that may be added before it is started afresh
	due     atomic.Bool // whether it has something that no sync has begun for
}

// New returns an empty journal for the project at root.
func New(root string) *Journal { return &Journal{root: root, logs: map[string]*log{}} }

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:12])
}

func (j *Journal) project() (string, error) {
	folder, err := home.Path("journals")
	return filepath.Join(folder, digest(home.Resolve(j.root))), err
}

func (j *Journal) open() error {
	if j.lock != nil {
		return nil
	}
	project, err := j.project()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(project, home.Private); err != nil {
		return err
	}
	if j.folder, err = os.MkdirTemp(project, strconv.FormatInt(time.Now().UnixNano(), 10)+"-"); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(j.folder, lockName))
	if err = lock.Lock(); err == nil {
		j.lock = lock
	}
	return err
}

func (j *Journal) path(name string) string { return filepath.Join(j.folder, digest(name)+extension) }

// Note keeps the state of a document, to which a change has just been made. That outlasts the
// program at once, and the machine a second later, since waiting for the disk would cost a frame.
func (j *Journal) Note(d document.Document, c document.Change) error {
	name := d.Base().Files[0].Path
	l := j.logs[name]
	switch {
	case !d.Divergent():
		return j.Forget(name)
	case l == nil || l.room <= 0:
		return j.restart(name, d)
	}
	defer l.syncSoon()
	return l.add(c)
}

// Forget removes what is kept of the document that has a path.
func (j *Journal) Forget(name string) error {
	l := j.logs[name]
	if l == nil {
		return nil
	}
	delete(j.logs, name)
	l.file.Close()
	return os.Remove(j.path(name))
}

// sync waits until all that has been noted is on the disk.
func (j *Journal) sync() {
	for _, l := range j.logs {
		if l.due.Load() {
			l.sync()
		}
	}
}

func (l *log) syncSoon() {
	if !l.due.Swap(true) {
		time.AfterFunc(syncDelay, l.sync)
	}
}

// sync also covers the folders that lead to the file. It is safe at any time once that is
// open, and does what it can: the file may have been closed, and not every system syncs a folder.
func (l *log) sync() {
	if l.due.Store(false); l.file.Sync() != nil {
		return
	}
	const folders = 3 // the editor's, the project's, and that of all journals
	for i, path := 0, l.file.Name(); i < folders; i++ {
		path = filepath.Dir(path)
		if folder, err := os.Open(path); err == nil {
			_ = folder.Sync()
			folder.Close()
		}
	}
}

func (l *log) add(values ...any) error {
	data, err := l.encoder.entry(values...)
	if l.room -= len(data); err == nil {
		_, err = l.file.Write(data)
	}
	if err != nil {
		l.room = 0 // nothing may follow a torn entry
	}
	return err
}

// restart writes a document's base and its one change since, in place of all before.
func (j *Journal) restart(name string, d document.Document) (err error) {
	if err := j.open(); err != nil {
		return err
	}
	l, fresh := &log{}, j.path(name)+".new"
	if l.file, err = os.OpenFile(fresh, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
		return err
	}
	old := j.logs[name]
	if err = l.add(d.Base(), d.Unsaved()); err == nil && old != nil { // which a power cut must not replace with nothing
		err = l.file.Sync()
	}
	if err := errors.Join(err, l.file.Close()); err != nil {
		os.Remove(fresh)
		return err
	}
	if old != nil { // Windows renames no file that is open
		old.file.Close()
		old.room = 0
	}
	if err := os.Rename(fresh, j.path(name)); err != nil {
		return err
	}
	const slack = 1 << 20
	j.logs[name], l.room = l, slack-l.room
	if l.file, err = os.OpenFile(j.path(name), os.O_WRONLY|os.O_APPEND, 0); err != nil {
		l.room = 0
	}
	l.syncSoon()
	return err
}

// Close leaves whatever is unsaved, for Abandoned to find.
func (j *Journal) Close() {
	j.sync()
	for _, l := range j.logs {
		l.file.Close()
	}
	if j.lock != nil {
		release(j.lock)
	}
}

// release lets go of a folder, and removes it if it has no edits.
func release(lock *flock.Flock) {
	folder := filepath.Dir(lock.Path())
	empty := len(journalsIn(folder)) == 0
	if _ = lock.Unlock(); empty { // at worst the end of the process does it
		os.RemoveAll(folder)
		os.Remove(filepath.Dir(folder))
	}
}

func journalsIn(folder string) (paths []string) {
	files, _ := os.ReadDir(folder) // without it there are none
	for _, file := range files {
		if filepath.Ext(file.Name()) == extension {
			paths = append(paths, filepath.Join(folder, file.Name()))
		}
	}
	return paths
}

// Waiting reports whether Abandoned has anything.
func (j *Journal) Waiting() (waiting bool) {
	_ = j.eachAbandoned(func(string) error { // Abandoned tells of a failure
		waiting = true
		return nil
	})
	return waiting
}

// Abandoned calls take with the edits of each editor of the project that is no longer running,
// the latest first, and removes those for which it returns true.
func (j *Journal) Abandoned(take func(Edits) bool) error {
	return j.eachAbandoned(func(path string) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		edits, err := Parse(data)
		if err != nil {
			return fmt.Errorf("the journal %s: %w", names.Printable(path), err)
		} else if !take(edits) {
			return nil
		}
		j.sync() // they may have been noted here instead
		return os.Remove(path)
	})
}

func (j *Journal) eachAbandoned(visit func(path string) error) (err error) {
	project, err := j.project()
	if err != nil {
		return err
	}
	folders, _ := os.ReadDir(project) // without it there are none
	for i := len(folders) - 1; i >= 0; i-- {
		folder := filepath.Join(project, folders[i].Name())
		if folder == j.folder || len(journalsIn(folder)) == 0 { // its editor may be about to lock it
			continue
		}
		lock := flock.New(filepath.Join(folder, lockName))
		if free, _ := lock.TryLock(); !free {
			continue
		}
		for _, path := range journalsIn(folder) {
			err = errors.Join(err, visit(path))
		}
		release(lock)
	}
	return err
}
