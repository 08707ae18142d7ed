package asset

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A Scene is a hierarchy of nodes, stored as plain columns in one part. A prefab
// is a scene that is instanced. Make one with [SceneData], which explains the
// fields, and read one with [Scene.Columns] or [ReadScene].
type Scene struct {
	Base
	Rows uint32 // the root included, and prefabs not expanded
	Data Part   // the columns

	parents     Span[uint32]
	locals      Span[simd.Transform]
	keys        Span[Key]
	kinds       Span[NodeKind]
	flags       Span[NodeFlags]
	nameEnds    Span[uint32]
	names       Text
	attachments Span[storedAttachment] // in order of row
	details     Span[storedDetails]    // likewise
	clips       Span[storedClip]
	moves       Span[Move]
}

type storedAttachment struct {
	row         uint32
	asset, skin Ref
	materials   Span[storedOverride]
	weights     Span[float32]
}

type storedOverride struct {
	slot     Text
	submesh  uint32
	material Ref
}

type storedDetails struct {
	row        uint32
	prefab     Ref
	id         handle.ID
	tags       Span[Text]
	props      Span[byte]
	newName    Text
	tracks     Span[storedTrack]
	state      Text
	parameters Span[byte]
	graph      Ref
}

type storedClip struct {
	name      Text
	animation Ref
}

type storedTrack struct {
	storedClip
	playhead Playhead
}

func (s *Scene) check(shape Shape) error {
	for _, count := range [...]uint32{s.parents.Count, s.locals.Count, s.keys.Count, s.kinds.Count, s.flags.Count, s.nameEnds.Count} {
		if count != s.Rows || count == 0 {
			return fmt.Errorf("a column has %d of the scene's %d rows", count, s.Rows)
		}
	}
	return shape.CheckPart("nodes", s.Data, -1)
}

func (s *Scene) checkData(shape Shape, parts [][]byte) error {
	data := s.Data.In(parts)
	if err := checkSpans("scene", s.parents.Fits(data), s.locals.Fits(data), s.keys.Fits(data), s.kinds.Fits(data),
		s.flags.Fits(data), s.nameEnds.Fits(data), s.names.Fits(data), s.attachments.Fits(data),
		s.details.Fits(data), s.clips.Fits(data), s.moves.Fits(data)); err != nil {
		return err
	}
	c := s.Columns(parts, nil)
	if err := c.checkRows(); err != nil {
		return err
	}
	r := roomIn(data)
	return firstError(c.checkLocals(), c.checkAttachments(shape, r), c.checkDetails(shape, r), c.checkLists(shape, r))
}

func (c *SceneColumns) checkLocals() error {
	numbers := floatsOf(c.Locals)
	i := finite.FirstNot(numbers)
	if i < 0 {
		return nil
	}
	row := i / (len(numbers) / len(c.Locals))
	return fmt.Errorf("the transform of node %d, %q: %w", row, c.Name(uint32(row)), checkFinite(numbers[i]))
}

func (c *SceneColumns) checkRows() error {
	if c.Parents[0] != 0 || c.Kinds[0] != TransformNode {
		return errors.New("the first row is not the scene's root")
	}
	for row := c.firstSuspect(); row < len(c.Parents); row++ {
		parent, kind := c.Parents[row], c.Kinds[row]
		switch {
		case int64(parent) >= int64(row):
			return fmt.Errorf(`rule "no cycles": node %d has the parent %d, which does not come before it`, row, parent)
		case c.nameEnds[row] < c.nameEnds[row-1]:
			return fmt.Errorf("the name of node %d is malformed", row)
		case kind > OverrideNode:
			return fmt.Errorf("node %d is of the unknown kind %d", row, kind)
		case kind == OverrideNode && c.Kinds[parent] == TransformNode:
			return fmt.Errorf("node %d overrides something, but is not within a prefab", row)
		case kind == PrefabNode && c.detailsOf(uint32(row)).prefab == 0:
			return fmt.Errorf("node %d is a prefab of no scene", row)
		}
	}
	return checkSpans("names", int64(c.nameEnds[len(c.nameEnds)-1]) <= int64(len(c.names)))
}

