package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// longestWait bounds a backoff, and what a server may ask for in Retry-After.
const longestWait = 30 * time.Second

// A version tells one content of a file from another. It is zero until that is known.
type version struct {
	size      int64
	validator string // the ETag, or failing that Last-Modified
}

func validatorOf(h http.Header) string {
	if tag := h.Get("ETag"); tag != "" {
		return tag // alone, since mirrors of one file differ in their dates
	}
	return h.Get("Last-Modified")
}

// A passing error is one that another attempt may not meet.
type passing struct {
	error
	retryAfter time.Duration
}

// fetch fills dst from offset, or as much of it as the file has. A transfer that
// breaks off goes on from where it stopped.
func (f *File) fetch(dst []byte, offset int64) (n int, err error) {
	failures, backoff := 0, f.options.Backoff
	for n < len(dst) && (f.version.size == 0 || offset+int64(n) < f.version.size) {
		got, err := f.attempt(dst[n:], offset+int64(n))
		n += got
		var trouble passing
		switch {
		case f.life.Err() != nil:
			return n, context.Cause(f.life)
		case got > 0:
			failures, backoff = 0, f.options.Backoff
			continue
		case !errors.As(err, &trouble):
			return n, err
		}
		if failures++; failures == f.options.Attempts {
			return n, fmt.Errorf("gave up on the server after attempt %d: %w", failures, trouble.error)
		}
		// The spread keeps many clients from coming back together.
		select {
		case <-time.After(min(max(backoff-rand.N(backoff/2+1), trouble.retryAfter), longestWait)):
		case <-f.life.Done():
		}
		backoff = min(2*backoff, longestWait)
	}
	return n, nil
}

// attempt makes one request, and returns some bytes or an error. A server may send fewer than were asked for.
func (f *File) attempt(dst []byte, offset int64) (n int, err error) {
	ctx, cancel := context.WithCancelCause(f.life)
	defer cancel(nil)
	stall := time.AfterFunc(f.options.Stall, func() { cancel(fmt.Errorf("nothing arrived for %v", f.options.Stall)) })
	defer stall.Stop()

	response, err := f.get(ctx, offset, offset+int64(len(dst))-1)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	length, err := f.accept(response, offset)
	if err != nil {
		return 0, err
	}
	for dst = dst[:min(int64(len(dst)), length)]; n < len(dst) && err == nil; {
		var got int
		stall.Reset(f.options.Stall)
		got, err = response.Body.Read(dst[n:])
		n += got
	}
	if n < len(dst) {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF // or a caller would take it for the end of the file
		}
		return n, passing{error: err}
	}
	return n, nil
}

func (f *File) get(ctx context.Context, first, last int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.url, nil)
	if err != nil {
		return nil, err
	}
	if f.options.Header != nil {
		request.Header = f.options.Header.Clone()
	}
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, last))
	request.Header.Set("Accept-Encoding", "identity")
	response, err := f.options.Client.Do(request)
	if err == nil {
		return response, nil
	}
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err // the whole address may hold a secret
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return nil, err
	}
	return nil, passing{error: err}
}

// accept returns how many bytes from offset a response has, of the right version of the file.
func (f *File) accept(r *http.Response, offset int64) (length int64, err error) {
	if r.StatusCode != http.StatusPartialContent {
		return 0, f.refusal(r)
	}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return 0, fmt.Errorf("the server sends it encoded as %q: serve paks as they are", encoding)
	}
	var first, last int64
	got, span := version{validator: validatorOf(r.Header)}, r.Header.Get("Content-Range")
	if span == "" {
		return 0, errors.New(`the answer has no Content-Range; for a page of another origin, the server must send "Access-Control-Expose-Headers: Content-Range, ETag"`)
	}
	if _, err := fmt.Sscanf(span, "bytes %d-%d/%d", &first, &last, &got.size); err != nil || first != offset || last < first || last >= got.size {
		return 0, fmt.Errorf("asked for the bytes from %d, the server sent the range %q", offset, span)
	}
	if f.version.size == 0 { // Open has yet to return
		f.version = got
	}
	if got != f.version {
		return 0, ErrChanged
	}
	return last - first + 1, nil
}

// refusal explains a response that has no range in it.
func (f *File) refusal(r *http.Response) error {
	status, opened := r.StatusCode, f.version.size > 0
	answer := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	switch {
	case opened && (status == http.StatusRequestedRangeNotSatisfiable || (status == http.StatusOK && validatorOf(r.Header) != f.version.validator)):
		return ErrChanged
	case status == http.StatusRequestedRangeNotSatisfiable || (status == http.StatusOK && r.ContentLength == 0):
		return errors.New("the file is empty")
	case status == http.StatusOK:
		return ErrNoRanges
	case status == http.StatusNotFound || status == http.StatusGone:
		return fmt.Errorf("%w: %w", answer, fs.ErrNotExist)
	case status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || (status >= 500 && status != http.StatusNotImplemented):
		seconds, _ := strconv.ParseUint(r.Header.Get("Retry-After"), 10, 16) // a date counts as none
		return passing{answer, time.Duration(seconds) * time.Second}
	}
	return answer
}
