package anim

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// A Track is one clip that a player is playing. Once it has been replaced or has
// faded out, its setters do nothing and its getters return zero. Setters also
// ignore numbers that are not finite. A reload of the instance's scene replaces every
// track, and [Player.Tracks] then gives the new ones.
type Track struct {
	player *Player
	id     uint64
}

// track is what a Track stands for.
type track struct {
	asset.Playhead
	source
	id      uint64
	clip    *clip
	builds  int // of the clip, when the output was fitted to it
	cursors []int
}

// live returns the track, or nil if it has ended.
func (t Track) live() *track {
	if t.player != nil {
		for i := range t.player.tracks {
			if t.player.tracks[i].id == t.id {
				return &t.player.tracks[i]
			}
		}
	}
	return nil
}

// Clip returns the track's Animation, and its name if it was played by name.
func (t Track) Clip() (name string, animation handle.Handle) {
	if live := t.live(); live != nil {
		return live.name, live.clip.asset
	}
	return "", 0
}

// Playhead returns the track's time, speed and weight, and whether it fades or holds.
func (t Track) Playhead() asset.Playhead {
	if live := t.live(); live != nil {
		return live.Playhead
	}
	return asset.Playhead{}
}

// Duration returns the length of the clip in seconds, which is known before it has loaded.
func (t Track) Duration() float32 {
	if live := t.live(); live != nil {
		return live.clip.duration
	}
	return 0
}

// Done reports whether the track has ended, or holds the end of its clip.
func (t Track) Done() bool {
	live := t.live()
	return live == nil || live.held()
}

// Seek moves to a time in the clip. One outside it wraps around, or is clamped if the track holds.
func (t Track) Seek(seconds float32) {
	if live := t.live(); live != nil && finite(seconds) && seconds != live.Time {
		live.Time = seconds
		live.Time, t.player.changed = live.position(), true
	}
}

// SetSpeed sets how fast the clip's time passes: 0 pauses it, and less plays it backward.
func (t Track) SetSpeed(speed float32) {
	if live := t.live(); live != nil && finite(speed) {
		live.Speed = speed
	}
}

// SetLoop says whether the clip repeats, as it does at first, or holds its last pose.
func (t Track) SetLoop(loop bool) {
	if live := t.live(); live != nil {
		live.Time = live.position()
		if live.Once = 1; loop {
			live.Once = 0
		}
	}
}

// SetWeight sets the track's share of the pose, which is at least 0, and ends any fade.
func (t Track) SetWeight(weight float32) {
	if live := t.live(); live != nil && finite(weight) {
		t.player.changed = t.player.changed || live.Weight != max(weight, 0)
		live.Weight, live.Fade = max(weight, 0), 0
	}
}

// FadeOut takes the track's weight to 0 over the given time, and then ends it. It
// also ends the player's graph, if one is running.
func (t Track) FadeOut(seconds float32) {
	if live := t.live(); live != nil && finite(seconds) {
		t.player.stopMachine()
		live.fadeOut(seconds)
		t.player.dropFaded()
		t.player.giveBack()
	}
}

// instant is the time below which a fade is a cut.
const instant = 1e-6

func (t *track) fadeOut(seconds float32) {
	if t.Fade = -t.Weight / max(seconds, instant); seconds < instant || t.Fade == 0 || !finite(t.Fade) {
		t.Weight, t.Fade = 0, -1
	}
}

func (t *track) faded() bool { return t.Fade < 0 && t.Weight == 0 }

// held reports whether the track has come to the end of its clip, and stays there.
func (t *track) held() bool {
	return t.Once != 0 && ((t.Speed < 0 && t.Time <= 0) || (t.Speed >= 0 && t.Time >= t.clip.duration))
}

// position returns the track's time within its clip, which may have been shortened.
func (t *track) position() float32 {
	if t.Time >= 0 && t.Time <= t.clip.duration {
		return t.Time
	}
	return t.confine(float64(t.Time))
}

func (t *track) confine(time float64) float32 {
	duration := float64(t.clip.duration)
	switch {
	case t.Once != 0 || duration == 0:
		return float32(min(max(time, 0), duration))
	case time >= duration:
		return float32(math.Mod(time, duration))
	case time < 0:
		return float32(math.Mod(time, duration) + duration)
	}
	return float32(time)
}

// advance lets time pass, and reports whether the track came to an end of its clip.
func (t *track) advance(seconds float64) (ended bool) {
	if t.Fade != 0 {
		t.Weight = float32(max(float64(t.Weight)+float64(t.Fade)*seconds, 0))
		if t.Fade > 0 && t.Weight >= 1 {
			t.Weight, t.Fade = 1, 0
		}
	}
	if t.Speed == 0 {
		return t.held()
	}
	time := float64(t.position()) + float64(t.Speed)*seconds
	t.Time = t.confine(time)
	return t.held() || time < 0 || (t.Speed > 0 && time >= float64(t.clip.duration))
}

func (t *track) sample(dst pose) { t.clip.sample(dst, t.position(), t.cursors) }
