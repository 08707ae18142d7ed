package remote_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/db/remote"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

const block = 256 << 10

var (
	content = dbtest.Bytes(1, 3*block+1000)
	hasty   = remote.Options{Attempts: 3, Backoff: time.Microsecond}
)

// A handler is told the number of the request, counted from 1.
type handler func(n int64, w http.ResponseWriter, r *http.Request)

func serve(t *testing.T, h handler) (address string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h(requests.Add(1), w, r) }))
	t.Cleanup(server.Close)
	return server.URL + "/game.pak", requests
}

func file(data []byte) handler {
	return func(_ int64, w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

func status(code int) handler {
	return func(_ int64, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// after answers n requests with one handler, and the rest with another.
func after(n int64, first, then handler) handler {
	return func(i int64, w http.ResponseWriter, r *http.Request) {
		if i <= n {
			first(i, w, r)
		} else {
			then(i, w, r)
		}
	}
}

func with(key, value string, h handler) handler {
	return func(n int64, w http.ResponseWriter, r *http.Request) {
		w.Header().Set(key, value)
		h(n, w, r)
	}
}

// hang answers nothing, and tells of each request.
func hang(arrived chan<- struct{}) handler {
	return func(_ int64, _ http.ResponseWriter, r *http.Request) {
		select {
		case arrived <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	}
}

func open(t *testing.T, address string, o remote.Options) *remote.File {
	f, err := remote.Open(t.Context(), address, o)
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func readAll(f *remote.File) ([]byte, error) {
	data := make([]byte, f.Size())
	_, err := f.ReadAt(data, 0)
	return data, err
}

func pakBytes(t *testing.T, drafts ...*asset.Draft) []byte {
	data, err := os.ReadFile(dbtest.Pak(t, pak.LZ4, drafts...))
	require.NoError(t, err)
	return data
}

func TestReadAt(t *testing.T) {
	small, _ := serve(t, file(content[:1000]))
	require.NoError(t, iotest.TestReader(io.NewSectionReader(open(t, small, hasty), 0, 1000), content[:1000]))

	address, _ := serve(t, file(content))
	f, want := open(t, address, hasty), bytes.NewReader(content)
	require.Equal(t, want.Size(), f.Size())
	for _, offset := range []int64{0, 1, block - 1, block, 3*block - 5, want.Size() - 1, want.Size(), want.Size() + block} {
		for _, size := range []int{1, 10, block - 1, block, 4 * block} {
			ours, theirs := make([]byte, size), make([]byte, size)
			n, err := f.ReadAt(ours, offset)
			wantN, wantErr := want.ReadAt(theirs, offset)
			require.Equal(t, []any{wantN, wantErr, true}, []any{n, err, bytes.Equal(ours, theirs)}, "%d bytes at %d", size, offset)
		}
	}
	_, err := f.ReadAt(make([]byte, 1), -1)
	assert.ErrorIs(t, err, fs.ErrInvalid)
}

func TestSmallPartsShareRoundTrips(t *testing.T) {
	drafts := []*asset.Draft{dbtest.Data("large.bin", dbtest.Bytes(0, 8*block))}
	for i := range 500 {
		drafts = append(drafts, dbtest.Data(fmt.Sprintf("small/%03d.bin", i), dbtest.Bytes(uint64(i+1), 2000)))
	}
	address, requests := serve(t, file(pakBytes(t, drafts...)))
	d := dbtest.Open(t, db.Options{})
	require.NoError(t, remote.Mount(t.Context(), d, address, hasty))
	assert.LessOrEqual(t, requests.Load(), int64(3), "the header and the index")

	r, err := d.RequestFolder(t.Context(), jobs.Normal, "")
	require.NoError(t, err)
	require.NoError(t, r.Wait(t.Context()))
	for _, draft := range drafts {
		require.Equal(t, draft.Parts, d.Parts(dbtest.Find(t, d, draft.Name)))
	}
	assert.LessOrEqual(t, requests.Load(), int64(7))
	assert.NoError(t, d.Unmount(address))
}

func TestOnlyRecentBlocksAreKept(t *testing.T) {
	address, requests := serve(t, file(make([]byte, 20*block)))
	f := open(t, address, hasty)
	read := func(number int64) int64 {
		before := requests.Load()
		_, err := f.ReadAt(make([]byte, 1), number*block)
		require.NoError(t, err)
		return requests.Load() - before
	}
	for number := int64(1); number < 20; number++ {
		require.EqualValues(t, 1, read(number))
		require.Zero(t, read(0))
	}
	assert.EqualValues(t, 1, read(1))
}

// cutWriter drops the connection after some of the body.
type cutWriter struct {
	http.ResponseWriter
	left int
}

func (w *cutWriter) Write(p []byte) (int, error) {
	if len(p) <= w.left {
		w.left -= len(p)
		return w.ResponseWriter.Write(p)
	}
	_, _ = w.ResponseWriter.Write(p[:w.left])
	w.ResponseWriter.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func cut(bytes int) handler {
	return func(n int64, w http.ResponseWriter, r *http.Request) { file(content)(n, &cutWriter{w, bytes}, r) }
}

func TestTroubleThatPasses(t *testing.T) {
	for name, h := range map[string]handler{
		"busy":       after(2, status(http.StatusServiceUnavailable), file(content)),
		"throttled":  after(2, status(http.StatusTooManyRequests), file(content)),
		"dropped":    after(2, func(int64, http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, file(content)),
		"no body":    after(2, cut(0), file(content)),
		"always cut": cut(50_000),
		"short ranges": func(n int64, w http.ResponseWriter, r *http.Request) {
			var first int
			_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &first)
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, first+99_999))
			file(content)(n, w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			address, _ := serve(t, h)
			data, err := readAll(open(t, address, hasty))
			require.NoError(t, err)
			assert.True(t, bytes.Equal(content, data))
		})
	}
}

func TestRefusals(t *testing.T) {
	partial := status(http.StatusPartialContent)
	for name, c := range map[string]struct {
		h        handler
		says     string
		requests int64
	}{
		"no ranges":    {func(_ int64, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }, remote.ErrNoRanges.Error(), 1},
		"missing":      {status(http.StatusNotFound), "404 Not Found: " + fs.ErrNotExist.Error(), 1},
		"forbidden":    {status(http.StatusForbidden), "403 Forbidden", 1},
		"down":         {status(http.StatusBadGateway), "after attempt 3: the server answered 502", 3},
		"empty":        {file(nil), "the file is empty", 1},
		"encoded":      {with("Content-Encoding", "gzip", file(content)), `encoded as "gzip"`, 1},
		"other range":  {with("Content-Range", "bytes 5-9/10", partial), `sent the range "bytes 5-9/10"`, 1},
		"hidden range": {partial, "Access-Control-Expose-Headers", 1},
		"unknown size": {with("Content-Range", "bytes 0-9/*", partial), "sent the range", 1},
		"past the end": {with("Content-Range", "bytes 0-9/5", partial), "sent the range", 1},
		"no bytes":     {with("Content-Range", "bytes 0-9/10", partial), "unexpected EOF", 3},
		"not a pak":    {file(content), "not a pak", 1},
	} {
		t.Run(name, func(t *testing.T) {
			address, requests := serve(t, c.h)
			err := remote.Mount(t.Context(), dbtest.Open(t, db.Options{}), address, hasty)
			require.ErrorContains(t, err, address+": ")
			assert.ErrorContains(t, err, c.says)
			assert.Equal(t, c.requests, requests.Load())
		})
	}
	for _, address := range []string{"", "game.pak", "http://", "%"} {
		_, err := remote.Open(t.Context(), address, hasty)
		assert.ErrorContains(t, err, "must be a URL")
	}
}

func TestChangeOfFile(t *testing.T) {
	const monday, tuesday = "Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"
	same := file(content)
	for name, c := range map[string]struct {
		before, after handler
		want          error
	}{
		"ETag":          {with("ETag", `"1"`, same), with("ETag", `"2"`, same), remote.ErrChanged},
		"Last-Modified": {with("Last-Modified", monday, same), with("Last-Modified", tuesday, same), remote.ErrChanged},
		"size":          {same, file(content[1:]), remote.ErrChanged},
		"much shorter":  {same, file(content[:10]), remote.ErrChanged},
		"a mirror":      {with("ETag", `"1"`, with("Last-Modified", monday, same)), with("ETag", `"1"`, with("Last-Modified", tuesday, same)), nil},
	} {
		t.Run(name, func(t *testing.T) {
			address, _ := serve(t, after(1, c.before, c.after))
			_, err := open(t, address, hasty).ReadAt(make([]byte, 10), block)
			assert.Equal(t, c.want, err)
		})
	}
}

func TestAnOutageFailsOnlyTheLoadsThatMeetIt(t *testing.T) {
	data := pakBytes(t, dbtest.Data("a", dbtest.Bytes(1, 4*block)), dbtest.Data("b", []byte("b")), dbtest.Data("c", dbtest.Bytes(2, 4*block)))
	var down atomic.Bool
	address, _ := serve(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		file(data)(n, w, r)
	})
	d := dbtest.Open(t, db.Options{})
	require.NoError(t, remote.Mount(t.Context(), d, address, hasty))
	a, err := d.Load(t.Context(), "a")
	require.NoError(t, err)

	down.Store(true)
	_, err = d.Load(t.Context(), "b")
	assert.ErrorContains(t, err, address+": b: ")
	assert.Equal(t, db.Ready, d.State(a))
	down.Store(false)
	_, err = d.Load(t.Context(), "b")
	assert.NoError(t, err)
}

func TestClosingTheDatabaseEndsAHungRead(t *testing.T) {
	data, arrived := pakBytes(t, dbtest.Data("a", dbtest.Bytes(1, 4*block))), make(chan struct{}, 1)
	address, _ := serve(t, after(2, file(data), hang(arrived)))
	d := dbtest.Open(t, db.Options{})
	require.NoError(t, remote.Mount(t.Context(), d, address, remote.Options{Stall: time.Hour}))
	r, err := d.Request(t.Context(), jobs.Normal, "a")
	require.NoError(t, err)
	<-arrived
	require.NoError(t, d.Close())
	assert.ErrorIs(t, r.Err(), db.ErrClosed)
}

func TestTheContextBoundsOnlyMounting(t *testing.T) {
	data := pakBytes(t, dbtest.Data("a", dbtest.Bytes(1, 4*block)))
	for answered := range int64(2) { // hang on the header, and then on the index
		arrived := make(chan struct{}, 1)
		address, _ := serve(t, after(answered, file(data), hang(arrived)))
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-arrived; cancel() }()
		assert.ErrorIs(t, remote.Mount(ctx, dbtest.Open(t, db.Options{}), address, remote.Options{Stall: time.Hour}), context.Canceled)
	}

	address, _ := serve(t, file(data))
	d := dbtest.Open(t, db.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, remote.Mount(ctx, d, address, hasty))
	cancel()
	_, err := d.Load(t.Context(), "a")
	assert.NoError(t, err)
}

func TestSecretsAreSentAndNotShown(t *testing.T) {
	address, _ := serve(t, func(_ int64, _ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "token=secret", r.URL.RawQuery)
		assert.Equal(t, "Bearer secret", r.Header.Get("Authorization"))
		panic(http.ErrAbortHandler)
	})
	o := hasty
	o.Header = http.Header{"Authorization": {"Bearer secret"}}
	_, err := remote.Open(t.Context(), address+"?token=secret", o)
	require.ErrorContains(t, err, address)
	assert.NotContains(t, err.Error(), "secret")
}

// inProcess is a transport without a socket, for tests on a fake clock.
type inProcess func(http.ResponseWriter, *http.Request)

func (h inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if h(w, r); r.Context().Err() != nil {
		return nil, context.Cause(r.Context())
	}
	return w.Result(), nil
}

func TestWaits(t *testing.T) {
	// gaps returns the times between the requests of an Open that fails.
	gaps := func(h handler) (gaps []time.Duration, err error) {
		last := time.Now()
		client := &http.Client{Transport: inProcess(func(w http.ResponseWriter, r *http.Request) {
			gaps, last = append(gaps, time.Since(last)), time.Now()
			h(0, w, r)
		})}
		_, err = remote.Open(context.Background(), "http://127.0.0.1/game.pak", remote.Options{Client: client})
		return gaps[1:], err
	}
	synctest.Test(t, func(t *testing.T) {
		busy := status(http.StatusServiceUnavailable)
		waits, _ := gaps(busy)
		require.Len(t, waits, 4)
		for i, wait := range waits {
			assert.GreaterOrEqual(t, wait, 100*time.Millisecond<<i)
			assert.LessOrEqual(t, wait, 200*time.Millisecond<<i)
		}
		waits, _ = gaps(with("Retry-After", "7", busy))
		assert.Equal(t, 7*time.Second, waits[0])
		waits, _ = gaps(with("Retry-After", "86400", busy))
		assert.Equal(t, 30*time.Second, waits[0])
		waits, err := gaps(hang(nil))
		assert.Len(t, waits, 4)
		assert.ErrorContains(t, err, "nothing arrived for 30s")
	})
}
