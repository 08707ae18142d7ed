package db

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/quarry/quarry/internal/mapped"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// A mount is an open pak. It stays open after being unmounted, for as long as a
// load reads it or data is used in its mapping.
type mount struct {
	reader  *pak.Reader
	mapping *mapped.File // nil if its parts are read
	closer  io.Closer    // what it reads from, if that is ours to close
	path    string       // "" unless it was mounted by path
	users   int
}

// inPlace reports whether a part can be used where it lies in the mapping.
func (m *mount) inPlace(p pak.Part) bool { return m.mapping != nil && p.Codec == pak.Raw }

// maps reports whether a part's stored bytes are taken from the mapping. To copy a small
// part that is soon done with costs less than to map and unmap its pages.
func (m *mount) maps(p pak.Part) bool {
	const small = 64 << 10
	return m.inPlace(p) || m.mapping != nil && p.Stored >= small
}

// about puts the names of a pak and of its asset before an error, unless that is nil.
func about(e pak.Entry, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %v: %w", names.Printable(e.Pak().Name()), e.Dep(), err)
}

func (m *mount) close() error {
	err := m.mapping.Close()
	if m.closer != nil {
		err = errors.Join(err, m.closer.Close())
	}
	return err
}

// Mount maps the pak at path, checks its index, and lays it over those mounted
// before. Assets that it changes are reloaded under the same handles, and each
// that is in use keeps its old data until the new has arrived.
// After an error nothing has changed. Only the owner may mount and unmount.
func (d *DB) Mount(path string) error {
	m, err := d.openPath(path)
	if err != nil {
		return err
	}
	return d.mount(m)
}

func (d *DB) openPath(path string) (*mount, error) {
	f, size, err := mapped.Open(path)
	if err != nil {
		return nil, err
	}
	m := &mount{closer: f, path: path}
	if m.reader, err = pak.NewReader(f, size, path, d.pakOptions()); err != nil {
		f.Close()
		return nil, err
	}
	if !d.options.NoMap {
		m.mapping = mapped.Map(f, size)
	}
	return m, nil
}

// MountReader is Mount for a pak of the given size that source reads. Name is what
// messages and Unmount call it. Source must allow concurrent reads, and is never closed.
func (d *DB) MountReader(name string, source io.ReaderAt, size int64) error {
	r, err := pak.NewReader(source, size, name, d.pakOptions())
	if err != nil {
		return err
	}
	return d.mount(&mount{reader: r})
}

// A Source is a pak whose reads may be slow, such as one on a server. ReadAt is called
// on several goroutines at once.
type Source interface {
	io.ReaderAt
	// Size returns the pak's length in bytes.
	Size() int64
	// Close must end the reads that are under way. It is called once.
	Close() error
}

// MountSource is MountReader for a source that the database takes over. It closes
// the source if mounting fails, once it is unmounted and unused, or as soon as the
// database is being closed.
func (d *DB) MountSource(name string, source Source) error {
	r, err := pak.NewReader(source, source.Size(), name, d.pakOptions())
	if err != nil {
		_ = source.Close() // nothing was written
		return err
	}
	return d.mount(&mount{reader: r, closer: closeOnce(sync.OnceValue(source.Close))})
}

// closeOnce is the closer of a Source, which may be called during a read, and again later.
type closeOnce func() error

func (c closeOnce) Close() error { return c() }

func (d *DB) sources() (sources []closeOnce) {
	for m := range d.open {
		if source, ok := m.closer.(closeOnce); ok {
			sources = append(sources, source)
		}
	}
	return sources
}

// MountFS is Mount for a file of an embed.FS or any other file system. A file that
// cannot be read at an offset, as in a zip archive, is first read into memory.
func (d *DB) MountFS(fsys fs.FS, name string) error {
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	r, err := d.readFile(f, name)
	if err != nil {
		f.Close()
		return err
	}
	return d.mount(&mount{reader: r, closer: f})
}

