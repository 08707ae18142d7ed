package cook

import (
	"cmp"
	"time"
)

// Work is what a build did for one source.
type Work struct {
	Source    string // its name; for a pak, the path that was given
	Converter string // the name of its loader
	Cached    bool   // it was not converted
	Remote    bool   // the result came from the farm
	Why       string // why it was converted, such as "rock.mtl changed"; empty if it failed
	Cost
}

// Cost is what converting took. A source that was cached has only OutputBytes.
type Cost struct {
	Wall time.Duration // without the wait for a free worker
	// CPU and PeakBytes are those of a child process, and else zero. Memory is
	// sampled, and includes what the process needs when idle.
	CPU       time.Duration
	PeakBytes int64

	InputBytes, OutputBytes int64 // of the files read, and of the assets made
	StepHits                int   // textures and meshes that did not have to be processed again
}

func (c *Cost) add(more Cost) {
	*c = Cost{
		c.Wall + more.Wall, c.CPU + more.CPU, max(c.PeakBytes, more.PeakBytes),
		c.InputBytes + more.InputBytes, c.OutputBytes + more.OutputBytes, c.StepHits + more.StepHits,
	}
}

// add takes in one more of a source's tasks.
func (w *Work) add(task Work) {
	task.Cached = task.Cached && (w.Cached || w.Converter == "")
	task.Why = cmp.Or(task.Why, w.Why)
	task.Cost.add(w.Cost)
	*w = task
}
