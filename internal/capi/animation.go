package capi

// #include "bridge.h"
import "C"

import (
	"cmp"
	"math"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph/anim"
	"github.com/quarry/quarry/simd"
)

// steer is do for the player of the instance that a node belongs to.
func steer(id C.quarry_db, node C.quarry_handle, body func(*database, *anim.Player) error) C.bool {
	return do(id, exclusive, func(d *database) error {
		p, err := d.Animator().Player(handle.Handle(node))
		if err != nil {
			return err
		}
		return body(d, p)
	})
}

//export quarry_play
func quarry_play(id C.quarry_db, node C.quarry_handle, clip *C.const_char, playback *C.const_playback) C.bool {
	return steer(id, node, func(_ *database, p *anim.Player) (err error) {
		name, how := text("clip", clip), optional(playback)
		if unused("playback", how.reserved[:]); !(math.Abs(float64(how.speed)) <= math.MaxFloat32) {
			refuse("playback.speed cannot be %g", how.speed)
		}
		before := newest(p)
		var track anim.Track
		if duration("playback.fade", how.fade); how.fade > 0 {
			track, err = p.CrossFade(name, float32(how.fade))
		} else {
			track, err = p.Play(name)
		}
		if err != nil {
			return err
		}
		track.SetLoop(!bool(how.once))
		if track.SetSpeed(cmp.Or(float32(how.speed), 1)); how.speed < 0 && track != before {
			track.Seek(track.Duration())
		}
		return nil
	})
}

// newest returns the track that was started last, or the zero Track.
func newest(p *anim.Player) (last anim.Track) {
	if tracks := p.Tracks(make([]anim.Track, 0, 8)); len(tracks) > 0 {
		last = tracks[len(tracks)-1]
	}
	return last
}

//export quarry_blend
func quarry_blend(id C.quarry_db, node C.quarry_handle, clip *C.const_char, weight C.float) C.bool {
	return steer(id, node, func(_ *database, p *anim.Player) error {
		_, err := p.Blend(text("clip", clip), float32(weight))
		return err
	})
}

//export quarry_run_graph
func quarry_run_graph(id C.quarry_db, node, graph C.quarry_handle) C.bool {
	return steer(id, node, func(d *database, p *anim.Player) error {
		h, err := d.typed(graph, C.QUARRY_TYPE_ANIMATION_GRAPH)
		if err != nil {
			return err
		}
		return p.Run(h)
	})
}

//export quarry_set_parameter
func quarry_set_parameter(id C.quarry_db, node C.quarry_handle, name *C.const_char, value C.float) C.bool {
	return steer(id, node, func(_ *database, p *anim.Player) error { return p.SetParameter(text("name", name), float32(value)) })
}

//export quarry_stop
func quarry_stop(id C.quarry_db, node C.quarry_handle) C.bool {
	return steer(id, node, func(_ *database, p *anim.Player) error {
		p.Stop()
		return nil
	})
}

//export quarry_get_playing
func quarry_get_playing(id C.quarry_db, node C.quarry_handle, playing *C.quarry_playing) C.bool {
	return steer(id, node, func(d *database, p *anim.Player) error {
		required("playing", playing)
		result := C.quarry_playing{clip: d.loans.text(""), state: d.loans.text(p.State()), done: true}
		if track := newest(p); track != (anim.Track{}) {
			name, animation := track.Clip()
			result.clip, result.done = d.loans.text(cmp.Or(name, d.Identify(animation).Name)), C.bool(track.Done())
			result.time, result.duration = C.float(track.Playhead().Time), C.float(track.Duration())
		}
		deliver(playing, result)
		return nil
	})
}

//export quarry_get_joint_matrices
func quarry_get_joint_matrices(id C.quarry_db, instance C.quarry_handle, to *C.quarry_affine, capacity C.size_t) C.size_t {
	return call(id, shared, func(d *database) (C.size_t, error) {
		room := array[simd.Affine]("matrices", to, capacity)
		h, err := d.typed(instance, C.QUARRY_TYPE_MESH_INSTANCE)
		count := len(d.graph.Joints(h))
		if count <= len(room) {
			d.graph.JointMatrices(room[:0:count], h)
		} else if len(room) > 0 {
			copy(room, d.graph.JointMatrices(nil, h))
		}
		return C.size_t(count), err
	})
}

//export quarry_get_morph_weights
func quarry_get_morph_weights(id C.quarry_db, instance C.quarry_handle, to *C.float, capacity C.size_t) C.size_t {
	return call(id, shared, func(d *database) (C.size_t, error) {
		h, err := d.typed(instance, C.QUARRY_TYPE_MESH_INSTANCE)
		weights := d.graph.Weights(h)
		copy(array[float32]("weights", to, capacity), weights)
		return C.size_t(len(weights)), err
	})
}

//export quarry_set_morph_weights
func quarry_set_morph_weights(id C.quarry_db, instance C.quarry_handle, from *C.const_float, count C.size_t) C.bool {
	return do(id, exclusive, func(d *database) error {
		h, err := d.typed(instance, C.QUARRY_TYPE_MESH_INSTANCE)
		d.graph.SetWeights(h, array[float32]("weights", from, count))
		return err
	})
}
