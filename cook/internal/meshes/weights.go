package meshes

import (
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
)

// eachWeights calls f with every weight of one vertex after another, from all sets.
func (l *level) eachWeights(f func(v uint32, weights []float32)) {
	var sets []*asset.Stream
	for i := range l.Streams {
		if l.Streams[i].Semantic == asset.Weights {
			sets = append(sets, &l.Streams[i])
		}
	}
	if sets == nil {
		return
	}
	var weights []float32
	for v := range uint32(len(l.Positions())) {
		weights = weights[:0]
		for _, s := range sets {
			weights = append(weights, row(s, v)...)
		}
		f(v, weights)
		rest := weights
		for _, s := range sets {
			rest = rest[copy(row(s, v), rest):]
		}
	}
}

// rigid returns which vertices no submesh with any weight uses, or nil if every vertex has a weight.
func (l *level) rigid() []bool {
	var weighted []bool
	l.eachWeights(func(_ uint32, weights []float32) {
		weighted = append(weighted, slices.ContainsFunc(weights, func(w float32) bool { return w > 0 }))
	})
	if !slices.Contains(weighted, false) {
		return nil
	}
	rigid := slices.Repeat([]bool{true}, len(weighted))
	for _, list := range l.Indices {
		if slices.ContainsFunc(list, func(v uint32) bool { return weighted[v] }) {
			for _, v := range list {
				rigid[v] = false
			}
		}
	}
	return rigid
}

// normalizeWeights makes each vertex's weights sum to one as they will be stored.
// A vertex with no weight at all follows its first joint, unless its whole submesh has none.
func (l *level) normalizeWeights() {
	steps := math.Inf(1)
	for _, s := range l.Streams {
		if s.Semantic == asset.Weights && stepsOf[s.Component] > 0 {
			steps = min(steps, stepsOf[s.Component])
		}
	}
	rigid := l.rigid()
	l.eachWeights(func(v uint32, weights []float32) {
		var sum float64
		for i, w := range weights {
			if w < 0 || finite.Not(w) {
				weights[i] = 0
			}
			sum += float64(weights[i])
		}
		switch {
		case sum == 0 && rigid != nil && rigid[v]:
			return
		case sum == 0:
			weights[0] = 1
		case math.Abs(sum-1) > 2e-7: // more than rounding
			for i, w := range weights {
				weights[i] = float32(float64(w) / sum)
			}
		}
		if !math.IsInf(steps, 0) {
			apportion(weights, steps)
		}
	})
}

// apportion rounds weights that sum to one to multiples of 1/steps that do too.
// It rounds their running total, so none moves by a whole step and zero stays zero.
func apportion(weights []float32, steps float64) {
	var total, given float64
	for i, w := range weights {
		total += float64(w)
		due := math.Round(total * steps)
		weights[i], given = float32(due-given)/float32(steps), due
	}
}