func (d *DB) readFile(f fs.File, name string) (*pak.Reader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	source, ok := f.(io.ReaderAt)
	if !ok {
		var whole strings.Builder
		if _, err := io.Copy(&whole, io.LimitReader(f, info.Size())); err != nil {
			return nil, fmt.Errorf("%s: %w", names.Printable(name), err)
		}
		source = strings.NewReader(whole.String())
	}
	return pak.NewReader(source, info.Size(), name, d.pakOptions())
}

func (d *DB) pakOptions() pak.Options { return pak.Options{Limits: d.options.Limits} }

func (d *DB) mount(m *mount) error {
	err := d.remount(func(mounts []*mount) ([]*mount, error) { return append(mounts, m), nil })
	if err != nil {
		_ = m.close() // nothing was written
	}
	return err
}

// Unmount takes away the topmost pak that was mounted under the given name or path.
// What it had overlaid is reloaded. An asset that only it had stays Ready while it
// has references, and reports that it is gone.
func (d *DB) Unmount(name string) error {
	return d.remount(func(mounts []*mount) ([]*mount, error) {
		for i, m := range slices.Backward(mounts) {
			if m.reader.Name() == name || (m.path != "" && filepath.Clean(m.path) == filepath.Clean(name)) {
				return slices.Delete(mounts, i, i+1), nil
			}
		}
		return nil, fmt.Errorf("%s is not mounted", names.Printable(name))
	})
}

// Mounts returns the names of the mounted paks, the topmost last. It is safe at any time.
func (d *DB) Mounts() (paks []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, m := range d.mounts {
		paks = append(paks, m.reader.Name())
	}
	return paks
}

// ReloadAll opens again each pak that was mounted by path, which picks up a new
// build, and loads again every asset that has references, failed ones too. If a pak
// cannot be opened, nothing changes. Only the owner may call it.
func (d *DB) ReloadAll() error {
	var opened []*mount
	err := d.remount(func(mounts []*mount) ([]*mount, error) {
		for i, m := range mounts {
			if m.path != "" {
				var err error
				if mounts[i], err = d.openPath(m.path); err != nil {
					return nil, err
				}
				opened = append(opened, mounts[i])
			}
		}
		return mounts, nil
	})
	if err != nil {
		for _, m := range opened {
			_ = m.close() // nothing was written
		}
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range *d.entries.Load() {
		if e != nil {
			d.reload(e)
		}
	}
	return nil
}

// remount changes the list of mounts, and brings every asset that has a handle up to date.
func (d *DB) remount(change func([]*mount) ([]*mount, error)) error {
	if !d.lock() {
		return ErrClosed
	}
	defer d.refit()
	defer d.mu.Unlock()
	mounts, err := change(slices.Clone(d.mounts))
	if err != nil {
		return err
	}
	if err := checkBases(mounts); err != nil {
		return err
	}
	d.publishAll() // what a request has reported as arrived must not go back to Loading
	defer d.deferRequests()()
	for _, m := range mounts {
		m.users++
		d.open[m] = true
	}
	for _, m := range d.mounts {
		if !slices.Contains(mounts, m) {
			d.unshare(m)
		}
		d.leave(m)
	}
	d.mounts = mounts
	d.epoch++
	for _, e := range *d.entries.Load() {
		if e != nil && d.byID[e.ID] == e {
			_, _ = d.resolve(e.Dep) // the entry keeps its error
		}
	}
	d.refuseCycles()
	d.outdated = true
	d.chores.Store(true)
	return nil
}

// checkBases makes sure that each patch lies over the pak that it was made against.
func checkBases(mounts []*mount) error {
	for i, m := range mounts {
		base, isPatch := m.reader.Base()
		if isPatch && !slices.ContainsFunc(mounts[:i], func(below *mount) bool { return below.reader.Hash() == base.Hash }) {
			return fmt.Errorf("%s is a patch, and needs the very build of %s that it was made against to be mounted below it",
				names.Printable(m.reader.Name()), names.Printable(base.Name))
		}
	}
	return nil
}

// leave ends one use of a mount. After the last, the next Update has it closed.
func (d *DB) leave(m *mount) {
	if m.users--; m.users == 0 {
		d.litter.mounts = append(d.litter.mounts, m)
		d.chores.Store(true)
	}
}
