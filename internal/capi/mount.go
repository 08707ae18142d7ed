package capi

// #include "bridge.h"
import "C"

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"sync"
	"unsafe"
)

//export quarry_mount
func quarry_mount(id C.quarry_db, path *C.const_char) C.bool {
	return do(id, exclusive, func(d *database) error { return d.Mount(text("path", path)) })
}

//export quarry_mount_memory
func quarry_mount_memory(id C.quarry_db, name *C.const_char, data C.const_pointer, size C.size_t) C.bool {
	return do(id, exclusive, func(d *database) error {
		if size > 1<<48 {
			refuse("size cannot be %d", size)
		} else if size > 0 {
			required("data", (*byte)(data))
		}
		return d.MountReader(text("name", name), bytes.NewReader(unsafe.Slice((*byte)(data), size)), int64(size))
	})
}

//export quarry_mount_reader
func quarry_mount_reader(id C.quarry_db, name *C.const_char, from *C.const_reader) C.bool {
	return do(id, exclusive, func(d *database) error {
		called, c := text("name", name), required("reader", from)
		unused("reader", c.reserved[:])
		required("reader.read", c.read)
		if c.size > math.MaxInt64 {
			refuse("reader.size cannot be %d", c.size)
		}
		r := &reader{size: int64(c.size)}
		r.c = r.memory.keep(as[C.quarry_reader](c))
		if err := d.MountSource(called, r); err != nil {
			return err
		}
		r.mounted = true // nothing closes a mounted pak before the next exclusive call
		return nil
	})
}

//export quarry_unmount
func quarry_unmount(id C.quarry_db, name *C.const_char) C.bool {
	return do(id, exclusive, func(d *database) error { return d.Unmount(text("name", name)) })
}

// A reader is a quarry_reader as a [db.Source].
type reader struct {
	size    int64
	mounted bool

	open   sync.RWMutex // each read shares it
	c      *C.quarry_reader
	memory block[C.quarry_reader]
}

// maxRead bounds the memory through which a read is copied.
const maxRead = 1 << 20

var errRead = errors.New("the reader's callback failed")

func (r *reader) Size() int64 { return r.size }

func (r *reader) ReadAt(dst []byte, offset int64) (n int, err error) {
	r.open.RLock()
	defer r.open.RUnlock()
	if r.c == nil {
		return 0, os.ErrClosed
	}
	var through block[byte] // since dst may be on Go's heap
	defer through.free()
	defer callBack()()
	for n < len(dst) {
		at := offset + int64(n)
		if at < 0 || at >= r.size {
			return n, io.EOF
		}
		piece := through.room(int(min(int64(len(dst)-n), r.size-at, maxRead)))
		if !C.libquarry_read(r.c, C.uint64_t(at), unsafe.Pointer(&piece[0]), C.size_t(len(piece))) {
			return n, errRead
		}
		n += copy(dst[n:], piece)
	}
	return n, nil
}

// Close waits for the reads that are under way.
func (r *reader) Close() error {
	r.open.Lock()
	defer r.open.Unlock()
	if r.mounted {
		defer callBack()()
		C.libquarry_close(r.c)
	}
	r.c = nil
	r.memory.free()
	return nil
}
