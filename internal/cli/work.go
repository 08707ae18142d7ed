package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/names"
)

// workResult is the part of a build's JSON that says where the time went.
type workResult struct {
	Converters  []converterResult  `json:"converters"`
	Conversions []conversionResult `json:"conversions"`
}

type converterResult struct {
	Converter string `json:"converter"`
	Sources   int    `json:"sources"`
	Hits      int    `json:"hits"`
	costResult
}

type conversionResult struct {
	Source    string `json:"source"`
	Converter string `json:"converter"`
	Why       string `json:"why"`
	Remote    bool   `json:"remote"`
	costResult
}

type costResult struct {
	WallSeconds float64 `json:"wall_seconds"`
	CPUSeconds  float64 `json:"cpu_seconds"`
	PeakBytes   int64   `json:"peak_bytes"`
	BytesIn     int64   `json:"bytes_in"`
	BytesOut    int64   `json:"bytes_out"`
	StepHits    int     `json:"step_hits"`
}

func costOf(c cook.Cost) costResult {
	return costResult{c.Wall.Seconds(), c.CPU.Seconds(), c.PeakMemory, c.BytesIn, c.BytesOut, c.StepHits}
}

// slowest returns the work that was not cached, the slowest first.
func slowest(r cook.Report) []cook.Work {
	work := slices.DeleteFunc(slices.Clone(r.Work), func(w cook.Work) bool { return w.Cached })
	slices.SortStableFunc(work, func(a, b cook.Work) int { return cmp.Compare(b.Wall, a.Wall) })
	return work
}

func workOf(r cook.Report) workResult {
	result := workResult{[]converterResult{}, []conversionResult{}}
	for _, c := range r.Converters() {
		result.Converters = append(result.Converters, converterResult{c.Converter, c.Sources, c.Hits, costOf(c.Cost)})
	}
	for _, w := range slowest(r) {
		result.Conversions = append(result.Conversions, conversionResult{w.Source, w.Converter, w.Why, w.Remote, costOf(w.Cost)})
	}
	return result
}

// writeWork prints what the flags ask for. A terminal is shown the costs of any long build.
func (f *cookFlags) writeWork(w io.Writer, r cook.Report, terminal bool) {
	var total time.Duration
	for _, work := range r.Work {
		if total += work.Wall; f.Explain && work.Why != "" {
			fmt.Fprintf(w, "%s: %s\n", names.Printable(work.Source), work.Why)
		}
	}
	const long, shown = 10 * time.Second, 5
	if !f.Stats && (!terminal || total < long) {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	const costs = "wall\tcpu\tmemory\tin\tout\tsteps reused"
	fmt.Fprintf(table, "converter\t%s\tcached\n", costs)
	for _, c := range r.Converters() {
		fmt.Fprintf(table, "%s\t%s\t%d of %d\n", names.Printable(c.Converter), costCells(c.Cost), c.Hits, c.Sources)
	}
	for i, work := range slowest(r) {
		if i == 0 {
			fmt.Fprintf(table, "\nslowest\t%s\n", costs)
		} else if i == shown {
			break
		}
		fmt.Fprintf(table, "%s\t%s\n", names.Printable(work.Source), costCells(work.Cost))
	}
	_ = table.Flush() // w keeps its own error
}

func costCells(c cook.Cost) string {
	process := "-\t-"
	if c.PeakMemory > 0 {
		process = fmt.Sprintf("%.3f s\t%s", c.CPU.Seconds(), size(c.PeakMemory))
	}
	return fmt.Sprintf("%.3f s\t%s\t%s\t%s\t%d", c.Wall.Seconds(), process, size(c.BytesIn), size(c.BytesOut), c.StepHits)
}
