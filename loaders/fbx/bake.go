package fbx

import (
	"cmp"
	"errors"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/curve"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/simd"
)

// How far a baked channel may stray from the curves.
const (
	positionTolerance = 2e-5 // metres
	rotationTolerance = 1e-4 // of a quaternion's component: about 0.01°
	factorTolerance   = 2e-4 // of a scale or a weight
)

var errNotFinite = errors.New("a value is not a finite number")

// A clipBaker turns one stack into tracks. After an error it does nothing more.
type clipBaker struct {
	*importer
	*stack
	tracks []track
	size   int64
	err    error

	// scaled has each node whose total scale the stack sets, by its own or an ancestor's.
	scaled map[*node]scaling
}

type scaling struct {
	times []float64 // of the keys
	work  int64     // to evaluate it once
}

func (im *importer) bakeStack(o *object.Object, st *stack) ([]track, error) {
	nodes, work := im.reach(st)
	if err := im.charge(o, work); err != nil {
		return nil, err
	}
	b := clipBaker{importer: im, stack: st, scaled: map[*node]scaling{}}
	for _, n := range nodes {
		b.bakeTransform(n)
		b.bakeWeights(n)
		if b.err != nil {
			return nil, o.Errorf("the keys of %v: %w", n.Object, b.err)
		}
	}
	return b.tracks, nil
}

