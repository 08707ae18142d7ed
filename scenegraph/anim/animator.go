// Package anim plays clips on the instances of a scene graph: it samples them,
// blends them, and runs the state machines that choose them.
//
// Everything here belongs to the goroutine that owns the database, like an edit
// of the graph. Changes show in the next Update.
package anim

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
)

// An Animator keeps the clock, and a [Player] for each instance that has one. Each database
// has one animator, which ends with it.
type Animator struct {
	graph  *scenegraph.Graph
	assets wiring.Assets
	jobs   *jobs.Scheduler
	limits asset.Limits

	animations pool.View[asset.Animation]
	graphs     pool.View[asset.AnimationGraph]
	meshes     pool.View[asset.Mesh]

	banked  float64 // seconds, for the next Update
	players []*Player
	byRoot  map[handle.Handle]*Player
	rigs    map[*asset.SceneColumns]*rig
	union   []propertyID    // scratch for refit
	nodes   []handle.Handle // and for bind

	// The work of one Update.
	due         []*Player
	mixers      []mixer // one for each batch
	fence       jobs.Fence
	master, sub jobs.Job
}

// A version is one revision of an asset.
type version struct {
	asset    handle.Handle
	revision uint32
}

func (a *Animator) versionOf(h handle.Handle) version { return version{h, a.assets.Revision(h)} }

// batchSize is the number of players that one job poses.
const batchSize = 64

func init() {
	wiring.NewAnimator = func(h wiring.Host, g any) any { return newAnimator(h, g.(*scenegraph.Graph)) }
	wiring.DropDestroyed = func(a any) { a.(interface{ dropDestroyed() }).dropDestroyed() }
}

// wired has the methods that only the graph calls.
type wired struct{ *Animator }

func newAnimator(c wiring.Host, g *scenegraph.Graph) *Animator {
	a := &Animator{
		graph: g, assets: c.Assets, jobs: c.Jobs, limits: c.Limits,
		animations: pool.ViewOf[asset.Animation](c.Store, asset.AnimationType.ID()),
		graphs:     pool.ViewOf[asset.AnimationGraph](c.Store, asset.AnimationGraphType.ID()),
		meshes:     pool.ViewOf[asset.Mesh](c.Store, asset.MeshType.ID()),
		byRoot:     map[handle.Handle]*Player{},
		rigs:       map[*asset.SceneColumns]*rig{},
	}
	a.master = jobs.Job{Name: "animate", Run: a.submitBatches, Priority: jobs.Critical, Fence: &a.fence}
	a.sub = jobs.Job{Name: "pose", Run: a.poseBatch, Fence: &a.fence}
	wiring.GraphOf(g).SetAnimator(wired{a})
	return a
}

// Advance adds to the time that passes in the next Update. It ignores a number
// that is negative or not finite: to play backward, give a track a negative speed.
func (a *Animator) Advance(seconds float32) {
	if seconds > 0 && finite(seconds) {
		a.banked += float64(seconds)
	}
}

func finite(x float32) bool { return x-x == 0 }

// Update spends the time from Advance, and poses each instance whose pose has
// changed. A database's Update calls this one, just before the graph's.
func (a *Animator) Update() {
	seconds := a.banked
	if a.banked = 0; len(a.players) == 0 {
		return
	}
	a.dropDestroyed()
	for _, r := range a.rigs {
		for _, c := range r.clips {
			c.refresh()
		}
	}
	for _, p := range a.players {
		if p.step(seconds) {
			a.due = append(a.due, p)
		}
	}
	a.poseDue()
}

func (a *Animator) dropDestroyed() {
	a.players = slices.DeleteFunc(a.players, func(p *Player) bool {
		if a.graph.Has(p.root) {
			return false
		}
		p.Stop()
		p.rig.release()
		p.rig = nil
		delete(a.byRoot, p.root)
		return true
	})
}

// poseDue poses players in parallel. No two write to one node: keys reach only
// the nodes of a player's own rows, and of a nested instance that is the root alone,
// which has no key within it.
func (a *Animator) poseDue() {
	for len(a.mixers) < a.batches() {
		a.mixers = append(a.mixers, mixer{})
	}
	if a.batches() > 1 && a.jobs.Workers() > 1 {
		a.jobs.Submit(a.master)
		if err := a.jobs.Wait(&a.fence); err != nil {
			panic(err) // the jobs run no code but ours
		}
	} else if len(a.due) > 0 {
		a.mixers[0].poseAll(a.due)
	}
	clear(a.due)
	a.due = a.due[:0]
}

func (a *Animator) batches() int { return (len(a.due) + batchSize - 1) / batchSize }

func (a *Animator) submitBatches(w *jobs.Worker, _ int) {
	for job := a.sub; job.Arg < a.batches(); job.Arg++ {
		w.Submit(job)
	}
}

func (a *Animator) poseBatch(_ *jobs.Worker, batch int) {
	a.mixers[batch].poseAll(a.due[batch*batchSize : min((batch+1)*batchSize, len(a.due))])
}

// Player returns the player of the instance that a node belongs to, or of the one
// prefab directly under the node. Where both exist, the one whose scene has clips
// is meant; if that does not decide, the prefab, unless node is an instance's root.
// The player lasts until that root is destroyed.
func (a *Animator) Player(node handle.Handle) (*Player, error) {
	if !a.graph.Has(node) {
		return nil, fmt.Errorf("finding a player: %w", scenegraph.ErrStale)
	}
	root := a.meant(node)
	if root == 0 {
		return nil, fmt.Errorf("%q has no player: it is not part of a spawned scene, nor the parent of exactly one", a.graph.Path(node))
	}
	return a.playerOf(root), nil
}

// meant returns the root of the instance that a node stands for, or zero.
func (a *Animator) meant(node handle.Handle) handle.Handle {
	own, _ := a.graph.Instance(node)
	if own == node && a.hasClips(own) {
		return own
	}
	hosted := a.hosted(node)
	if hosted == 0 {
		return own
	}
	if hosted = a.meant(hosted); !a.hasClips(hosted) && (own == node || a.hasClips(own)) {
		return own
	}
	return hosted
}

// hosted returns the root of the only instance directly under a node, or zero.
func (a *Animator) hosted(node handle.Handle) (only handle.Handle) {
	for child := range a.graph.Children(node) {
		if root, _ := a.graph.Instance(child); root == child {
			if only != 0 {
				return 0
			}
			only = child
		}
	}
	return only
}

func (a *Animator) hasClips(root handle.Handle) bool {
	if p := a.byRoot[root]; p != nil {
		return len(p.rig.named) > 0
	}
	return len(a.graph.Clips(root)) > 0
}

func (a *Animator) playerOf(root handle.Handle) *Player {
	if p := a.byRoot[root]; p != nil {
		return p
	}
	r := a.openRig(root)
	if len(a.players) == cap(a.players) { // a tool may spawn and destroy, and never update
		a.dropDestroyed()
		a.players = slices.Grow(a.players, len(a.players))
	}
	p := &Player{root: root, rig: r}
	a.players, a.byRoot[root] = append(a.players, p), p
	return p
}
