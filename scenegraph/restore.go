package scenegraph

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/simd"
)

// Restored is what came back from a snapshot.
type Restored struct {
	// Nodes are the new children of the parent: the node that was saved, or the
	// children of the root if that was.
	Nodes []handle.Handle
	// Vanished says what the snapshot needed and the mounted paks no longer have.
	// All else is restored: what hung from a vanished node hangs from its instance's root.
	Vanished []error
}

// Restore brings back, under parent, the Scene draft of a [Graph.Snapshot], with
// its IDs. A snapshot of the root that is restored under the root also gives it
// back its local, tags, properties and scripts; elsewhere it becomes a new node.
// Restore only adds nodes: unless those that were saved are gone, two have each ID.
func (g *Graph) Restore(parent handle.Handle, snapshot *asset.Draft) (Restored, error) {
	var r Restored
	record := asset.SceneType.Record(snapshot)
	if record == nil {
		return r, fmt.Errorf("%v is a %s, not a saved scene", snapshot.Dep(), names.Printable(snapshot.Type))
	}
	if err := g.store.Registry().Check(snapshot); err != nil {
		return r, &SceneError{snapshot.Dep(), err}
	}
	note := func(err error) error {
		r.Vanished = append(r.Vanished, err)
		return nil
	}
	t := &template{SceneColumns: record.Columns(snapshot.Parts, snapshot.Deps), dep: snapshot.Dep(), users: 1, done: func() {}}
	g.opening.enter()
	err := g.resolveTemplate(t, note)
	g.opening.leave()
	if err != nil {
		return Restored{}, err
	}
	defer g.closeTemplate(t)
	top, err := g.spawn(t, parent, note)
	if err != nil {
		return Restored{}, err
	}
	ofRoot := !g.instances[g.header(top).Origin].id.IsZero()
	g.disown(top, ofRoot)
	saved := g.stateOf(top)
	if r.Nodes = []handle.Handle{top.self}; !ofRoot || parent == g.root {
		r.Nodes = g.dissolve(top)
	}
	check := func() error {
		for _, h := range r.Nodes {
			if err := g.checkSubtree(g.node(h)); err != nil {
				return err
			}
		}
		return nil
	}
	if ofRoot && parent == g.root {
		err = g.restoreRoot(saved, check)
	} else {
		err = check()
	}
	if err != nil {
		for _, h := range r.Nodes {
			g.destroy(g.node(h))
		}
		return Restored{}, &SceneError{t.dep, err}
	}
	return r, nil
}

// disown makes the nodes of top's instance stand alone, as if made at run time,
// so that a later snapshot does not refer to this one.
func (g *Graph) disown(top *node, identified bool) {
	instance := g.header(top).Origin
	if !identified {
		g.identify(instance, randomID())
	}
	joints := map[handle.Handle]bool{}
	for h := range g.Walk(top.self) {
		for child := range g.Children(h) {
			for _, joint := range g.Joints(child) {
				joints[joint] = true
			}
		}
	}
	g.instances[instance].users++
	defer g.releaseInstance(instance)
	for row := range uint32(len(g.instances[instance].template.Parents)) {
		n := g.rowNode(instance, row)
		if n == nil {
			continue
		}
		header, id := g.header(n), g.ID(n.self)
		if nested := header.Origin; nested != instance {
			g.identify(nested, id)
			g.instances[nested].outer, g.instances[nested].row = 0, 0
			g.releaseInstance(instance)
			continue
		}
		if d := g.details[n.self]; joints[n.self] {
			d.key = g.Key(n.self)
			g.setDetails(n, d)
		}
		g.rename(n, g.name(n))
		g.leaveInstance(header)
		header.ID = id
	}
}

// dissolve destroys n, but moves the transforms under it to its parent, without asking the rules.
func (g *Graph) dissolve(n *node) (children []handle.Handle) {
	rules := g.rules
	g.rules = nil
	for _, child := range g.transforms(n) {
		_ = g.move(child, g.nodes.Slot(n.parent), g.local(child)) // only a rule could refuse
		children = append(children, child.self)
	}
	g.rules = rules
	g.destroy(n)
	return children
}

// rootState is what a snapshot keeps of the root.
type rootState struct {
	local   simd.Transform
	details details
	hidden  bool
	scripts []handle.Handle
}

func (g *Graph) stateOf(n *node) rootState {
	return rootState{g.local(n), g.details[n.self], g.Hidden(n.self), g.attachments(n)}
}

// restoreRoot gives the root a saved state, and takes it back if the rules or check refuse.
func (g *Graph) restoreRoot(saved rootState, check func() error) error {
	root := g.node(g.root)
	apply := func(s rootState) {
		g.swapLocal(root, s.local)
		g.setDetails(root, s.details)
		g.setHidden(root, s.hidden)
	}
	old := g.stateOf(root)
	apply(saved)
	for _, script := range saved.scripts {
		_, _ = g.attach(root, script, true) // it passed this rule just now, and may be there already
	}
	err := check()
	if err == nil {
		err = g.checkAround(root)
	}
	if err != nil {
		apply(old)
		for _, script := range g.attachments(root)[len(old.scripts):] {
			g.detach(root, script)
		}
		return err
	}
	g.SetLocal(g.root, saved.local)
	return nil
}
