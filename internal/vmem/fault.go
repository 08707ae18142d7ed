package vmem

import (
	"errors"
	"runtime"
	"runtime/debug"
)

// ErrFault reports that a page of a mapped file could not be read.
var ErrFault = errors.New("the file was cut short or became unreadable while it was mapped")

// Guard runs read, and returns ErrFault if it touches a page that is gone.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = ErrFault
		default:
			panic(cause)
		}
	}()
	return read()
}

// touch reads one byte of each page of b.
func touch(b []byte) error {
	return Guard(func() error {
		var sum byte
		for i := 0; i < len(b); i += pageSize {
			sum += b[i]
		}
		runtime.KeepAlive(sum)
		return nil
	})
}
