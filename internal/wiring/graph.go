// Package wiring is what Quarry's public packages need of each other and do not promise to
// programs. Each variable is set when the package that it names is initialised, and takes
// that package's type as an any because this one cannot import it.
package wiring

import (
	"iter"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/simd"
)

var (
	// NewGraph returns a *scenegraph.Graph that has only its root.
	NewGraph func(Host) any
	// GraphOf returns the hidden methods of a *scenegraph.Graph.
	GraphOf func(graph any) Graph
	// NewAnimator returns the *anim.Animator of a *scenegraph.Graph.
	NewAnimator func(h Host, graph any) any
	// DropDestroyed has an *anim.Animator, or the Animator that it gave its graph, let go of what
	// destroyed instances were playing.
	DropDestroyed func(animator any)
)

// A Host is what a database hands to its graph and its animator.
type Host struct {
	Store  *pool.Store
	Assets Assets
	Jobs   *jobs.Scheduler
	Limits asset.Limits
}

// Assets is a database as its graph and its animator see it.
type Assets interface {
	// Resolve returns the handle of an asset whose record, and whose dependencies'
	// records, have been checked.
	Resolve(asset.Dep) (handle.Handle, error)
	// Identify is the inverse of Resolve.
	Identify(handle.Handle) asset.Dep
	Acquire(handle.Handle) bool
	Release(handle.Handle)
	Tables(handle.Handle) []byte
	// Parts returns nil unless the asset is ready.
	Parts(handle.Handle) [][]byte
	Dep(handle.Handle, asset.Ref) handle.Handle
	Revision(handle.Handle) uint32
	// OpenScene acquires a scene and waits for its nodes, which stay valid, also
	// through a reload, until done releases it.
	OpenScene(handle.Handle) (columns asset.SceneColumns, done func(), err error)
}

// Graph is a scene graph as its database, its animator and an editor see it. The methods
// are described where package scenegraph has them.
type Graph interface {
	Close()
	SetAnimator(Animator)
	CheckTypes(parent, child asset.TypeID, path func() string) error
	Reloaded(changed func(handle.Handle) bool)
	Source(node handle.Handle) (columns *asset.SceneColumns, done func())
	Spawned(scene handle.Handle) bool
	Survey(scenes []handle.Handle) []error
	Try(scene handle.Handle) error
	Amend(scene handle.Handle, locals map[asset.Key]simd.Transform)
	Unamend(scene handle.Handle)
}

// An Animator keeps the animation state of instances. The graph tells it what
// scenes ask to play, and asks it what to save.
type Animator interface {
	// Resume replaces what an instance is playing.
	Resume(root handle.Handle, p asset.Playing) error
	// Playing is the inverse of Resume.
	Playing(root handle.Handle) asset.Playing
	// Driven yields the properties of nodes that an instance's clips overwrite.
	Driven(root handle.Handle) iter.Seq2[handle.Handle, asset.Target]
	// Reloaded says that an instance may have other nodes, and another scene.
	Reloaded(root handle.Handle)
}
