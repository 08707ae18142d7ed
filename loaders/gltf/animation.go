package gltf

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A clip is what scenes need to know of an animation.
type clip struct {
	asset.Clip
	nodes []int // those that it drives; none if it was left out
}

var interpolations = map[string]asset.Interpolation{"LINEAR": asset.Linear, "STEP": asset.Step, "CUBICSPLINE": asset.Cubic}

var targetPaths = map[string]struct {
	target    asset.Target
	shape     shape
	fractions bool
}{
	"translation": {asset.PositionTarget, vec3, asDeclared},
	"rotation":    {asset.RotationTarget, vec4, asFractions},
	"scale":       {asset.ScaleTarget, vec3, asDeclared},
	"weights":     {asset.WeightsTarget, scalar, asFractions},
}

func (im *importer) clip(v value, label string) clip {
	var (
		samplers table[struct{}]
		channels []asset.ChannelData
		nodes    []int
		bytes    int64
	)
	samplers.open("sampler", v.Get("samplers"))
	for _, channel := range v.Get("channels").Items() {
		target := channel.Get("target")
		if !target.Get("node").Exists() {
			im.warnOnce(channel, "a channel that drives no node is left out")
			continue
		}
		i := im.nodes.index(target.Get("node"))
		if c, usable := im.channel(target, samplers.item(channel.Get("sampler")), &im.nodes.made[i]); usable {
			channels, nodes = append(channels, c), append(nodes, i)
			bytes += 4 * int64(len(c.Times)+len(c.Values))
			v.Check(im.src.Limits.CheckBytes(bytes))
		}
	}
	if len(channels) == 0 {
		im.warnOnce(v, "an animation without channels is left out")
		return clip{}
	}
	d, err := asset.AnimationDraft(channels)
	v.Check(err)
	return clip{asset.Clip{Name: shortName(label), Animation: im.addPart(d, label, v)}, nodes}
}

func (im *importer) channel(target, sampler value, n *node) (c asset.ChannelData, usable bool) {
	path := choice(target.Get("path"), "", targetPaths)
	width := path.shape.width
	if path.target == asset.WeightsTarget {
		if n.mesh == none || im.meshes.made[n.mesh].morphs == 0 || n.instanced {
			im.warnOnce(target, "a channel of morph weights is left out, as its node has no morphs or has GPU instances")
			return c, false
		}
		width = im.meshes.made[n.mesh].morphs
	}
	input, output := sampler.Get("input"), sampler.Get("output")
	c = asset.ChannelData{
		Node: n.key, Target: path.target,
		Interpolation: choice(sampler.Get("interpolation"), "LINEAR", interpolations),
		Times:         im.floats(input, scalar, asDeclared),
		Values:        im.floats(output, path.shape, path.fractions),
	}
	if len(c.Times) == 0 {
		im.warnOnce(input, "a channel without keys is left out")
		return c, false
	}
	for i := 1; i < len(c.Times); i++ {
		if c.Times[i] < c.Times[i-1] {
			input.Failf("key %d, at %g s, is earlier than the one before it", i, c.Times[i])
		}
	}
	if c.Interpolation == asset.Cubic {
		width *= 3
	}
	if len(c.Values) != len(c.Times)*width {
		output.Failf("has %d numbers, and should have %d for each of %d keys", len(c.Values), width, len(c.Times))
	}
	// Scaling a spline's points without its tangents would change the curve.
	if c.Target == asset.RotationTarget && c.Interpolation != asset.Cubic {
		rotations := raw.Slice[simd.Quat](raw.Bytes(c.Values))
		for i, q := range rotations {
			rotations[i] = q.Normalize()
		}
	}
	return c, true
}
