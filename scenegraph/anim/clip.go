package anim

import (
	"fmt"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/raw"
)

// A clip is an Animation, repacked for the poses of one rig. It holds a reference
// to the asset, and copies what it needs.
type clip struct {
	rig      *rig
	asset    handle.Handle
	users    int
	duration float32
	channels int64 // when it was opened

	builds   int // how often it has been packed; 0 until the asset has loaded
	revision uint32
	drives   []propertyID // in order
	curves   []curve
	base     pose // the rig's rest when it was packed, with all that never changes in place
}

// A curve is the numbers that change at the same times and in the same way. One
// search serves them all, and each key is one row in memory.
type curve struct {
	interpolation      asset.Interpolation
	times              []float32
	scalars, rotations []uint32     // where each goes in a pose
	turns              kernel.Turns // the rotations, from a row to a pose
	rows               []float32    // the scalars, then the rotations; three rows a key, if cubic
	columns            []column     // while packing
}

// A column is one number of each of a channel's values.
type column struct {
	values []float32
	stride int
}

func (c column) constant() bool {
	for i := c.stride; i < len(c.values); i += c.stride {
		if c.values[i] != c.values[0] {
			return false
		}
	}
	return true
}

// openClip returns the clip that a source means, for release to let go of.
func (r *rig) openClip(s source) (*clip, error) {
	h, err := r.find(s)
	if err != nil {
		return nil, err
	}
	c := r.clips[h]
	if c == nil {
		c = &clip{rig: r, asset: h, channels: int64(r.animations.Get(h).Channels.Count)}
		if err := r.checkRoom(c); err != nil {
			return nil, err
		}
		r.channels += c.channels
		r.assets.Acquire(h)
		r.clips[h] = c
	}
	c.users++
	c.refresh()
	return c, nil
}

// checkRoom holds a rig's clips to the limit before one more has loaded. Each keeps a whole pose.
func (r *rig) checkRoom(c *clip) error {
	numbers := max(int64(len(r.rest)), cellSize*min(r.channels+c.channels, int64(len(r.columns.Keys))))
	if err := r.limits.CheckBytes(int64(len(r.clips)+1) * numbers * int64(raw.Size[float32]())); err != nil {
		return fmt.Errorf("the poses of %d clips at once: %w", len(r.clips)+1, err)
	}
	return nil
}

func (c *clip) release() {
	if c.users--; c.users == 0 {
		delete(c.rig.clips, c.asset)
		c.rig.channels -= c.channels
		c.rig.assets.Release(c.asset)
	}
}

func (c *clip) loaded() bool { return c.builds > 0 }

// refresh catches up with an asset that has loaded, or has been replaced.
func (c *clip) refresh() {
	r := c.rig
	revision := r.assets.Revision(c.asset)
	if c.loaded() && revision == c.revision {
		return
	}
	record := r.animations.Get(c.asset)
	c.duration = record.Duration
	if parts := r.assets.Parts(c.asset); parts != nil {
		data := record.Data.In(parts)
		c.pack(record.Channels.In(data), data)
		c.builds, c.revision = c.builds+1, revision
	}
}

func (c *clip) pack(channels []asset.Channel, data []byte) {
	r := c.rig
	r.layOut(channels)
	drivers := map[propertyID]*asset.Channel{} // of two for one property, the later
	for i, channel := range channels {
		if id, found := r.ids[subject{channel.Node, channel.Target}]; found {
			drivers[id] = &channels[i]
		}
	}
	c.drives, c.curves, c.base = slices.Sorted(maps.Keys(drivers)), nil, slices.Clone(r.rest)

	p := packer{clip: c, data: data, timings: map[timing]int{}}
	for _, id := range c.drives {
		if target := r.properties[id]; target.target != asset.RotationTarget {
			p.addScalars(target, drivers[id])
		}
	}
	for _, id := range c.drives {
		if target := r.properties[id]; target.target == asset.RotationTarget {
			p.addRotation(target, drivers[id])
		}
	}
	for i := range c.curves {
		c.curves[i].interleave()
	}
}

// A packer sorts a clip's numbers into its base and its curves.
type packer struct {
	*clip
	data    []byte
	timings map[timing]int // positions in curves
}

type timing struct {
	times         asset.Span[float32]
	interpolation asset.Interpolation
}

func (p *packer) curveFor(channel *asset.Channel) *curve {
	key := timing{channel.Times, channel.Interpolation}
	i, known := p.timings[key]
	if !known {
		i, p.timings[key] = len(p.curves), len(p.curves)
		p.curves = append(p.curves, curve{interpolation: channel.Interpolation, times: slices.Clone(channel.Times.In(p.data))})
	}
	return &p.curves[i]
}

func (p *packer) addScalars(target property, channel *asset.Channel) {
	values, width := channel.Values.In(p.data), int(channel.Width)
	for i := range min(width, target.width) {
		numbers := column{values[i:], width}
		if channel.Interpolation != asset.Cubic && numbers.constant() {
			p.base[target.at+i] = values[i]
			continue
		}
		c := p.curveFor(channel)
		c.scalars, c.columns = append(c.scalars, uint32(target.at+i)), append(c.columns, numbers)
	}
}

func (p *packer) addRotation(target property, channel *asset.Channel) {
	values := slices.Clone(channel.Values.In(p.data))
	if channel.Interpolation != asset.Cubic {
		for q := range slices.Chunk(values, 4) {
			(*quat)(q).normalize()
		}
		if slices.Equal(values[4:], values[:len(values)-4]) {
			copy(p.base[target.at:], values[:4])
			return
		}
	}
	c := p.curveFor(channel)
	c.turns.Add(len(c.columns), target.at)
	c.rotations = append(c.rotations, uint32(target.at))
	for i := range 4 {
		c.columns = append(c.columns, column{values[i:], 4})
	}
}

// interleave turns the columns into rows.
func (c *curve) interleave() {
	rows := len(c.times)
	if c.interpolation == asset.Cubic {
		rows *= 3
	}
	c.rows = make([]float32, 0, rows*len(c.columns))
	for row := range rows {
		for _, numbers := range c.columns {
			c.rows = append(c.rows, numbers.values[row*numbers.stride])
		}
	}
	c.columns = nil
}
