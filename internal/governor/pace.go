package governor

import (
	"math"
	"time"
)

// Pace turns frame times into the share of its triangles that a scene may keep.
// The zero value keeps them all.
type Pace struct {
	Load float64 // the smoothed frame time, over the target

	cuts       int
	slow, fast int // frames in a row
	setbacks   int // cuts that came straight after a return
	returned   bool
}

const (
	mostCuts    = 8
	mostBackoff = 5
)

// Share returns a number from about a quarter to 1.
func (p *Pace) Share() float64 { return math.Pow(0.85, float64(p.cuts)) }

// Observe takes one frame's time. A run of frames a tenth over the target cuts the share,
// and a longer one a fifth under it undoes a cut. Each return that has to be taken back
// doubles the wait for the next. A single hitch does nothing, and so does a target of zero.
func (p *Pace) Observe(took, target time.Duration) {
	if target <= 0 {
		*p = Pace{}
		return
	}
	load := float64(took) / float64(target)
	p.Load += (min(load, 4) - p.Load) / 8
	p.slow, p.fast = streak(p.slow, min(load, p.Load) > 1.1), streak(p.fast, p.Load < 0.8)
	switch {
	case p.slow >= patience && p.cuts < mostCuts:
		if p.returned {
			p.setbacks = min(p.setbacks+1, mostBackoff)
		}
		p.cuts, p.slow, p.returned = p.cuts+1, 0, false
	case p.fast >= 3*patience<<p.setbacks && p.cuts > 0:
		if p.returned {
			p.setbacks = 0
		}
		p.cuts, p.fast, p.returned = p.cuts-1, 0, true
	}
}

func streak(n int, goesOn bool) int {
	if goesOn {
		return n + 1
	}
	return 0
}
