package link

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"sync"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

const redial = 250 * time.Millisecond

// ClientOptions say whom a client joins, and what for.
type ClientOptions struct {
	Path   string // under the hub's root
	Exact  bool   // whether it must be that root
	Flags  Flags
	Limits asset.Limits
	// Receive is given each batch in turn, on a goroutine of the client's.
	Receive func(stock.Changes)
}

// A Client stays joined to a project's hub, whenever there is one. It tells each new hub
// all that it has pushed and asked for. It is safe for concurrent use.
type Client struct {
	o       ClientOptions
	stop    func()
	ended   sync.WaitGroup
	asking  sync.Mutex // keeps questions in the order of their answers
	pending chan struct{}

	mu        sync.Mutex
	conn      *Conn // nil while there is no hub
	err       error
	answers   []chan error
	questions map[question]bool
	pushed    stock.Changes // without drops
	outbox    stock.Changes
	failures  map[string]error // by file
	stale     map[string]error // those that only an earlier hub has told of
}

type question struct{ kind, data string }

// Join returns a client, which has tried once to connect.
func Join(o ClientOptions) *Client {
	c := &Client{o: o, pending: make(chan struct{}, 1), questions: map[question]bool{}, failures: map[string]error{}}
	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	conn := c.connect()
	c.ended.Go(func() {
		if conn == nil {
			conn = c.reconnect(ctx)
		}
		for conn != nil {
			conn = c.visit(ctx, conn)
		}
	})
	return c
}

// visit uses one connection, and returns the next, or nil once the client is closed.
func (c *Client) visit(ctx context.Context, conn *Conn) *Conn {
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	c.converse(ctx, conn)
	next := c.reconnect(ctx)
	// A hub that was suspended has yet to read the old connection, whose batches must not come after the new one's.
	if next != nil && next.sameHub(conn) {
		conn.drain()
	}
	return next
}

// reconnect tries until there is a hub, or the client is closed.
func (c *Client) reconnect(ctx context.Context) (conn *Conn) {
	for conn == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(redial):
			conn = c.connect()
		}
	}
	return conn
}

// Close leaves the hub.
func (c *Client) Close() {
	c.stop()
	c.ended.Wait()
}

// Err returns why there is no connection, as a rule an [ErrNoHub], or else why the last batch was refused.
func (c *Client) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Failures returns, by name, why the hub cannot cook some of the files that this client has.
func (c *Client) Failures() map[string]error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.failures)
}

func (c *Client) connect() *Conn {
	conn, err := dial(c.o.Path, c.o.Exact, c.o.Flags)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn, c.err, c.outbox = conn, err, stock.Changes{}
	c.outbox.Add(c.pushed)
	c.stale = maps.Clone(c.failures)
	return conn
}

// Push sends changes, without waiting.
func (c *Client) Push(changes stock.Changes) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(changes.Assets, func(id handle.ID, e pak.Entry) bool { return e.Pak() == nil && !c.pushed.Has(id) })
	c.outbox.Add(changes)
	c.pushed.Apply(changes)
	select {
	case c.pending <- struct{}{}:
	default:
	}
}

// Ask sends a WANT or a LIST, and waits for what it brings. Without a hub the error is an [fs.ErrNotExist].
func (c *Client) Ask(f Frame) error {
	if err := checkSize(f.Kind, int64(len(f.Data))); err != nil { // or it would end every connection to come
		return err
	}
	answer := make(chan error, 1)
	c.asking.Lock()
	c.mu.Lock()
	conn := c.conn
	if c.questions[question{f.Kind, string(f.Data)}] = true; conn != nil {
		c.answers = append(c.answers, answer)
	}
	c.mu.Unlock()
	if conn == nil {
		answer <- fs.ErrNotExist
	} else if conn.Write(f) != nil {
		conn.Close() // which ends the reading, and that answers
	}
	c.asking.Unlock()
	return <-answer
}

// converse lasts as long as a connection does.
func (c *Client) converse(ctx context.Context, conn *Conn) {
	ctx, stop := context.WithCancel(ctx)
	var writer sync.WaitGroup
	writer.Go(func() {
		defer conn.hangUp() // the hub then closes, which ends the reading
		c.write(ctx, conn)
	})
	received := c.read(conn)
	stop()
	conn.hangUp()

	c.mu.Lock()
	for _, answer := range c.answers {
		answer <- fs.ErrNotExist
	}
	c.conn, c.answers, c.err = nil, nil, fmt.Errorf("%s: %w", names.Printable(c.o.Path), ErrNoHub)
	c.mu.Unlock()
	if writer.Wait(); c.o.Flags&Asking == 0 { // an asker has nothing else, so it keeps what it has
		c.o.Receive(received)
	}
}

func (c *Client) write(ctx context.Context, conn *Conn) {
	c.mu.Lock()
	questions := maps.Clone(c.questions)
	c.mu.Unlock()
	for q := range questions {
		_ = c.Ask(Frame{q.kind, []byte(q.data)}) // whoever asked has had an answer
	}
	c.forgetStale(conn)
	for {
		c.mu.Lock()
		changes := c.outbox.Take()
		c.mu.Unlock()
		if !changes.Empty() && conn.WriteBatch(changes) != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-c.pending:
		}
	}
}

// read returns, once the connection has ended, the changes that undo all that it brought.
func (c *Client) read(conn *Conn) (undo stock.Changes) {
	decoder := Decoder{Limits: c.o.Limits}
	for {
		f, err := conn.Read()
		switch {
		case err != nil:
			return undo
		case decoder.Add(f):
		case f.Kind == Show:
			changes, err := decoder.End()
			for id := range changes.IDs() {
				undo.Drop(id)
			}
			c.note(err)
			c.remember(changes)
			c.o.Receive(changes)
		case f.Kind == Done:
			c.note(f.Err())
		case f.Kind == Have:
			c.answer(f.Err())
		case f.Kind == Fail:
			c.fail(f.Failure())
		}
	}
}

// remember has the next hub asked for the files of some assets, which this one may have sent unasked.
func (c *Client) remember(changes stock.Changes) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range changes.Assets {
		if e, ok := changes.Find(id); ok && c.o.Flags&Asking != 0 {
			file, _ := names.Split(e.Dep().Name)
			c.questions[question{Want, string(WantFrame(asset.Dep{Name: file}).Data)}] = true
		}
	}
}

func (c *Client) note(refusal error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err = nil; refusal != nil {
		c.err = fmt.Errorf("a change did not pass the live link: %w", refusal)
	}
}

func (c *Client) fail(file string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.stale, file)
	if c.failures[file] = err; err == nil {
		delete(c.failures, file)
	}
}

// forgetStale takes the failures that a new hub has not repeated for mended.
func (c *Client) forgetStale(conn *Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.failures, func(file string, _ error) bool { return c.conn == conn && c.stale[file] != nil })
}

func (c *Client) answer(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.answers) > 0 {
		c.answers[0] <- err
		c.answers = c.answers[1:]
	}
}
