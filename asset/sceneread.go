package asset

import (
	"cmp"
	"iter"
	"slices"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// SceneColumns is a checked scene, read in place. It and all that it returns
// are read-only, and last as long as the scene's part does.
type SceneColumns struct {
	Parents []uint32 // this and the next four have an item for each row, as a Node describes it
	Locals  []simd.Transform
	Keys    []Key
	Kinds   []NodeKind
	Flags   []NodeFlags
	Moves   []Move

	data        []byte
	deps        []Dep
	nameEnds    []uint32
	names       []byte
	attachments []storedAttachment
	details     []storedDetails
	clips       []storedClip
}

// Columns views a scene that has passed its checks.
func (s *Scene) Columns(parts [][]byte, deps []Dep) SceneColumns {
	data := s.Data.In(parts)
	return SceneColumns{
		Parents: s.parents.In(data), Locals: s.locals.In(data), Keys: s.keys.In(data),
		Kinds: s.kinds.In(data), Flags: s.flags.In(data), Moves: s.moves.In(data),
		data: data, deps: deps, nameEnds: s.nameEnds.In(data), names: s.names.In(data),
		attachments: s.attachments.In(data), details: s.details.In(data), clips: s.clips.In(data),
	}
}

// Name returns the name of a row, without copying it.
func (c *SceneColumns) Name(row uint32) string {
	start := uint32(0)
	if row > 0 {
		start = c.nameEnds[row-1]
	}
	return raw.String(c.names[start:c.nameEnds[row]])
}

// Attachments yields every attachment with its row, in order of row.
func (c *SceneColumns) Attachments() iter.Seq2[uint32, Attachment] {
	return func(yield func(uint32, Attachment) bool) {
		for _, stored := range c.attachments {
			a := Attachment{Asset: stored.asset.In(c.deps), Skin: stored.skin.In(c.deps), Weights: slices.Clone(stored.weights.In(c.data))}
			for _, m := range stored.materials.In(c.data) {
				a.Materials = append(a.Materials, MaterialOverride{m.slot.Text(c.data), m.submesh, m.material.In(c.deps)})
			}
			if !yield(stored.row, a) {
				return
			}
		}
	}
}

// Details yields a copy of the details of each row that has any, in order of row.
func (c *SceneColumns) Details() iter.Seq2[uint32, *Details] {
	return func(yield func(uint32, *Details) bool) {
		for i := range c.details {
			if !yield(c.details[i].row, c.unpack(&c.details[i])) {
				return
			}
		}
	}
}

// Clips returns the clips that the scene can play by name.
func (c *SceneColumns) Clips() []Clip {
	var clips []Clip
	for _, clip := range c.clips {
		clips = append(clips, Clip{clip.name.Text(c.data), clip.animation.In(c.deps)})
	}
	return clips
}

var noDetails storedDetails

func (c *SceneColumns) detailsOf(row uint32) *storedDetails {
	i, found := slices.BinarySearchFunc(c.details, row, func(d storedDetails, row uint32) int { return cmp.Compare(d.row, row) })
	if !found {
		return &noDetails
	}
	return &c.details[i]
}

func (c *SceneColumns) unpack(stored *storedDetails) *Details {
	d := &Details{
		Prefab: stored.prefab.In(c.deps), NewName: stored.newName.Text(c.data), ID: stored.id,
		Playing: Playing{Graph: stored.graph.In(c.deps), State: stored.state.Text(c.data)},
	}
	// The scene's check has decoded both of these before.
	_ = d.Props.UnmarshalBinary(stored.props.In(c.data))
	_ = d.Playing.Parameters.UnmarshalBinary(stored.parameters.In(c.data))
	for _, tag := range stored.tags.In(c.data) {
		d.Tags = append(d.Tags, tag.Text(c.data))
	}
	for _, t := range stored.tracks.In(c.data) {
		d.Playing.Tracks = append(d.Playing.Tracks, Track{t.name.Text(c.data), t.animation.In(c.deps), t.playhead})
	}
	return d
}

// ReadScene checks a Scene draft and unpacks a copy of it. It is the inverse of [SceneData.Draft].
func ReadScene(d *Draft) (*SceneData, error) {
	scene, err := checkedRecord(SceneType, d)
	if err != nil {
		return nil, err
	}
	columns := scene.Columns(d.Parts, d.Deps)
	return columns.Data(), nil
}

// Data unpacks a copy of the scene.
func (c SceneColumns) Data() *SceneData {
	c.names = slices.Clone(c.names)
	s := &SceneData{Nodes: make([]Node, len(c.Parents)), Clips: c.Clips(), Moves: slices.Clone(c.Moves)}
	for row := range uint32(len(s.Nodes)) {
		s.Nodes[row] = Node{Parent: c.Parents[row], Kind: c.Kinds[row], Flags: c.Flags[row], Key: c.Keys[row], Name: c.Name(row), Local: c.Locals[row]}
	}
	for row, a := range c.Attachments() {
		s.Nodes[row].Assets = append(s.Nodes[row].Assets, a)
	}
	for row, details := range c.Details() {
		s.Nodes[row].Details = details
	}
	return s
}
