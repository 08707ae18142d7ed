package fbx

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/curve"
)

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
		tracks, err := im.bakeStack(stacks[i], st)
		if err != nil {
			return nil, err
		}
		if len(tracks) > 0 {
			clips = append(clips, &clip{label, float32(st.stop - st.start), stacks[i].UserProps(), tracks})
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
		row := [...]asset.Key{asset.PositionTarget: n.outerKey(), asset.RotationTarget: n.key, asset.WeightsTarget: n.meshKey()}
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
		return []asset.ChannelData{to(n.outerKey(), outer), to(n.key, inner)}
	}
	return []asset.ChannelData{to(n.key, inner)}
}
