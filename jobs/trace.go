package jobs

import (
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxSpans = 1 << 18 // spans kept
	maxText  = 256     // bytes kept of each string in a span
)

// A Trace records what ran when. It keeps the latest 262,144 spans. Its methods
// are safe from any goroutine, and a nil *Trace records nothing.
type Trace struct {
	start time.Time

	mu    sync.Mutex
	spans []span // a ring, once it is full
	total int64  // how many were ever recorded
}

type span struct {
	lane, name, detail string
	start, end         time.Duration // since Trace.start
}

// NewTrace returns an empty trace whose clock starts now.
func NewTrace() *Trace { return &Trace{start: time.Now()} }

// Span records that name ran from start to end. Spans of one lane are drawn
// together, on as many tracks as it takes for those on each to nest. The detail,
// such as an asset's name, is shown when the span is selected. Strings are cut to
// 256 bytes and must not alias memory that changes, such as a mapped file.
func (t *Trace) Span(lane, name, detail string, start, end time.Time) {
	if t == nil {
		return
	}
	s := span{lane: clip(lane), name: clip(name), detail: clip(detail), start: max(0, start.Sub(t.start))}
	s.end = max(s.start, end.Sub(t.start))
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.spans) < maxSpans {
		t.spans = append(t.spans, s)
	} else {
		t.spans[t.total%maxSpans] = s
	}
	t.total++
}

// clip copies what it shortens, so that the trace does not keep the whole alive.
func clip(s string) string {
	if len(s) <= maxText {
		return s
	}
	return strings.Clone(strings.ToValidUTF8(s[:maxText], ""))
}

// snapshot returns the spans that are kept and the number that are not.
func (t *Trace) snapshot() (spans []span, dropped int64) {
	if t == nil {
		return nil, 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.spans), t.total - int64(len(t.spans))
}