// firstSuspect returns a row before which checkRows has nothing to find. It passes
// over transforms eight at a time, and stops at a row of any other kind.
func (c *SceneColumns) firstSuspect() int {
	row := 1
	for ; row+8 <= len(c.Parents); row += 8 {
		p, e := (*[8]uint32)(c.Parents[row:]), (*[9]uint32)(c.nameEnds[row-1:])
		// The sign of a difference gathers the comparisons without a branch for each.
		var sign int64
		for i := range 8 {
			sign |= (int64(row+i-1) - int64(p[i])) | (int64(e[i+1]) - int64(e[i]))
		}
		if sign < 0 || [8]NodeKind(c.Kinds[row:]) != [8]NodeKind{} {
			break
		}
	}
	return row
}

func (c *SceneColumns) checkAttachments(shape Shape, r *room) (err error) {
	for i, a := range c.attachments {
		if int64(a.row) >= int64(len(c.Parents)) || (i > 0 && a.row < c.attachments[i-1].row) {
			return fmt.Errorf("attachment %d is out of order", i)
		}
		if a.asset == 0 && c.Kinds[a.row] != OverrideNode {
			return fmt.Errorf("node %d has an attachment of no asset", a.row)
		}
		err = firstError(err, shape.CheckRef("attachment", a.asset), shape.CheckRef("skin", a.skin),
			checkSpans("attachment", a.materials.takes(r), a.weights.takes(r)))
		if err != nil {
			return err
		}
		if fault := checkFinite(a.weights.In(c.data)...); fault != nil {
			return fmt.Errorf("the morph weights of node %d: %w", a.row, fault)
		}
		for _, m := range a.materials.In(c.data) {
			err = firstError(err, shape.CheckRef("material", m.material), checkSpans("material", m.slot.takes(r)))
		}
	}
	return err
}

func (c *SceneColumns) checkDetails(shape Shape, r *room) (err error) {
	for i := range c.details {
		d := &c.details[i]
		if int64(d.row) >= int64(len(c.Parents)) || (i > 0 && d.row <= c.details[i-1].row) {
			return fmt.Errorf("the details of node %d are out of order", d.row)
		}
		err = firstError(err, shape.CheckRef("prefab", d.prefab), shape.CheckRef("animation graph", d.graph),
			checkSpans("details", d.tags.takes(r), d.props.takes(r), d.newName.takes(r),
				d.tracks.takes(r), d.state.takes(r), d.parameters.takes(r)))
		if err != nil {
			return err
		}
		var props Props
		err = firstError(props.UnmarshalBinary(d.props.In(c.data)), props.UnmarshalBinary(d.parameters.In(c.data)))
		for _, tag := range d.tags.In(c.data) {
			err = firstError(err, checkSpans("tag", tag.takes(r)))
		}
		for _, track := range d.tracks.In(c.data) {
			err = firstError(err, track.check(shape, r))
			for _, x := range raw.Slice[float32](raw.Of(&track.playhead))[:4] {
				if finite.Not(x) {
					return fmt.Errorf("node %d plays a clip with a time, speed or weight of %g", d.row, x)
				}
			}
		}
	}
	return err
}

func (c *SceneColumns) checkLists(shape Shape, r *room) (err error) {
	for _, clip := range c.clips {
		err = firstError(err, clip.check(shape, r))
	}
	for _, m := range c.Moves {
		if m.Node == 0 || int64(max(m.Node, m.Parent)) >= int64(len(c.Parents)) {
			return fmt.Errorf("node %d cannot move to node %d", m.Node, m.Parent)
		}
	}
	return err
}

func (c *storedClip) check(shape Shape, r *room) error {
	return firstError(shape.CheckRef("clip", c.animation), checkSpans("clip", c.name.takes(r)))
}
