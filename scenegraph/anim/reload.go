package anim

import "github.com/quarry/quarry/handle"

// Reloaded has the player of an instance, if it has one, go on with the new version of its
// scene. Tracks keep their times, but a [Track] from before is stale, and one whose clip
// is gone ends. The graph calls it.
func (a wired) Reloaded(root handle.Handle) {
	p := a.byRoot[root]
	if p == nil {
		return
	}
	old, fresh := p.rig, a.openRig(root)
	defer old.release()
	if fresh == old {
		if p.binding != nil {
			p.bind()
		}
		return
	}
	playing := a.Playing(root)
	p.Stop()
	p.rig, p.output = fresh, output{}
	_ = p.resume(&playing) // it plays what is left
}
