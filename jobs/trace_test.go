package jobs

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type event struct {
	Ph, Name string
	Tid      int
	Ts, Dur  float64
	Args     struct{ Name, Detail string }
}

func (e event) interval() (start, end int) {
	start = int(math.Round(e.Ts * 1000))
	return start, start + int(math.Round(e.Dur*1000))
}

// parse reads a trace back and checks that the spans of each track nest.
func parse(t require.TestingT, trace *Trace) (spans []event, tracks map[int]string) {
	var b bytes.Buffer
	n, err := trace.WriteTo(&b)
	require.NoError(t, err)
	require.EqualValues(t, b.Len(), n)
	var file struct{ TraceEvents []event }
	require.NoError(t, json.Unmarshal(b.Bytes(), &file))

	tracks = map[int]string{}
	for _, e := range file.TraceEvents {
		if e.Ph == "X" {
			spans = append(spans, e)
		} else if e.Name == "thread_name" {
			tracks[e.Tid] = e.Args.Name
		}
	}
	for _, a := range spans {
		require.Contains(t, tracks, a.Tid)
		for _, b := range spans {
			a0, a1 := a.interval()
			if b0, b1 := b.interval(); a.Tid == b.Tid && a0 < b0 && b0 < a1 && a1 < b1 {
				require.Fail(t, "spans overlap", "%v and %v", a, b)
			}
		}
	}
	return spans, tracks
}

func TestNilTrace(t *testing.T) {
	var trace *Trace
	trace.Span("disk", "read", "", time.Now(), time.Now())
	spans, _ := parse(t, trace)
	assert.Empty(t, spans)
}

func TestTraceKeepsTextAsText(t *testing.T) {
	const odd = "\"},\\\n\x00\x1f</script> é 岩"
	for text, want := range map[string]string{
		odd:                      odd,
		"a\xffb":                 "a\ufffdb",
		strings.Repeat("岩", 100): strings.Repeat("岩", maxText/3),
	} {
		trace := NewTrace()
		trace.Span(text, text, text, time.Time{}, time.Now())
		spans, tracks := parse(t, trace)
		require.Len(t, spans, 1)
		assert.Equal(t, []string{want, want, want}, []string{tracks[spans[0].Tid], spans[0].Name, spans[0].Args.Detail})
	}
}

func TestTraceKeepsTimesAndNests(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trace := NewTrace()
		var want, got [][2]int
		for range rapid.IntRange(0, 40).Draw(t, "spans") {
			from, to := rapid.IntRange(0, 3000).Draw(t, "from"), rapid.IntRange(0, 3000).Draw(t, "to")
			lane := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "lane")
			trace.Span(lane, "x", "", trace.start.Add(time.Duration(from)), trace.start.Add(time.Duration(to)))
			want = append(want, [2]int{from, max(from, to)})
		}
		spans, _ := parse(t, trace)
		for _, e := range spans {
			from, to := e.interval()
			got = append(got, [2]int{from, to})
		}
		assert.ElementsMatch(t, want, got)
	})
}

func TestOverlappingSpansReuseTracks(t *testing.T) {
	trace := NewTrace()
	for i := range time.Duration(500) {
		trace.Span("load", "x", "", trace.start.Add(i), trace.start.Add(i+50))
	}
	_, tracks := parse(t, trace)
	assert.Len(t, tracks, 50)
}

func TestTraceKeepsTheLatestSpans(t *testing.T) {
	trace := NewTrace()
	for i := range time.Duration(maxSpans + 10) {
		trace.Span("", "", "", trace.start.Add(i), trace.start)
	}
	spans, dropped := trace.snapshot()
	assert.Equal(t, maxSpans, len(spans))
	assert.EqualValues(t, 10, dropped)
	for _, s := range spans {
		if s.start < 10 {
			t.Fatalf("span %d was kept", s.start)
		}
	}
}

func TestTraceHasEveryJobAndRange(t *testing.T) {
	trace := NewTrace()
	s := start(t, Options{Workers: 3, Trace: trace})
	s.Submit(Job{Name: "root", Run: func(w *Worker, _ int) {
		fib(w, 8) // 33 forks
		assert.NoError(t, w.For(6, 1, func(int, int) {}))
		panic("traced too")
	}})
	s.Close()
	spans, _ := parse(t, trace)
	names := map[string]int{}
	for _, e := range spans {
		names[e.Name]++
	}
	assert.Equal(t, map[string]int{"root": 1, "job": 33, "for": 6}, names)
}
