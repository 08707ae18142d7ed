package governor

import "math"

const (
	rungs = 128 // four for each doubling of the error
	// patience is the frames for which finer detail must have fitted before it returns.
	patience = 20
)

// Rung returns the lowest rung that tolerates an error, given in multiples of the
// tolerance of rung 0. The top rung tolerates anything, also what is not a number.
func Rung(err float32) int {
	const one, quarterOctave = 0x3f800000, 21
	if err <= 1 {
		return 0
	}
	return int(min((math.Float32bits(err)-one-1)>>quarterOctave+1, rungs-1))
}

// Triangles keeps a frame's triangles within a budget by tolerating more error on screen,
// so that the simplifications that can least be seen are made first. The zero value is
// ready for use.
type Triangles struct {
	Rung            int   // what to draw at
	Wanted, Planned int64 // of the last frame that was settled: at rung 0, and at Rung

	changes [rungs]int64
	calm    int  // frames for which a lower rung has fitted
	safest  int  // the lowest rung that fitted in all of them
	eager   bool // whether the next Settle is without hysteresis
}

// Add counts triangles, or with a negative n takes them away, from a rung upward.
func (t *Triangles) Add(rung int, n int64) { t.changes[rung] += n }

// Reset has the next Settle choose afresh, without hysteresis.
func (t *Triangles) Reset() { t.eager = true }

// Settle ends a frame's counting, and chooses the Rung of the next. It keeps within the
// budget, unless that is zero, and within the given share of what rung 0 would draw.
func (t *Triangles) Settle(budget int64, share float64) {
	demand := t.changes
	for i := 1; i < rungs; i++ {
		demand[i] += demand[i-1]
	}
	t.changes, t.Wanted = [rungs]int64{}, demand[0]
	lowest := func(budget int64) (rung int) {
		limit := int64(share * float64(t.Wanted))
		if budget != 0 {
			limit = min(limit, budget)
		}
		for limit = max(limit, demand[rungs-1]); demand[rung] > limit; {
			rung++
		}
		return rung
	}
	switch fits, roomy := lowest(budget), lowest(spare(budget)); {
	case fits > t.Rung || t.eager:
		t.Rung, t.calm, t.safest, t.eager = fits, 0, 0, false
	case roomy >= t.Rung:
		t.calm, t.safest = 0, 0
	default:
		if t.calm, t.safest = t.calm+1, max(t.safest, roomy); t.calm == patience {
			t.Rung, t.calm, t.safest = t.safest, 0, 0
		}
	}
	t.Planned = demand[t.Rung]
}
