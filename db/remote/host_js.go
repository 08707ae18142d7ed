package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"syscall/js"
)

// parseAddress takes a relative address as relative to the page or the worker.
func parseAddress(address string) (*url.URL, error) {
	if location := js.Global().Get("location"); location.Truthy() && address != "" {
		if page, err := url.Parse(location.Get("href").String()); err == nil {
			return page.Parse(address)
		}
	}
	return url.Parse(address)
}

// newTransport is a variable for the tests, most of which use Go's simulated network.
var newTransport = func() http.RoundTripper { return fetcher{} }

// A fetcher makes GET requests with JavaScript's fetch. Go's own transport does too, but
// not under node; and it cannot give up on a body that stalls, or bypass a stale cache.
type fetcher struct{}

func (fetcher) RoundTrip(r *http.Request) (*http.Response, error) {
	var headers []any
	for name, values := range r.Header {
		for _, value := range values {
			headers = append(headers, []any{name, value})
		}
	}
	address := *r.URL
	address.User = nil // fetch refuses it, and the client has made a header of it
	controller := js.Global().Get("AbortController").New()
	ctx, cancel := context.WithCancel(r.Context())
	context.AfterFunc(ctx, func() { controller.Call("abort") })

	// With no-cache the browser still keeps what it gets, but asks whether that is current.
	options := map[string]any{"headers": headers, "signal": controller.Get("signal"), "cache": "no-cache"}
	answer, err := await(ctx, js.Global().Call("fetch", address.String(), options))
	if err != nil {
		cancel()
		return nil, err
	}
	response := &http.Response{StatusCode: answer.Get("status").Int(), Header: http.Header{}, ContentLength: -1, Request: r}
	for pairs, i := js.Global().Get("Array").Call("from", answer.Get("headers")), 0; i < pairs.Length(); i++ {
		response.Header.Add(pairs.Index(i).Index(0).String(), pairs.Index(i).Index(1).String())
	}
	if length, err := strconv.ParseInt(response.Header.Get("Content-Length"), 10, 64); err == nil {
		response.ContentLength = length
	}
	if stream := answer.Get("body"); stream.Truthy() {
		response.Body = &body{ctx: ctx, cancel: cancel, reader: stream.Call("getReader")}
	} else {
		cancel()
		response.Body = http.NoBody
	}
	return response, nil
}

// A body copies a response straight from JavaScript's chunks.
type body struct {
	ctx    context.Context
	cancel context.CancelFunc
	reader js.Value
	chunk  js.Value // the bytes that have arrived and have not been read
}

func (b *body) Read(dst []byte) (int, error) {
	for b.chunk.IsUndefined() || b.chunk.Length() == 0 {
		next, err := await(b.ctx, b.reader.Call("read"))
		if err != nil {
			return 0, err
		}
		if next.Get("done").Bool() {
			return 0, io.EOF
		}
		b.chunk = next.Get("value")
	}
	n := js.CopyBytesToGo(dst, b.chunk)
	b.chunk = b.chunk.Call("subarray", n)
	return n, nil
}

func (b *body) Close() error {
	b.cancel()
	js.Global().Get("Promise").Call("allSettled", []any{b.reader.Call("cancel")}) // unheeded, a rejection would end node
	return nil
}

// await blocks until a promise settles or ctx ends. Node does not always abort a body that is being read.
func await(ctx context.Context, promise js.Value) (js.Value, error) {
	outcomes := make(chan js.Value, 1)
	var settled js.Func
	settled = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settled.Release()
		outcomes <- args[0].Index(0)
		return nil
	})
	js.Global().Get("Promise").Call("allSettled", []any{promise}).Call("then", settled)
	select {
	case <-ctx.Done():
		return js.Value{}, context.Cause(ctx)
	case outcome := <-outcomes:
		if outcome.Get("status").String() == "fulfilled" {
			return outcome.Get("value"), nil
		}
		return js.Value{}, cmp.Or(context.Cause(ctx), errors.New(js.Global().Call("String", outcome.Get("reason")).String()))
	}
}
