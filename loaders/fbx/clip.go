package fbx

import (
	"errors"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/curve"
	"github.com/quarry/quarry/simd"
)

// How far a baked channel may stray from the curves.
const (
	positionTolerance = 2e-5 // metres
	rotationTolerance = 1e-4 // of a quaternion's component: about 0.01°
	factorTolerance   = 2e-4 // of a scale or a weight
)

var errNotFinite = errors.New("a value is not a finite number")

// A clip is a stack that has been baked.
type clip struct {
	label    string
	duration float32
	props    asset.Props
	tracks   []track
}

// A track is a channel that does not yet know its row, as a later clip may shear its node.
type track struct {
	node   *node
	target asset.Target
	curve.Keys
}

func (im *importer) readClips() ([]*clip, error) {
	var clips []*clip
	stacks := im.graph.All("AnimationStack")
	for i, label := range labels("animation", stacks) {
		st, err := im.readStack(stacks[i])
		if err != nil {
			return nil, err
		}
		b := clipBaker{importer: im, stack: st, scaleTimes: map[*node][]float64{}}
		for _, n := range im.nodes {
			b.bakeTransform(n)
			b.bakeWeights(n)
			if b.err != nil {
				return nil, stacks[i].Errorf("the keys of %v: %w", n.Object, b.err)
			}
		}
		if len(b.tracks) > 0 {
			clips = append(clips, &clip{label, float32(st.stop - st.start), stacks[i].UserProps(), b.tracks})
		}
	}
	return clips, nil
}

func (im *importer) addClips(scene *asset.SceneData, clips []*clip) error {
	for _, c := range clips {
		var channels []asset.ChannelData
		for _, t := range c.tracks {
			channels = append(channels, t.channels()...)
		}
		d, err := asset.AnimationDraft(channels)
		if err != nil {
			return err
		}
		asset.AnimationType.Record(d).Duration, d.Props = c.duration, c.props
		scene.Clips = append(scene.Clips, asset.Clip{Name: withoutKind(c.label), Animation: im.addPart(c.label, d)})
	}
	return nil
}

// channels sends a track to the rows of its node. A scale track holds a pose's two scales.
func (t *track) channels() []asset.ChannelData {
	n := t.node
	to := func(row asset.Key, values []float32) asset.ChannelData {
		return asset.ChannelData{Node: row, Target: t.target, Times: t.Times, Values: values}
	}
	if t.target != asset.ScaleTarget {
		row := [...]asset.Key{asset.PositionTarget: n.outerKey(), asset.RotationTarget: n.key(), asset.WeightsTarget: n.meshKey()}
		return []asset.ChannelData{to(row[t.target], t.Values)}
	}
	var outer, inner []float32
	for pair := range slices.Chunk(vectors(t.Values), 2) {
		undo, scale := pair[0], pair[1]
		if !n.sheared {
			scale = mul(undo, scale)
		}
		outer, inner = append(outer, undo.X, undo.Y, undo.Z), append(inner, scale.X, scale.Y, scale.Z)
	}
	if n.sheared {
		return []asset.ChannelData{to(n.outerKey(), outer), to(n.key(), inner)}
	}
	return []asset.ChannelData{to(n.key(), inner)}
}

// A clipBaker turns one stack into tracks. After an error it does nothing more.
type clipBaker struct {
	*importer
	*stack
	tracks []track
	size   int64
	err    error

	// scaleTimes has the keys of a node's total scale, if the stack sets its own or an ancestor's.
	scaleTimes map[*node][]float64
}

func (b *clipBaker) charge(bytes int64) error {
	b.size += bytes
	return b.src.Limits.CheckBytes(b.size)
}

func (b *clipBaker) bake(n *node, target asset.Target, signal curve.Signal) curve.Keys {
	if b.err != nil {
		return curve.Keys{}
	}
	t := track{node: n, target: target}
	if t.Keys, b.err = signal.Bake(b.start, b.stop, b.charge); b.err == nil && !finite(t.Values) {
		b.err = errNotFinite
	}
	b.tracks = append(b.tracks, t)
	return t.Keys
}

func (b *clipBaker) bakeTransform(n *node) {
	moves, turns, grows := b.of(n.Object, translationProperty), b.of(n.Object, rotationProperty), b.of(n.Object, scalingProperty)
	oriented := func(t curve.Instant) simd.Quat { return n.orient(turns.rotation(n.angles, n.order, t)) }
	if pivoted := n.pivoted(); moves != nil || (pivoted && (turns != nil || grows != nil)) {
		times := moves.times()
		if pivoted {
			times = slices.Concat(times, turns.times(), grows.times())
		}
		// The tolerance is meant in the world, and the position is in the parent's space.
		tolerance := float32(positionTolerance)
		if n.parent != nil {
			tolerance /= invertible(n.parent.scales.total).Length() / ones.Length() * b.space.topScale
		}
		b.bake(n, asset.PositionTarget, curve.Signal{Times: times, Tolerance: tolerance, At: func(t curve.Instant) []float32 {
			rotation, scaling := simd.Quat{W: 1}, ones
			if pivoted {
				rotation, scaling = oriented(t), grows.vector(n.scaling, t)
			}
			return floats(b.position(n, n.origin(moves.vector(n.translation, t), rotation, scaling)))
		}})
	}
	if turns != nil {
		b.bake(n, asset.RotationTarget, curve.Signal{
			Times: turns.times(), Tolerance: rotationTolerance, Rotation: true,
			At: func(t curve.Instant) []float32 { return floats(b.space.rotation(oriented(t))) },
		})
	}
	b.bakeScale(n, grows)
}

func (b *clipBaker) bakeScale(n *node, grows drivers) {
	above, parentGrows := b.scaleTimes[n.parent]
	if grows == nil && !parentGrows {
		return
	}
	total := slices.Concat(above, grows.times())
	slices.Sort(total)
	b.scaleTimes[n] = slices.Compact(total)
	if b.err == nil {
		b.err = b.charge(8 * int64(len(total)))
	}
	times, inherits := grows.times(), n.parent != nil && n.inherit != scaleAsMatrices
	if inherits {
		times = slices.Clone(b.scaleTimes[n])
	} else if grows == nil {
		return
	}
	tolerance := factorTolerance * min(invertible(n.rest.scale).Length(), 1)
	keys := b.bake(n, asset.ScaleTarget, curve.Signal{Times: times, Tolerance: tolerance, At: func(t curve.Instant) []float32 {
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
	if _, animated := b.scaleTimes[n]; !animated {
		return n.scales
	}
	return n.scalesUnder(b.scalesAt(n.parent, t), b.of(n.Object, scalingProperty).vector(n.scaling, t))
}

func (b *clipBaker) bakeWeights(n *node) {
	m := b.meshOf(n)
	if m == nil {
		return
	}
	var times []float64
	sliders, rest := make([]drivers, len(m.channels)), make([]float64, len(m.channels))
	morphs, animated := 0, false
	for i, c := range m.channels {
		sliders[i], rest[i] = b.of(c.Object, shapeProperty), c.restPercent()
		times, morphs, animated = append(times, sliders[i].times()...), morphs+len(c.stops)-1, animated || sliders[i] != nil
	}
	if !animated {
		return
	}
	b.bake(n, asset.WeightsTarget, curve.Signal{Times: times, Tolerance: factorTolerance, At: func(t curve.Instant) []float32 {
		weights := make([]float32, morphs)
		for i, c := range m.channels {
			c.weigh(weights, sliders[i].value([3]float64{rest[i]}, t)[0])
		}
		return weights
	}})
}
