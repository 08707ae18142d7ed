package cache

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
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
// keeps nothing.
//
//	v1/3f/3fa9…  a sealed value, named by its key
//	v1/tmp/      values being written, where the OS needs them to have names
//	v1/tally     how many bytes have been added
type Folder struct {
	path    string
	failure atomic.Pointer[error] // the first, after which nothing is written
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
		if err = os.MkdirAll(f.scratch(), 0o777); err == nil {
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
	return Unseal(key, read(f.file(key)))
}

func read(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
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
	if err := f.write(f.file(key), Seal(key, value)); err != nil {
		f.failure.CompareAndSwap(nil, &err)
	}
}

func (f *Folder) write(path string, sealed []byte) error {
	old := read(path)
	if bytes.Equal(old, sealed) {
		return nil
	}
	if err := f.prepare(); err != nil {
		return err
	}
	if err := f.count(footprint(int64(len(sealed))) - footprint(int64(len(old)))); err != nil {
		return err
	}
	err := atomicfile.Put(path, f.scratch(), sealed)
	if errors.Is(err, fs.ErrNotExist) {
		if err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.MkdirAll(f.scratch(), 0o777)); err == nil {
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
	atomicfile.Sweep(f.scratch())
}
