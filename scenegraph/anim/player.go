package anim

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph"
)

// A Player poses one instance. It writes only the positions, rotations, scales
// and morph weights that its clips drive. When other clips take over, what they
// do not drive returns to rest, which is how the instance's scene has it.
//
// An unknown name is a *scenegraph.LookupError, a destroyed instance gives
// scenegraph.ErrStale, and a call that fails changes nothing.
type Player struct {
	root   handle.Handle
	rig    *rig    // nil once the instance is gone
	tracks []track // oldest first; those beyond its length keep their cursors for reuse
	lastID uint64
	machine
	output

	changed bool // the pose is out of date
	unfit   bool // and so is the output
}

// Root returns the root of the player's instance.
func (p *Player) Root() handle.Handle { return p.root }

// Clips returns the names of the clips of the instance's scene.
func (p *Player) Clips() []string {
	if p.check() != nil {
		return nil
	}
	return slices.Clone(p.rig.names.names)
}

// Tracks appends what is playing to dst, oldest first.
func (p *Player) Tracks(dst []Track) []Track {
	for i := range p.tracks {
		dst = append(dst, Track{p, p.tracks[i].id})
	}
	return dst
}

// Loaded reports whether every clip that is playing has loaded. Until one has, its
// time runs but it has no effect on the pose.
func (p *Player) Loaded() bool {
	for i := range p.tracks {
		if !p.tracks[i].clip.loaded() {
			return false
		}
	}
	return true
}

// Play replaces all that is playing, a graph too, by a clip that loops from its start.
func (p *Player) Play(clip string) (Track, error) { return p.start(source{name: clip}, p.cut) }

// PlayHandle is Play for any Animation. Its channels find their nodes by key.
func (p *Player) PlayHandle(animation handle.Handle) (Track, error) {
	return p.start(byHandle(animation), p.cut)
}

// CrossFade is Play, with the change spread over the given time. If the clip is
// the newest track already, is not done, and is taking over or has, it goes on as it is.
func (p *Player) CrossFade(clip string, seconds float32) (Track, error) {
	return p.crossFade(source{name: clip}, seconds)
}

// CrossFadeHandle is CrossFade for any Animation.
func (p *Player) CrossFadeHandle(animation handle.Handle, seconds float32) (Track, error) {
	return p.crossFade(byHandle(animation), seconds)
}

// Blend adds a looping clip to those that are playing, or sets its weight if it is
// one of them, and ends any graph. Each property is the weighted mean of the clips
// that drive it; where their weights add up to less than 1, rest makes up the difference.
func (p *Player) Blend(clip string, weight float32) (Track, error) {
	return p.blend(source{name: clip}, weight)
}

// BlendHandle is Blend for any Animation.
func (p *Player) BlendHandle(animation handle.Handle, weight float32) (Track, error) {
	return p.blend(byHandle(animation), weight)
}

// Stop ends every track and any graph, and leaves the nodes as they are posed.
func (p *Player) Stop() {
	p.stopMachine()
	p.dropAll()
	p.posed = p.posed[:0]
}

// byHandle keeps a zero handle from being taken for the clip named "".
func byHandle(animation handle.Handle) source {
	if animation == 0 {
		animation = ^animation
	}
	return source{animation: animation}
}

func (p *Player) check() error {
	if p.rig == nil || !p.rig.graph.Has(p.root) {
		return fmt.Errorf("the player's instance has been destroyed: %w", scenegraph.ErrStale)
	}
	return nil
}

// start takes over from any graph, and has place find or add the track for a clip.
func (p *Player) start(s source, place func(source, *clip) *track) (Track, error) {
	if err := p.check(); err != nil {
		return Track{}, err
	}
	c, err := p.rig.openClip(s)
	if err != nil {
		return Track{}, err
	}
	defer c.release()
	p.stopMachine()
	t := Track{p, place(s, c).id}
	p.giveBack()
	return t, nil
}

func (p *Player) cut(s source, c *clip) *track { return p.fadeTo(s, c, 0) }

