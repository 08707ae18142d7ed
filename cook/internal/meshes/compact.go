package meshes

import (
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/half"
)

// A format is a way to store a stream, if no value then moves by more than slack.
type format struct {
	component asset.Component
	slack     float32
}

const (
	exact = 1e-7
	// uvSlack is a sixteenth of a texel of a texture 4,096 wide, and a little for rounding.
	uvSlack = 1.01 / (16 * 4096)
)

// formats lists what to try for each semantic, best first.
var formats = [asset.Weights + 1][]format{
	asset.Normal:  {{asset.Snorm8, exact}, {asset.Snorm16, 1e-4}},
	asset.Tangent: {{asset.Snorm8, 4e-3}}, // as fine as the normal maps that it serves
	asset.UV:      {{asset.Unorm16, uvSlack}, {asset.Snorm16, uvSlack}, {asset.Float16, uvSlack}},
	asset.Color:   {{asset.Unorm8, exact}, {asset.Unorm16, 1e-4}},
	asset.Joints:  {{asset.Uint8, 0}, {asset.Uint16, 0}},
	asset.Weights: {{asset.Unorm8, exact}, {asset.Unorm16, 1e-4}},
}

// stepsOf holds the integer that stands for 1 in each normalised component.
var stepsOf = [asset.Uint8 + 1]float64{
	asset.Unorm8: math.MaxUint8, asset.Snorm8: math.MaxInt8, asset.Unorm16: math.MaxUint16, asset.Snorm16: math.MaxInt16,
}

// compact gives each stream the smallest format that suits all its levels.
func compact(levels []*level) {
	for _, l := range levels {
		l.normalizeDirections()
	}
	for i, s := range levels[0].Streams {
		if s.Morph > 0 {
			continue
		}
		for _, f := range formats[s.Semantic] {
			if f.component.Size() < s.Component.Size() && !slices.ContainsFunc(levels, func(l *level) bool { return !f.suits(l.Streams[i].Values) }) {
				for _, l := range levels {
					l.Streams[i].Component = f.component
				}
				break
			}
		}
	}
	for _, l := range levels {
		l.normalizeWeights()
		for _, s := range l.Streams {
			for i := 0; s.Component != asset.Float32 && i < len(s.Values); i++ {
				s.Values[i] = stored(s.Component, s.Values[i])
			}
		}
		l.weld()
	}
}

// normalizeDirections brings normals and tangents to length 1, unless a morph
// adds to them and so depends on their length.
func (l *level) normalizeDirections() {
	for _, semantic := range []asset.Semantic{asset.Normal, asset.Tangent} {
		s := l.Stream(semantic, 0)
		if s == nil || s.Component != asset.Float32 || l.morphs(semantic) {
			continue
		}
		for values := range slices.Chunk(s.Values, s.Width) {
			if !slices.ContainsFunc(values, finite.Not) {
				setVector(values, vector(values).Normalize())
			}
		}
	}
}

func (f format) suits(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool {
		gap := stored(f.component, x) - x
		return finite.Not(gap) || gap > f.slack || gap < -f.slack
	})
}

// stored returns what x reads back as.
func stored(c asset.Component, x float32) float32 {
	least, most, steps := 0.0, stepsOf[c], stepsOf[c]
	switch c {
	case asset.Float16:
		return half.Float32(half.From(x))
	case asset.Snorm8, asset.Snorm16:
		least = -most
	case asset.Uint8:
		most, steps = math.MaxUint8, 1
	case asset.Uint16:
		most, steps = math.MaxUint16, 1
	}
	return float32(math.Round(min(max(float64(x*float32(steps)), least), most))) / float32(steps)
}
