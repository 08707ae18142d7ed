package cook

import (
	"cmp"
	"slices"
	"time"
)

// Work is what a build did for one source.
type Work struct {
	Source    string
	Converter string // the name of its loader
	Cached    bool   // it was not converted
	Remote    bool   // the result came from the farm
	Why       string // why it was converted, such as "rock.mtl changed"; empty if it failed
	Cost
}

// Cost is what converting took. A source that was cached has only BytesOut.
type Cost struct {
	Wall time.Duration
	// CPU and PeakMemory are those of a child process, and else zero. Memory is
	// sampled, and includes what the process needs when idle.
	CPU        time.Duration
	PeakMemory int64

	BytesIn, BytesOut int64 // of the files read, and of the assets made
	StepHits          int   // textures and meshes that did not have to be processed again
}

func (c *Cost) add(more Cost) {
	*c = Cost{
		c.Wall + more.Wall, c.CPU + more.CPU, max(c.PeakMemory, more.PeakMemory),
		c.BytesIn + more.BytesIn, c.BytesOut + more.BytesOut, c.StepHits + more.StepHits,
	}
}

// add takes in one more of a source's tasks.
func (w *Work) add(task Work) {
	task.Cached = task.Cached && (w.Cached || w.Converter == "")
	task.Why = cmp.Or(task.Why, w.Why)
	task.Cost.add(w.Cost)
	*w = task
}

// ConverterWork sums the work of one converter.
type ConverterWork struct {
	Converter     string
	Sources, Hits int // how many it had, and how many of those were cached
	Cost
}

// Converters sums the report's work by converter, the slowest first.
func (r Report) Converters() (sums []ConverterWork) {
	for _, w := range r.Work {
		i := slices.IndexFunc(sums, func(s ConverterWork) bool { return s.Converter == w.Converter })
		if i < 0 {
			i, sums = len(sums), append(sums, ConverterWork{Converter: w.Converter})
		}
		sums[i].add(w.Cost)
		if sums[i].Sources++; w.Cached {
			sums[i].Hits++
		}
	}
	slices.SortStableFunc(sums, func(a, b ConverterWork) int { return cmp.Compare(b.Wall, a.Wall) })
	return sums
}
