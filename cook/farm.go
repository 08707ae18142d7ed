package cook

import (
	"context"
	"errors"
)

// A Farm is other machines that share a cache and convert for each other. It only
// carries bytes: the build encodes them, and checks all that comes back. Package
// cook/farm has one. Its methods are called from many goroutines at once.
//
// A farm never fails a build. After any error other than those named here, the
// build warns once, leaves the farm alone and goes on locally. So a method should
// ride out a short outage itself, and give up on a long one.
//
// Neither side changes bytes that it has passed to the other, and both may keep them.
type Farm interface {
	// Get returns what was put under a key, or an error that is an fs.ErrNotExist.
	// Each value starts with a hash of itself and its key, and the build takes a damaged
	// one as missing.
	Get(ctx context.Context, key Key) ([]byte, error)
	// Put stores a value of any size. If the key has one already, it keeps that and
	// succeeds. It may drop any value at any time.
	Put(ctx context.Context, key Key, value []byte) error
	// Convert has some [Worker] run the job, passes what that asks for to files, and
	// returns its result, or wraps the error of files. The job may be run more than once.
	// If no worker has the job's converter, the error is an [ErrNoWorker]: the build
	// warns, converts such jobs itself, and still shares the results.
	Convert(ctx context.Context, job Job, files Files) (result []byte, err error)
}

// A Key is the address of a value in a cache: a SHA-256 hash.
type Key = [32]byte

// A Job is one source to convert, as plain data.
type Job struct {
	// Converter names the loader and the versions of all that the result depends on, as
	// [Worker.Converters] does. It has only ASCII letters, digits, '-' and '_'.
	Converter string
	File      string // relative to the project's root; for messages
	Data      []byte // opaque; a small source is in it, and a large one is asked for
}

// Files answers a worker's request about the project: where a file is, what format it
// has, or what it holds. Requests are small, and an answer may be as large as a file.
// Both are opaque. That a file is missing is an answer; an error is a failure to
// give one. It may be called from any goroutine until Convert returns.
type Files func(ctx context.Context, request []byte) (answer []byte, err error)

// ErrNoWorker is the error for a job that needs a converter which is not to be had.
var ErrNoWorker = errors.New("no worker has that converter")