// reach returns the nodes that a stack may change, parents first, and the work of looking at them.
func (im *importer) reach(st *stack) (nodes []*node, work int64) {
	const linkWork, nodeWork = 8, 128
	var spans [][2]int // of im.nodes
	seen := map[*mesh]bool{}
	for target := range st.drivers {
		switch n := im.nodeOf[target.Object]; {
		case n != nil && target.Property == scalingProperty:
			spans = append(spans, [2]int{n.index, n.end})
		case n != nil:
			spans = append(spans, [2]int{n.index, n.index + 1})
		}
		for _, m := range im.morphed[target.Object] {
			if work += linkWork; !seen[m] {
				seen[m] = true
				for _, n := range m.users {
					spans = append(spans, [2]int{n.index, n.index + 1})
				}
			}
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	done := 0
	for _, span := range spans {
		if span[1] > done {
			nodes, done = append(nodes, im.nodes[max(span[0], done):span[1]]...), span[1]
		}
	}
	return nodes, work + nodeWork*int64(len(nodes))
}

// Store implements curve.Meter.
func (b *clipBaker) Store(bytes int64) error {
	b.size += bytes
	return cmp.Or(b.limits.CheckBytes(b.size), b.allowance.Data(bytes))
}

// Work implements curve.Meter.
func (b *clipBaker) Work(bytes int64) error { return b.allowance.Work(bytes) }

// afford reports whether the allowance covers some work, and if not keeps the error.
func (b *clipBaker) afford(work int64) bool {
	if b.err == nil {
		b.err = b.Work(work)
	}
	return b.err == nil
}

// timeWork is the cost of listing and sorting the time of one key.
const timeWork = 24

func (b *clipBaker) bake(n *node, target asset.Target, signal curve.Signal) curve.Keys {
	if !b.afford(timeWork * int64(len(signal.Times))) {
		return curve.Keys{}
	}
	t := track{node: n, target: target}
	if t.Keys, b.err = signal.Bake(b.start, b.stop, b); b.err == nil && !allFinite(t.Values) {
		b.err = errNotFinite
	}
	b.tracks = append(b.tracks, t)
	return t.Keys
}

func (b *clipBaker) bakeTransform(n *node) {
	moves, turns, grows := b.of(n.Object, translationProperty), b.of(n.Object, rotationProperty), b.of(n.Object, scalingProperty)
	oriented := func(t curve.Instant) simd.Quat { return n.orient(turns.rotation(n.angles, n.order, t)) }
	if pivoted := n.pivoted(); moves != nil || (pivoted && (turns != nil || grows != nil)) {
		times, work := moves.times(), moves.work()
		if pivoted {
			times, work = slices.Concat(times, turns.times(), grows.times()), work+turns.work()+grows.work()
		}
		// The tolerance is meant in the world, and the position is in the parent's space.
		tolerance := float32(positionTolerance)
		if n.parent != nil {
			tolerance /= invertible(n.parent.scales.total).Length() / ones.Length() * b.space.topScale
		}
		b.bake(n, asset.PositionTarget, curve.Signal{Times: times, Work: work, Tolerance: tolerance, At: func(t curve.Instant) []float32 {
			rotation, scaling := simd.Quat{W: 1}, ones
			if pivoted {
				rotation, scaling = oriented(t), grows.vector(n.scaling, t)
			}
			return floats(b.position(n, n.origin(moves.vector(n.translation, t), rotation, scaling)))
		}})
	}
	if turns != nil {
		b.bake(n, asset.RotationTarget, curve.Signal{
			Times: turns.times(), Work: turns.work(), Tolerance: rotationTolerance, Rotation: true,
			At: func(t curve.Instant) []float32 { return floats(b.space.rotation(oriented(t))) },
		})
	}
	b.bakeScale(n, grows)
}

func (b *clipBaker) bakeScale(n *node, grows drivers) {
	above, parentGrows := b.scaled[n.parent]
	if grows == nil && !parentGrows {
		return
	}
	times, work := grows.times(), grows.work()
	total := scaling{above.times, above.work + work}
	if len(times) > 0 && b.afford(timeWork*int64(len(above.times)+len(times))) {
		total.times = slices.Concat(above.times, times)
		slices.Sort(total.times)
		total.times = slices.Compact(total.times)
	}
	b.scaled[n] = total
	inherits := n.parent != nil && n.inherit != scaleAsMatrices
	if inherits {
		times, work = slices.Clone(total.times), total.work
	} else if grows == nil {
		return
	}
	tolerance := factorTolerance * min(invertible(n.rest.scale).Length(), 1)
	keys := b.bake(n, asset.ScaleTarget, curve.Signal{Times: times, Work: work, Tolerance: tolerance, At: func(t curve.Instant) []float32 {
		parent := scales{ones, ones}
		if inherits {
			parent = b.scalesAt(n.parent, t)
		}
		undo, scale := b.stretch(n, parent, grows.vector(n.scaling, t))
		return floats([2]simd.Vec3{undo, scale})
	}})
	for pair := range slices.Chunk(vectors(keys.Values), 2) {
		n.sheared = n.sheared || !uniform(pair[0])
	}
	if grows == nil && slices.Equal(vectors(keys.Values), []simd.Vec3{n.rest.undo, n.rest.scale}) {
		b.tracks = b.tracks[:len(b.tracks)-1] // the ancestors turn out to leave it alone
	}
}

func (b *clipBaker) scalesAt(n *node, t curve.Instant) scales {
	if n == nil {
		return scales{ones, ones}
	}
	if _, animated := b.scaled[n]; !animated {
		return n.scales
	}
	return n.scalesUnder(b.scalesAt(n.parent, t), b.of(n.Object, scalingProperty).vector(n.scaling, t))
}

func (b *clipBaker) bakeWeights(n *node) {
	const channelWork, morphWork = 32, 8
	m := n.mesh
	if m == nil || !b.afford(channelWork*int64(len(m.channels))) {
		return
	}
	var times []float64
	sliders, animated, work := make([]drivers, len(m.channels)), false, morphWork*int64(m.morphs)
	for i, c := range m.channels {
		sliders[i] = b.of(c.Object, shapeProperty)
		more := sliders[i].times()
		if !b.afford(sliders[i].work() + timeWork*int64(len(more))) {
			return
		}
		times, animated, work = append(times, more...), animated || sliders[i] != nil, work+sliders[i].work()/2
	}
	if !animated {
		return
	}
	b.bake(n, asset.WeightsTarget, curve.Signal{Times: times, Work: work, Tolerance: factorTolerance, At: func(t curve.Instant) []float32 {
		weights := make([]float32, m.morphs)
		for i, c := range m.channels {
			c.weigh(weights, sliders[i].value([3]float64{c.rest}, t)[0])
		}
		return weights
	}})
}
