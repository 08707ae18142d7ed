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

// workResult is the part of a build's JSON that says where the time went, the slowest first.
type workResult struct {
	Converters  []converterResult  `json:"converters"`
	Conversions []conversionResult `json:"conversions"`
}

type converterResult struct {
	Converter string `json:"converter"`
	Sources   int    `json:"sources"`
	Cached    int    `json:"cached"`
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
	InputBytes  int64   `json:"input_bytes"`
	OutputBytes int64   `json:"output_bytes"`
	StepHits    int     `json:"step_hits"`
}

func (c *costResult) add(more costResult) {
	*c = costResult{
		c.WallSeconds + more.WallSeconds, c.CPUSeconds + more.CPUSeconds, max(c.PeakBytes, more.PeakBytes),
		c.InputBytes + more.InputBytes, c.OutputBytes + more.OutputBytes, c.StepHits + more.StepHits,
	}
}

func costOf(c cook.Cost) costResult {
	return costResult{c.Wall.Seconds(), c.CPU.Seconds(), c.PeakBytes, c.InputBytes, c.OutputBytes, c.StepHits}
}

func workOf(r cook.Report) workResult {
	sums, conversions := []converterResult{}, []conversionResult{}
	for _, w := range r.Work {
		i := slices.IndexFunc(sums, func(s converterResult) bool { return s.Converter == w.Converter })
		if i < 0 {
			i, sums = len(sums), append(sums, converterResult{Converter: w.Converter})
		}
		sums[i].add(costOf(w.Cost))
		if sums[i].Sources++; w.Cached {
			sums[i].Cached++
		} else {
			conversions = append(conversions, conversionResult{w.Source, w.Converter, w.Why, w.Remote, costOf(w.Cost)})
		}
	}
	slices.SortStableFunc(sums, func(a, b converterResult) int { return cmp.Compare(b.WallSeconds, a.WallSeconds) })
	slices.SortStableFunc(conversions, func(a, b conversionResult) int { return cmp.Compare(b.WallSeconds, a.WallSeconds) })
	return workResult{sums, conversions}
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
	table, result := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), workOf(r)
	const costs = "wall\tcpu\tmemory\tin\tout\tsteps reused"
	fmt.Fprintf(table, "converter\t%s\tcached\n", costs)
	for _, c := range result.Converters {
		fmt.Fprintf(table, "%s\t%s\t%d of %d\n", names.Printable(c.Converter), c.cells(), c.Cached, c.Sources)
	}
	for i, work := range result.Conversions {
		if i == 0 {
			fmt.Fprintf(table, "\nslowest\t%s\n", costs)
		} else if i == shown {
			break
		}
		fmt.Fprintf(table, "%s\t%s\n", names.Printable(work.Source), work.cells())
	}
	_ = table.Flush() // w keeps its own error
}

func (c costResult) cells() string {
	process := "-\t-"
	if c.PeakBytes > 0 {
		process = fmt.Sprintf("%.3f s\t%s", c.CPUSeconds, size(c.PeakBytes))
	}
	return fmt.Sprintf("%.3f s\t%s\t%s\t%s\t%d", c.WallSeconds, process, size(c.InputBytes), size(c.OutputBytes), c.StepHits)
}
