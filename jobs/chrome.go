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
	var tracks []track // of the current lane
	lastID := 0
	for i, s := range spans {
		if i > 0 && s.lane != spans[i-1].lane {
			tracks = nil
		}
		k := 0
		for k < len(tracks) && !tracks[k].place(s) {
			k++
		}
		if k == len(tracks) {
			lastID++
			tracks = append(tracks, track{id: lastID, ends: []time.Duration{s.end}})
			writeTrack(&b, lastID, s.lane, k)
		}
		writeSpan(&b, tracks[k].id, s)
	}
	b.WriteString("\n]}\n")
	return b.WriteTo(w)
}

// A track is what the format calls a thread: its spans must nest.
type track struct {
	id   int
	ends []time.Duration // of the spans still open, outermost first
}

// place adds s, which starts no earlier than any span before it, if it nests.
func (t *track) place(s span) bool {
	n := len(t.ends)
	for n > 0 && t.ends[n-1] <= s.start {
		n--
	}
	if n > 0 && t.ends[n-1] < s.end {
		return false
	}
	t.ends = append(t.ends[:n], s.end)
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
