package asset

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A Skin binds a mesh's joint numbers to the nodes of a scene.
type Skin struct {
	Base
	Joints       Span[Key]         // the node of each joint number
	InverseBinds Span[simd.Affine] // for each joint, from the mesh's space to the joint's
}

func (s *Skin) check(shape Shape) error {
	if s.Joints.Count != s.InverseBinds.Count {
		return fmt.Errorf("%d joints have %d inverse bind matrices", s.Joints.Count, s.InverseBinds.Count)
	}
	if err := checkFinite(floatsOf(s.InverseBinds.In(shape.Tables))...); err != nil {
		return fmt.Errorf("an inverse bind matrix: %w", err)
	}
	return checkSpans("skin", s.Joints.Fits(shape.Tables), s.InverseBinds.Fits(shape.Tables))
}

// A Target is the property of a node that a channel drives.
type Target uint8

// The targets.
const (
	PositionTarget Target = iota
	RotationTarget
	ScaleTarget
	WeightsTarget // the morph weights of the node's meshes
)

// Interpolation is how a channel gets from one key to the next, as in glTF.
type Interpolation uint8

// The interpolations.
const (
	Linear Interpolation = iota // spherical, for a rotation
	Step
	Cubic // each key has an in-tangent, a value and an out-tangent
)

// An Animation is a clip. Make one with [AnimationDraft].
type Animation struct {
	Base
	Duration float32       // in seconds
	Data     Part          // the channels and their keys
	Channels Span[Channel] // in Data; of two for one property, the later counts
}

// A Channel drives one property of one node. Its spans lie in the clip's Data.
type Channel struct {
	Node          Key // in the scene that plays the clip; one that it lacks is ignored
	Target        Target
	Interpolation Interpolation
	Width         uint16 // floats in a value
	_             uint32
	Times         Span[float32] // in seconds, never falling; channels may share them
	Values        Span[float32] // Width for each key, or three times that if cubic
}

// ChannelData describes a [Channel]. Its width follows from the number of values.
type ChannelData struct {
	Node          Key
	Target        Target
	Interpolation Interpolation
	Times, Values []float32 // as in a Channel, with at least one time
}

// valuesPerKey returns how many values, of a channel's width, each key has.
func (i Interpolation) valuesPerKey() int {
	if i == Cubic {
		return 3
	}
	return 1
}

// AnimationDraft packs channels into an unnamed Animation draft, which lasts until the last key.
func AnimationDraft(channels []ChannelData) (*Draft, error) {
	d, clip := AnimationType.New()
	var data []byte
	packed := make([]Channel, len(channels))
	shared := map[string]Span[float32]{}
	for i, c := range channels {
		if len(c.Times) == 0 {
			return nil, fmt.Errorf("channel %d has no keys", i)
		}
		times, known := shared[string(raw.Bytes(c.Times))]
		if !known {
			times = Append(&data, c.Times)
			shared[string(raw.Bytes(c.Times))] = times
		}
		packed[i] = Channel{
			Node: c.Node, Target: c.Target, Interpolation: c.Interpolation, Times: times, Values: Append(&data, c.Values),
			Width: uint16(len(c.Values) / len(c.Times) / c.Interpolation.valuesPerKey()),
		}
		clip.Duration = max(clip.Duration, c.Times[len(c.Times)-1])
	}
	clip.Channels = Append(&data, packed)
	clip.Data = d.AddPart(data)
	return d, clip.checkData(Shape{}, d.Parts)
}

func (a *Animation) check(shape Shape) error {
	if a.Duration < 0 || finite.Not(a.Duration) {
		return fmt.Errorf("a clip cannot last %g seconds", a.Duration)
	}
	return shape.CheckPart("keys", a.Data, -1)
}

func (a *Animation) checkData(_ Shape, parts [][]byte) error {
	data := a.Data.In(parts)
	if err := checkSpans("clip", a.Channels.Fits(data)); err != nil {
		return err
	}
	r := roomIn(data)
	for i, c := range a.Channels.In(data) {
		// A channel has no more times than values, so sharing those costs nothing.
		if err := firstError(c.check(data), checkSpans("values", c.Values.takes(r))); err != nil {
			return fmt.Errorf("channel %d: %w", i, err)
		}
	}
	return nil
}

func (c *Channel) check(data []byte) error {
	if c.Target > WeightsTarget || c.Interpolation > Cubic {
		return errors.New("unknown target or interpolation")
	}
	width := [...]uint16{PositionTarget: 3, RotationTarget: 4, ScaleTarget: 3, WeightsTarget: c.Width}[c.Target]
	times, values := c.Times.In(data), c.Values.In(data)
	if len(times) == 0 || width == 0 || c.Width != width || len(values) != len(times)*int(width)*c.Interpolation.valuesPerKey() {
		return fmt.Errorf("%d numbers do not fit %d keys", len(values), len(times))
	}
	for i, t := range times {
		if finite.Not(t) || (i > 0 && t < times[i-1]) {
			return fmt.Errorf("key %d, at %g s, is out of order", i, t)
		}
	}
	if i := finite.FirstNot(values); i >= 0 {
		return fmt.Errorf("key %d: %w", i/(len(values)/len(times)), checkFinite(values[i]))
	}
	return nil
}
