// Package mapped maps a file, and keeps resident only the stretches that are in use.
package mapped

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/vmem"
)

// Linux maps more than the page that is asked for: its neighbours, or the whole
// folio that holds it in the page cache.
const (
	faultAround = 64 << 10
	folio       = 2 << 20 // at most
)

// A File is a read-only mapping. Its methods but Close are safe for concurrent use.
type File struct {
	data []byte
	ends []atomic.Int32 // for each folio, how many ends of stretches in use lie in it
}

// Open opens a pak, to be read or mapped, and returns its size.
func Open(path string) (*os.File, int64, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() { // opening a pipe could block for ever
		return nil, 0, fmt.Errorf("%s: not a pak, nor a regular file", names.Printable(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s: not a pak, but a folder: build it first", names.Printable(path))
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// Map maps the first size bytes of a file, which may then be closed. It returns nil where that cannot be done.
func Map(file *os.File, size int64) *File {
	data := mapFile(file, size)
	if data == nil {
		return nil
	}
	return &File{data, make([]atomic.Int32, len(data)/folio+1)}
}

// Close unmaps the file, and with it all that Use has returned. A nil File has nothing to close.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	data := f.data
	f.data = nil
	return unmap(data)
}

// Bytes returns the whole mapping.
func (f *File) Bytes() []byte { return f.data }

// Use brings in the pages of a stretch, and returns it. Even after an error it needs a Discard.
func (f *File) Use(start, size int64) ([]byte, error) {
	end, page := start+size, int64(os.Getpagesize())
	f.ends[start/folio].Add(1)
	f.ends[end/folio].Add(1)
	return f.data[start:end:end], vmem.Populate(f.pages(start, page, end, page))
}

// Discard undoes one Use, and gives the OS the stretch's pages, with all of a folio that no
// other needs. Bytes that lose their pages stay valid, and are read in again when touched.
func (f *File) Discard(start, size int64) {
	leave := func(offset int64) (unit int64) {
		if f.ends[offset/folio].Add(-1) > 0 {
			return faultAround
		}
		return folio
	}
	end := start + size
	before, after := leave(start), leave(end)
	if start/folio == end/folio {
		before = after
	}
	vmem.Discard(f.pages(start, before, end, after))
}

// pages returns the mapping from start to end, each moved outwards to a multiple of its unit.
func (f *File) pages(start, startUnit, end, endUnit int64) []byte {
	return f.data[start/startUnit*startUnit : min((end+endUnit-1)/endUnit*endUnit, int64(len(f.data)))]
}
