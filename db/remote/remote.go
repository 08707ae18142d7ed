// Package remote reads paks over HTTP range requests, so that a game can start
// before it is downloaded. Any static file server or CDN will do. In a browser
// an address may be relative to the page.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"github.com/quarry/quarry/db"
)

// Errors that callers may want to tell apart, with errors.Is. A file that the server
// does not have is fs.ErrNotExist, and a read that Close ended is fs.ErrClosed.
var (
	ErrChanged  = errors.New("the file has changed on the server: mount it again")
	ErrNoRanges = errors.New("the server ignores range requests: turn them on, or download the pak and mount the file")
)

// Options say how a file is fetched. The zero value is ready for use.
type Options struct {
	// Client makes the requests. The default is one of the file's own.
	Client *http.Client
	// Header is added to every request, as for authorization.
	Header http.Header
	// Attempts is how many requests in a row may bring nothing before a read fails.
	// The default is 5.
	Attempts int
	// Backoff is the longest wait before the first retry, and doubles for each one
	// after that. The default is 200 ms.
	Backoff time.Duration
	// Stall is how long a request may go without bringing a byte. The default is 30 s.
	Stall time.Duration
}

// A File is one version of a file on a server. It is safe for concurrent use.
type File struct {
	options   Options
	url, name string
	ownClient bool
	version   version // set by the first response
	blocks    blockCache

	life context.Context // ends at Close
	end  context.CancelCauseFunc
}

// Mount opens the pak at an HTTP or HTTPS address and mounts it, under its
// [File.Name]. The context bounds only this call. Only the database's owner may call it.
func Mount(ctx context.Context, d *db.DB, address string, o Options) error {
	f, err := Open(ctx, address, o)
	if err != nil {
		return err
	}
	defer f.endWith(ctx)()
	return d.MountSource(f.Name(), f)
}

// Open fetches the start of a file, and notes its size and version. The context
// bounds only this call. Close the file when done.
func Open(ctx context.Context, address string, o Options) (*File, error) {
	u, err := parseAddress(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return nil, errors.New("remote: the address of a pak must be a URL that begins with http:// or https://")
	}
	if o.Attempts < 0 || o.Backoff < 0 || o.Stall < 0 {
		return nil, errors.New("remote: Options.Attempts, Backoff and Stall cannot be negative")
	}
	o.Attempts, o.Backoff, o.Stall = cmp.Or(o.Attempts, 5), cmp.Or(o.Backoff, 200*time.Millisecond), cmp.Or(o.Stall, 30*time.Second)
	public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	f := &File{options: o, url: u.String(), name: public.String(), ownClient: o.Client == nil}
	if f.ownClient {
		f.options.Client = &http.Client{Transport: newTransport()}
	}
	f.life, f.end = context.WithCancelCause(context.WithoutCancel(ctx))
	defer f.endWith(ctx)()
	if _, err := f.blocks.get(0, f.fetchBlock); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return f, nil
}

// endWith has the file's reads end if ctx does, until stop is called.
func (f *File) endWith(ctx context.Context) (stop func() bool) {
	end := func() { f.end(context.Cause(ctx)) }
	if ctx.Err() != nil {
		end()
	}
	return context.AfterFunc(ctx, end)
}

// Name returns the file's address without what may be secret: its user, password and query.
func (f *File) Name() string { return f.name }

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.version.size }

// ReadAt implements io.ReaderAt. It never mixes the bytes of two versions of the
// file, as far as the server's ETag, Last-Modified and size tell them apart.
func (f *File) ReadAt(dst []byte, offset int64) (n int, err error) {
	if f.life.Err() != nil {
		return 0, context.Cause(f.life)
	}
	if offset < 0 {
		return 0, fmt.Errorf("the offset %d: %w", offset, fs.ErrInvalid)
	}
	within := dst[:min(int64(len(dst)), max(f.Size()-offset, 0))]
	if len(within) >= blockSize {
		n, err = f.fetch(within, offset)
	} else {
		n, err = f.readSmall(within, offset)
	}
	if err == nil && n < len(dst) {
		err = io.EOF
	}
	return n, err
}

// Close ends the reads that are under way, and makes later ones fail.
func (f *File) Close() error {
	f.end(fs.ErrClosed)
	if f.ownClient {
		f.options.Client.CloseIdleConnections()
	}
	return nil
}