func (p *Player) crossFade(s source, seconds float32) (Track, error) {
	if !finite(seconds) || seconds < 0 {
		return Track{}, fmt.Errorf("a fade cannot last %g seconds", seconds)
	}
	return p.start(s, func(s source, c *clip) *track {
		if last := len(p.tracks) - 1; last >= 0 {
			t := &p.tracks[last]
			rivals := slices.ContainsFunc(p.tracks[:last], func(t track) bool { return t.Fade >= 0 })
			if t.clip == c && !t.held() && !rivals && (t.Fade > 0 || (t.Fade == 0 && t.Weight >= 1)) {
				return t
			}
		}
		return p.fadeTo(s, c, seconds)
	})
}

func (p *Player) blend(s source, weight float32) (Track, error) {
	if !finite(weight) || weight < 0 {
		return Track{}, fmt.Errorf("a track cannot have a weight of %g", weight)
	}
	return p.start(s, func(s source, c *clip) *track {
		for i := len(p.tracks) - 1; i >= 0; i-- {
			if t := &p.tracks[i]; t.clip == c {
				Track{p, t.id}.SetWeight(weight)
				return t
			}
		}
		return p.add(s, c, asset.Playhead{Speed: 1, Weight: weight})
	})
}

// maxFading bounds the tracks that pile up when each cross-fade interrupts the last.
const maxFading = 8

// fadeTo adds a track that gains weight just as fast as all the others lose it.
func (p *Player) fadeTo(s source, c *clip, seconds float32) *track {
	if len(p.tracks) >= maxFading {
		p.mergeLightest()
	}
	for i := range p.tracks {
		p.tracks[i].fadeOut(seconds)
	}
	p.dropFaded()
	if seconds < instant {
		return p.add(s, c, asset.Playhead{Speed: 1, Weight: 1})
	}
	return p.add(s, c, asset.Playhead{Speed: 1, Fade: 1 / seconds})
}

// mergeLightest gives the weight of the lightest track to a neighbour.
func (p *Player) mergeLightest() {
	lightest := 0
	for i := range p.tracks {
		if p.tracks[i].Weight < p.tracks[lightest].Weight {
			lightest = i
		}
	}
	p.tracks[(lightest+1)%len(p.tracks)].Weight += p.tracks[lightest].Weight
	p.drop(lightest)
}

func (p *Player) add(s source, c *clip, playhead asset.Playhead) *track {
	c.users++
	p.lastID++
	p.tracks = slices.Grow(p.tracks, 1)[:len(p.tracks)+1]
	t := &p.tracks[len(p.tracks)-1]
	*t = track{Playhead: playhead, source: s, id: p.lastID, clip: c, cursors: slices.Grow(t.cursors[:0], few)}
	p.unfit = true
	return t
}

func (p *Player) drop(i int) {
	p.tracks[i].clip.release()
	spare, last := track{cursors: p.tracks[i].cursors}, len(p.tracks)-1
	copy(p.tracks[i:], p.tracks[i+1:])
	p.tracks[last] = spare
	p.tracks, p.unfit = p.tracks[:last], true
}

func (p *Player) dropAll() {
	for len(p.tracks) > 0 {
		p.drop(len(p.tracks) - 1)
	}
}

func (p *Player) dropFaded() {
	for i := len(p.tracks) - 1; i >= 0; i-- {
		if p.tracks[i].faded() {
			p.drop(i)
		}
	}
}

// step does all of an Update that touches what players share, and reports whether a pose is due.
func (p *Player) step(seconds float64) bool {
	if p.chart != nil {
		p.followReload()
	}
	if seconds > 0 {
		// The game's parameters act before time passes, and the end of a clip after.
		moved := p.chart != nil && p.transit(p.tracks[len(p.tracks)-1].held())
		if ended := p.advance(seconds); ended && !moved && p.chart != nil {
			p.transit(true)
		}
	}
	for i := range p.tracks {
		if t := &p.tracks[i]; t.builds != t.clip.builds {
			t.builds, t.cursors, p.unfit = t.clip.builds, sized(t.cursors, len(t.clip.curves)), true
		}
	}
	if p.unfit {
		p.refit()
	}
	due := (p.changed || p.unfit) && len(p.driven) > 0
	p.changed, p.unfit = false, false
	return due
}

// advance lets time pass, and reports whether the newest track came to an end of its clip.
func (p *Player) advance(seconds float64) (ended bool) {
	for i := range p.tracks {
		t := &p.tracks[i]
		time, weight := t.Time, t.Weight
		ended = t.advance(seconds)
		p.changed = p.changed || t.Time != time || t.Weight != weight
	}
	p.dropFaded()
	return ended
}
