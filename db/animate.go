package db

import "github.com/quarry/quarry/scenegraph/anim"

// Animator returns what plays clips on the scene's instances. Tell it how much time
// has passed, and the next Update poses them before it updates the graph.
func (d *DB) Animator() *anim.Animator { return d.animator }

func (d *DB) newAnimator() *anim.Animator {
	return anim.New(anim.Config{Graph: d.graph, Store: d.store, Assets: host{d}, Jobs: d.jobs})
}
