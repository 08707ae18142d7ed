package scenegraph

import (
	"iter"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// Reload brings up to date each instance whose scene, or one of its prefabs, has been
// reloaded. Only what differs between the two versions changes: the nodes whose keys
// remain keep their handles and IDs, and all else that the game has done to them.
// What the game has put under a node that goes, goes with it.
//
// An instance whose new version is refused stays as it was, and is among the failures.
// If accept is not nil, it is asked at the end, and false puts every instance back.
func (g *Graph) Reload(accept func(failures []*SceneError) bool) (failures []*SceneError) {
	var stale []uint32
	current := map[*template]bool{}
	g.opening.enter()
	for i, in := range g.instances {
		if in.template == nil || in.outer != 0 || g.rowNode(uint32(i), 0) == nil {
			continue
		}
		if _, known := current[in.template]; !known {
			current[in.template] = g.current(in.template)
		}
		if !current[in.template] {
			stale = append(stale, uint32(i))
		}
	}
	g.opening.leave()
	r := newReloader(g, stale)
	for _, i := range stale {
		mark, dep := len(r.undo), g.instances[i].template.dep
		if err := r.reload(i); err != nil {
			r.undoTo(mark)
			failure, ok := err.(*SceneError) //nolint:errorlint // only the outermost error will do
			if !ok {
				failure = &SceneError{dep, err}
			}
			failures = append(failures, failure)
		}
	}
	if accept != nil && !accept(failures) {
		r.undoTo(0)
	}
	r.finish()
	return failures
}

// A reloader merges three ways. It spawns both versions of a scene afresh, and makes in the
// live instance the changes that lead from the one to the other. So overrides, moves and
// removals at any depth of prefabs mean exactly what they do to Spawn.
type reloader struct {
	*Graph
	nested map[site]uint32 // the live instances that are within others

	// By payload slot: for an old node the new one, and for a new node the old and the live one.
	twins, lives []pairing
	plays        playRecorder

	undo   []func()
	pinned []uint32        // old instances, kept for undo
	doomed []handle.Handle // live nodes, likewise
	limbo  handle.Handle   // holds them out of the rules' way
}

// A site is a prefab's row in an instance.
type site struct{ instance, row uint32 }

type pairing struct{ of, is handle.Handle }

func newReloader(g *Graph, stale []uint32) *reloader {
	r := &reloader{Graph: g, nested: map[site]uint32{}, plays: playRecorder{}}
	for i, in := range g.instances {
		if in.outer != 0 && len(stale) > 0 {
			r.nested[site{in.outer, in.row}] = uint32(i)
		}
	}
	return r
}

func pair(twins *[]pairing, of, is handle.Handle) {
	if short := int(of.Payload()) + 1 - len(*twins); short > 0 {
		*twins = append(*twins, make([]pairing, short)...)
	}
	(*twins)[of.Payload()] = pairing{of, is}
}

func paired(twins []pairing, of handle.Handle) handle.Handle {
	if slot := int(of.Payload()); slot < len(twins) && twins[slot].of == of {
		return twins[slot].is
	}
	return 0
}

func (r *reloader) undoTo(mark int) {
	rules := r.rules
	r.rules = nil
	for _, undo := range slices.Backward(r.undo[mark:]) {
		undo()
	}
	r.undo, r.rules = r.undo[:mark], rules
}

func (r *reloader) finish() {
	for _, h := range append(r.doomed, r.limbo) {
		if n := r.nodes.Get(h); n != nil {
			r.destroy(n)
		}
	}
	for _, i := range r.pinned {
		r.releaseInstance(i)
	}
}

func (r *reloader) reload(live uint32) error {
	root, was := r.rowNode(live, 0), r.instances[live].template
	t, err := r.openTemplate(was.key.scene, was.key.subtree)
	if err != nil {
		return err
	}
	defer r.closeTemplate(t)
	fresh, err := r.spawnAside(t, strict)
	if err != nil {
		return err
	}
	old, err := r.spawnAside(was, lenient)
	if err != nil {
		r.destroy(fresh)
		return err
	}
	r.match(live, r.header(old).Origin, r.header(fresh).Origin, r.sitesBelow(old, fresh))
	m := r.plan(old, fresh)
	r.destroy(old)
	r.identify(r.header(fresh).Origin, r.instances[live].id)

	rules := r.rules
	r.rules = nil
	err = m.apply(root, len(rules) > 0)
	if r.rules = rules; err != nil {
		return err
	}
	return r.checkSubtree(root)
}

// spawnAside spawns a scene that is not to stay, and only notes what it would play.
func (r *reloader) spawnAside(t *template, missing tolerance) (*node, error) {
	animator := r.animator
	r.animator = r.plays
	defer func() { r.animator = animator }()
	return r.spawn(t, r.root, missing)
}

type playRecorder map[handle.Handle]asset.Playing

func (p playRecorder) Resume(root handle.Handle, playing asset.Playing) error {
	p[root] = playing
	return nil
}

func (p playRecorder) Playing(root handle.Handle) asset.Playing { return p[root] }

func (playRecorder) Driven(handle.Handle) iter.Seq2[handle.Handle, asset.Target] {
	return func(func(handle.Handle, asset.Target) bool) {}
}

func (playRecorder) Reloaded(handle.Handle) {}

// sitesBelow finds nested instances by their nodes, since a scene may remove a prefab's root.
func (r *reloader) sitesBelow(tops ...*node) map[site]uint32 {
	sites := map[site]uint32{}
	for _, top := range tops {
		for _, h := range r.collect(top.self) {
			for i := r.store.Live(h).Origin; r.instances[i].outer != 0; i = r.instances[i].outer {
				at := site{r.instances[i].outer, r.instances[i].row}
				if sites[at] != 0 {
					break
				}
				sites[at] = i
			}
		}
	}
	return sites
}

// match pairs the nodes of three instances by key. Live and fresh may be zero.
func (r *reloader) match(live, old, fresh uint32, sites map[site]uint32) {
	was, t := r.instances[old].template, r.instances[fresh].template
	if live != 0 {
		r.instances[live].users++
		r.pinned = append(r.pinned, live)
	}
	next := uint32(0) // most rows follow the same one as before
	for row := range uint32(len(was.Parents)) {
		if was.Kinds[row] == asset.OverrideNode {
			continue
		}
		newRow, remains := next, t != nil
		if remains && row > 0 && (int(next) >= len(t.Keys) || t.Keys[next] != was.Keys[row] || t.Kinds[next] == asset.OverrideNode) {
			newRow, remains = t.row(was.Keys[row])
		}
		var l, n handle.Handle
		if node := r.rowNode(live, row); node != nil {
			l = node.self
		}
		if remains {
			next = newRow + 1
			if node := r.rowNode(fresh, newRow); node != nil {
				n = node.self
			}
		}
		if inner := sites[site{old, row}]; was.Kinds[row] == asset.PrefabNode && inner != 0 {
			var freshInner uint32
			if remains {
				freshInner = sites[site{fresh, newRow}]
			}
			r.match(r.nested[site{live, row}], inner, freshInner, sites)
		}
		if o := r.rowNode(old, row); o != nil {
			pair(&r.twins, o.self, n)
			pair(&r.lives, o.self, l)
			if n != 0 {
				pair(&r.twins, n, o.self)
				pair(&r.lives, n, l)
			}
		}
	}
}

// toLimbo takes a doomed node from under its parent.
func (r *reloader) toLimbo(m *merge, h handle.Handle) {
	if r.limbo == 0 {
		if n, err := r.create(r.root, "", new(simd.Identity())); err == nil {
			r.limbo = n.self
		}
	}
	m.reparent(h, r.limbo)
}

// Spawned reports whether a scene has instances, of its own or as a prefab.
func (g wired) Spawned(scene handle.Handle) bool {
	return slices.ContainsFunc(g.instances, func(in instance) bool { return in.template != nil && in.template.key.scene == scene })
}
