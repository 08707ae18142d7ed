package cache

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/internal/atomicfile"
)

// useGrain is how exactly a file's time says when it was last used.
const useGrain = time.Hour

// A Folder is a [Store] on disk, which any number of processes may share without locks.
// A value appears whole or not at all, and is never changed in place. The nil *Folder
// keeps nothing. No link within it is followed, since it may have come out of an archive.
//
//	v1/3f/3fa9…  a sealed value, named by its key
//	v1/tmp/      values being written, where the OS needs them to have names
//	v1/tally     how many bytes have been added
type Folder struct {
	path    string
	failure atomic.Pointer[error] // the first, after which nothing is written
	plain   sync.Map              // the folders within that have been found to be no links
	prepare func() error
	tally   *os.File // nil until prepared

	writing sync.RWMutex // Close waits for writers
	closed  bool
}

// Open returns the cache in a folder, or nil if the path is empty. Nothing is made
// until something is stored.
func Open(path string) *Folder {
	if path == "" {
		return nil
	}
	f := &Folder{path: filepath.Join(path, "v1")}
	f.prepare = sync.OnceValue(func() (err error) {
		if err = f.makeFolder(f.scratch()); err == nil {
			if info, err := os.Lstat(f.tallyPath()); err == nil && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is not a regular file: remove it", f.tallyPath())
			}
			f.tally, err = os.OpenFile(f.tallyPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		}
		return err
	})
	return f
}

func (f *Folder) scratch() string   { return filepath.Join(f.path, "tmp") }
func (f *Folder) tallyPath() string { return filepath.Join(f.path, "tally") }

func (f *Folder) file(key Key) string {
	name := hex.EncodeToString(key[:])
	return filepath.Join(f.path, name[:2], name)
}

// Get returns a value, and marks it as used.
func (f *Folder) Get(_ context.Context, key Key) ([]byte, bool) {
	if f == nil {
		return nil, false
	}
	return Unseal(key, f.read(f.file(key), key))
}

// isPlain reports whether one of the cache's folders exists, and is reached through no link.
func (f *Folder) isPlain(folder string) bool {
	if _, known := f.plain.Load(folder); known {
		return true
	}
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() || folder != f.path && !f.isPlain(f.path) {
		return false
	}
	f.plain.Store(folder, nil)
	return true
}

func (f *Folder) makeFolder(folder string) error {
	for _, step := range [...]string{f.path, folder} {
		if err := os.MkdirAll(step, 0o777); err != nil {
			return err
		} else if !f.isPlain(step) {
			return fmt.Errorf("%s is a link: remove it", step)
		}
	}
	return nil
}

// open returns one of the cache's files, or nil if that is missing or not a regular file.
func (f *Folder) open(path string) *os.File {
	if !f.isPlain(filepath.Dir(path)) {
		return nil
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, _ := os.Open(path)
	return file
}

// checkFirst is the size from which an entry must pass its hash before memory is taken for it.
const checkFirst = 256 << 20

func (f *Folder) read(path string, key Key) []byte {
	file := f.open(path)
	if file == nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() >= checkFirst && !isSealed(key, io.NewSectionReader(file, 0, info.Size())) {
		return nil
	}
	if now := time.Now(); now.Sub(info.ModTime()) > useGrain {
		_ = os.Chtimes(path, now, now) // a cache that is read-only is of use too
	}
	data := make([]byte, info.Size())
	n, _ := io.ReadFull(file, data)
	return data[:n]
}

// Put stores a value in place of any other, and so mends a damaged one.
func (f *Folder) Put(_ context.Context, key Key, value []byte) {
	if f == nil || f.Err() != nil {
		return
	}
	f.writing.RLock()
	defer f.writing.RUnlock()
	if f.closed {
		return
	}
	if err := f.write(key, Seal(key, value)); err != nil {
		f.failure.CompareAndSwap(nil, &err)
	}
}

func (f *Folder) write(key Key, sealed []byte) error {
	path := f.file(key)
	old := f.read(path, key)
	if bytes.Equal(old, sealed) {
		return nil
	}
	if err := f.prepare(); err != nil {
		return err
	}
	if err := f.count(footprint(int64(len(sealed))) - footprint(int64(len(old)))); err != nil {
		return err
	}
	err := fs.ErrNotExist
	if f.isPlain(filepath.Dir(path)) {
		err = atomicfile.Put(path, f.scratch(), sealed)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if err = errors.Join(f.makeFolder(filepath.Dir(path)), f.makeFolder(f.scratch())); err == nil {
			err = atomicfile.Put(path, f.scratch(), sealed)
		}
	}
	return err
}

// Err returns why values are no longer being stored, or nil.
func (f *Folder) Err() error {
	if f == nil || f.failure.Load() == nil {
		return nil
	}
	return *f.failure.Load()
}

// Close waits for writes, has later ones dropped, and removes those that killed processes have left.
func (f *Folder) Close() {
	if f == nil {
		return
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.closed = true; f.tally != nil {
		f.tally.Close()
	}
	f.sweep()
}

func (f *Folder) sweep() {
	if f.isPlain(f.scratch()) {
		atomicfile.Sweep(f.scratch())
	}
}
