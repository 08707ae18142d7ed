package jobs

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"
	"unicode/utf8"
)

// WriteTo writes the spans recorded so far in Chrome's trace event format, which
// ui.perfetto.dev opens. Recording may go on meanwhile.
func (t *Trace) WriteTo(w io.Writer) (int64, error) {
	spans, dropped := t.snapshot()
	// Within a lane, a span comes before those that it contains.
	slices.SortStableFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})

	var b bytes.Buffer
	fmt.Fprintf(&b, `{"displayTimeUnit":"ns","otherData":{"dropped":%d},"traceEvents":[`+"\n", dropped)
	b.WriteString(`{"ph":"M","pid":1,"name":"process_name","args":{"name":"quarry"}}`)
	var l lane
	firstID := 1 // of the lane's tracks
	for i, s := range spans {
		if i > 0 && s.lane != spans[i-1].lane {
			firstID += len(l.tracks)
			l = lane{}
		}
		k, added := l.place(s)
		if added {
			writeTrack(&b, firstID+k, s.lane, k)
		}
		writeSpan(&b, firstID+k, s)
	}
	b.WriteString("\n]}\n")
	return b.WriteTo(w)
}

// A lane spreads its spans over tracks, which the format calls threads. It must be
// given them in the order of their starts.
type lane struct {
	tracks []track
	// rest queues the tracks after the first few, least recently used first. Only
	// its head is tried, so that thousands of overlapping spans stay cheap.
	rest []int
}

// place returns the track for s, and whether that is a new one.
func (l *lane) place(s span) (k int, added bool) {
	const few = 32
	for k := range min(few, len(l.tracks)) {
		if l.tracks[k].place(s) {
			return k, false
		}
	}
	if added = len(l.rest) == 0 || !l.tracks[l.rest[0]].place(s); added {
		k, l.tracks = len(l.tracks), append(l.tracks, track{s.end})
	} else {
		k, l.rest = l.rest[0], l.rest[1:]
	}
	if k >= few {
		l.rest = append(l.rest, k)
	}
	return k, added
}

// A track holds the ends of its open spans, outermost first.
type track []time.Duration

// place adds s if it nests.
func (t *track) place(s span) bool {
	open := *t
	for len(open) > 0 && open[len(open)-1] <= s.start {
		open = open[:len(open)-1]
	}
	if len(open) > 0 && open[len(open)-1] < s.end {
		return false
	}
	open = append(open, s.end)
	*t = open
	return true
}

func writeTrack(b *bytes.Buffer, id int, lane string, overflow int) {
	if overflow > 0 {
		lane = fmt.Sprintf("%s (%d)", lane, overflow+1)
	}
	fmt.Fprintf(b, ",\n"+`{"ph":"M","pid":1,"tid":%d,"name":"thread_name","args":{"name":`, id)
	writeString(b, lane)
	b.WriteString("}}")
}

func writeSpan(b *bytes.Buffer, id int, s span) {
	start, length := int64(s.start), int64(s.end-s.start) // the format counts microseconds
	fmt.Fprintf(b, ",\n"+`{"ph":"X","pid":1,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,"name":`,
		id, start/1000, start%1000, length/1000, length%1000)
	writeString(b, s.name)
	if s.detail != "" {
		b.WriteString(`,"args":{"detail":`)
		writeString(b, s.detail)
		b.WriteByte('}')
	}
	b.WriteByte('}')
}

// writeString writes s as a JSON string, with U+FFFD for bytes that are not UTF-8.
func writeString(b *bytes.Buffer, s string) {
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"', r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r < ' ', r == utf8.RuneError:
			fmt.Fprintf(b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
}
