package gltf

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// A clip is an animation. One without channels is left out.
type clip struct {
	channels []channel
	asset.Clip
}

// A channel is one whose accessors suit each other, but have not been read.
type channel struct {
	asset.ChannelData
	node          int
	path          targetPath
	input, output value
}

type targetPath struct {
	target    asset.Target
	shape     shape
	fractions bool
}

var targetPaths = map[string]targetPath{
	"translation": {asset.PositionTarget, vec3, asDeclared},
	"rotation":    {asset.RotationTarget, vec4, asFractions},
	"scale":       {asset.ScaleTarget, vec3, asDeclared},
	"weights":     {asset.WeightsTarget, scalar, asFractions},
}

var interpolations = map[string]asset.Interpolation{"LINEAR": asset.Linear, "STEP": asset.Step, "CUBICSPLINE": asset.Cubic}

func (im *importer) planClips() {
	for i, v := range im.clips.items {
		var samplers table[struct{}]
		var size int64
		samplers.open("sampler", v.Get("samplers"))
		planned := &im.clips.made[i]
		for _, item := range v.Get("channels").Items() {
			c, bytes := im.planChannel(item, &samplers)
			if bytes == 0 {
				continue
			}
			im.reserve(v, &size, bytes)
			n := &im.nodes.made[c.node]
			planned.channels, n.clips = append(planned.channels, c), append(n.clips, i)
		}
		if len(planned.channels) == 0 {
			im.warnOnce(v, "an animation without channels is left out")
		}
	}
}

// planChannel also returns the size of its keys, or 0 if it is left out.
func (im *importer) planChannel(v value, samplers *table[struct{}]) (c channel, bytes int64) {
	target := v.Get("target")
	_, standard := targetPaths[target.Get("path").TextOr("")]
	if !target.Get("node").Exists() || (!standard && target.Get("extensions").Exists()) {
		im.warnOnce(v, "a channel that drives no node's transform or morphs is left out")
		return c, 0
	}
	c.node, c.path = im.nodes.index(target.Get("node")), choice(target.Get("path"), "", targetPaths)
	n, sampler, width := &im.nodes.made[c.node], samplers.item(v.Get("sampler")), c.path.shape.width
	if c.path.target == asset.WeightsTarget {
		if n.mesh == none || im.meshes.made[n.mesh].morphs == 0 || n.instanced {
			im.warnOnce(target, "a channel of morph weights is left out, as its node has no morphs or has GPU instances")
			return c, 0
		}
		width = im.meshes.made[n.mesh].morphs
	}
	c.Node, c.Target, c.Interpolation = n.key, c.path.target, choice(sampler.Get("interpolation"), "LINEAR", interpolations)
	if c.Interpolation == asset.Cubic {
		width *= 3
	}
	c.input, c.output = sampler.Get("input"), sampler.Get("output")
	keys, values := im.accessor(c.input, scalar).count, allowance.Size(im.accessor(c.output, c.path.shape).count, c.path.shape.width)
	if keys == 0 {
		im.warnOnce(c.input, "a channel without keys is left out")
		return c, 0
	}
	if values != allowance.Size(keys, width) {
		c.output.Failf("has %d numbers, and should have %d for each of %d keys", values, width, keys)
	}
	return c, 4 * (int64(keys) + values)
}

func (im *importer) makeClips() {
	for i, v := range im.clips.items {
		c := &im.clips.made[i]
		if len(c.channels) == 0 {
			continue
		}
		channels := make([]asset.ChannelData, len(c.channels))
		for n := range channels {
			channels[n] = im.readChannel(&c.channels[n])
		}
		d, err := asset.AnimationDraft(channels)
		v.Check(err)
		label := im.clips.label(i)
		*c = clip{Clip: asset.Clip{Name: withoutKind(label), Animation: im.addPart(d, label, v)}}
	}
}

func (im *importer) readChannel(planned *channel) asset.ChannelData {
	c := planned.ChannelData
	c.Times, c.Values = im.floats(planned.input, scalar, asDeclared), im.floats(planned.output, planned.path.shape, planned.path.fractions)
	for i := 1; i < len(c.Times); i++ {
		if c.Times[i] < c.Times[i-1] {
			planned.input.Failf("key %d, at %g s, is earlier than the one before it", i, c.Times[i])
		}
	}
	// Scaling a spline's points without its tangents would change the curve.
	if c.Target == asset.RotationTarget && c.Interpolation != asset.Cubic {
		rotations := raw.Slice[simd.Quat](raw.Bytes(c.Values))
		for i, q := range rotations {
			rotations[i] = q.Normalize()
		}
	}
	return c
}
