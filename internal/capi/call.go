// Package capi implements quarry.h, whose comments are the contract of each function.
//
// Three rules hold throughout. Every function that takes a database goes through [call],
// which locks it and turns errors and panics into a zero result. C knows Go's objects only by
// number. And C sees only memory that the garbage collector does not own: records and parts
// are such already, and all else is copied, to the caller or into a loan.
package capi

// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/scenegraph"
)

// An access is how a call shares its database with others.
type access int

const (
	anyTime access = iota
	shared
	exclusive
	closing // exclusive, and allowed even after a panic
)

// call runs the body of an exported function. If that fails or panics, the result is zero.
func call[T any](id C.quarry_db, how access, body func(*database) (T, error)) (result T) {
	d := databases.find(id.id)
	switch {
	case inCallback():
		fail(errInCallback)
		return result
	case d == nil:
		fail(db.ErrClosed)
		return result
	case how == shared:
		d.turns.RLock()
		defer d.turns.RUnlock()
	case how != anyTime:
		d.turns.Lock()
		defer d.turns.Unlock()
	}
	defer catch(&d.broken)
	debug.SetPanicOnFault(true) // for the goroutine that serves this thread of C's, and nothing else
	if d.closed.Load() {
		fail(db.ErrClosed)
		return result
	}
	if cause := d.broken.Load(); cause != nil && how != closing {
		fail(cause)
		return result
	}
	value, err := body(d)
	if err == nil {
		return value
	}
	if how == anyTime && d.closed.Load() {
		err = db.ErrClosed // meanwhile, which made every handle look stale
	}
	fail(err)
	return result
}

// do is call for a function that only succeeds or fails.
func do(id C.quarry_db, how access, body func(*database) error) C.bool {
	return call(id, how, func(d *database) (C.bool, error) { return true, body(d) })
}

// catch is deferred to end a panic. One that is not a refusal may have left things half
// done, so it is also kept in broken.
func catch(broken *atomic.Pointer[failure]) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		fail(&failure{C.QUARRY_BAD_ARGUMENT, string(cause)})
	default:
		f := &failure{C.QUARRY_INTERNAL, fmt.Sprintf("a call has panicked: %v\n%s", cause, debug.Stack())}
		broken.CompareAndSwap(nil, f)
		fail(f)
	}
}

// A failure is an error that knows its code.
type failure struct {
	code C.quarry_error
	text string
}

func (f *failure) Error() string { return f.text }

func failf(code C.quarry_error, format string, args ...any) error {
	return &failure{code, fmt.Sprintf(format, args...)}
}

var errInCallback = failf(C.QUARRY_IN_CALLBACK, "a callback cannot use a database: make the call after it has returned")

func codeOf(err error) C.quarry_error {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.code
	}
	switch {
	case errors.Is(err, db.ErrClosed):
		return C.QUARRY_CLOSED
	case errors.Is(err, db.ErrStale):
		return C.QUARRY_STALE
	case errors.As(err, new(*scenegraph.RuleError)):
		return C.QUARRY_REFUSED
	case errors.Is(err, db.ErrNotFound), errors.Is(err, fs.ErrNotExist), errors.As(err, new(*scenegraph.LookupError)):
		return C.QUARRY_NOT_FOUND
	}
	return C.QUARRY_OTHER_ERROR
}

// fail leaves an error for the calling thread, on which an exported function always stays.
func fail(err error) {
	thread := C.libquarry_thread()
	room := unsafe.Slice((*byte)(unsafe.Pointer(&thread.text)), len(thread.text))
	text := strings.ToValidUTF8(err.Error(), "\uFFFD")
	if most := len(room) - 1; len(text) > most {
		// The cause comes last, after names that may be of any length.
		const gap = " ... "
		half := (most - len(gap)) / 2
		text = strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
	}
	thread.error, room[copy(room, text)] = codeOf(err), 0
}

//export quarry_last_error
func quarry_last_error() C.quarry_error { return C.libquarry_thread().error }

//export quarry_error_text
func quarry_error_text() *C.const_char { return &C.libquarry_thread().text[0] }

//export quarry_clear_error
func quarry_clear_error() {
	thread := C.libquarry_thread()
	thread.error, thread.text[0] = C.QUARRY_NO_ERROR, 0
}

// callbacks counts those under way on all threads, so that most calls need not ask their own.
var callbacks atomic.Int32

func inCallback() bool { return callbacks.Load() > 0 && bool(C.libquarry_thread().in_callback) }

// callBack comes before a call to the engine, as in defer callBack()().
func callBack() (done func()) {
	callbacks.Add(1)
	return func() { callbacks.Add(-1) }
}
