// Package inspector shows a running database as a web page: its scene tree, its assets
// with previews, who holds each, a treemap of memory, and its budgets over time.
//
// The page only looks. It loads, evicts and edits nothing.
package inspector

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/quarry/quarry/db"
)

// Options configure an inspector. The zero value is ready for use.
type Options struct {
	// Title says which game the page is of. The default is the names of the paks.
	Title string
	// GPU adds the device's memory and triangles to the budgets.
	GPU *db.GPU
	// Hosts are the names or addresses by which other machines reach this one. With any,
	// whoever can connect sees the page. Without, only this machine does.
	Hosts []string
}

// An Inspector is an [http.Handler] that serves the page at whatever path it is given.
// Its methods are safe at any time, except for Update.
type Inspector struct {
	d       *db.DB
	options Options
	server  http.Server

	questions chan func()   // for the database's owner
	painters  chan struct{} // a place for each preview that is being made
	census    census
	history   history
	closed    chan struct{}
	close     func()
}

// New returns an inspector of d. It costs next to nothing until its page is opened.
func New(d *db.DB, o Options) *Inspector {
	in := &Inspector{d: d, options: o, questions: make(chan func()), painters: make(chan struct{}, 2), closed: make(chan struct{})}
	in.server.Handler, in.server.ReadHeaderTimeout = in, time.Minute
	in.close = sync.OnceFunc(func() { close(in.closed) })
	return in
}

// Update notes a frame, and answers what the page has asked about the scene graph.
// The database's owner must call it at the end of each frame.
func (in *Inspector) Update() {
	const enough = 2 * time.Millisecond // after which the other questions wait for the next frame
	start := time.Now()
	in.history.note(start, in.d, in.options.GPU)
	for more := true; more; more = time.Since(start) < enough {
		select {
		case answer := <-in.questions:
			answer()
		default:
			return
		}
	}
}

// ErrNoHosts is Listen's refusal of an address that other machines can reach, unless there are [Options.Hosts].
var ErrNoHosts = errors.New("to serve other machines, give the name by which they reach this one")

// Listen serves the page until Close, and returns its URL. An address without a host, such
// as ":7070", is on the loopback interface, and "" is a free port there.
func (in *Inspector) Listen(address string) (url string, err error) {
	host, port, err := net.SplitHostPort(cmp.Or(address, ":0"))
	if err != nil {
		return "", err
	}
	host = cmp.Or(host, "127.0.0.1")
	if !isLoopback(host) && len(in.options.Hosts) == 0 {
		return "", ErrNoHosts
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", err
	}
	go in.server.Serve(listener) //nolint:errcheck // it retries what can be, and ends at Close
	if _, port, _ = net.SplitHostPort(listener.Addr().String()); !isLoopback(host) {
		host = in.options.Hosts[0]
	}
	return "http://" + net.JoinHostPort(host, port) + "/", nil
}

// Close ends Listen, and every request that waits for an Update.
func (in *Inspector) Close() error {
	in.close()
	return in.server.Close()
}

// patience is how long a request waits for the next Update.
var patience = 5 * time.Second

var errIdle = errors.New("the game is not calling the inspector's Update")

// onOwner has the database's owner do some work, since it alone may read the graph and records.
func (in *Inspector) onOwner(ctx context.Context, work func()) error {
	done := make(chan struct{})
	select {
	case in.questions <- func() { defer close(done); work() }:
		<-done
		return nil
	case <-time.After(patience):
	case <-ctx.Done():
	case <-in.closed:
	}
	return errIdle
}

// ask is onOwner for a question. The answer must borrow none of the database's memory.
func (in *Inspector) ask(ctx context.Context, question func() (any, error)) (answer any, err error) {
	idle := in.onOwner(ctx, func() { answer, err = question() })
	return answer, cmp.Or(idle, err)
}
