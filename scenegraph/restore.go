package scenegraph

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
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
func (g *Graph) Restore(parent handle.Handle, snapshot *asset.Draft) (Restored, error) {
	var r Restored
	record := asset.SceneType.Record(snapshot)
	if record == nil {
		return r, fmt.Errorf("%v is a %s, not a saved scene", snapshot.Dep(), snapshot.Type)
	}
	if err := g.store.Registry().Check(snapshot); err != nil {
		return r, &SceneError{snapshot.Dep(), err}
	}
	note := func(err error) error {
		r.Vanished = append(r.Vanished, err)
		return nil
	}
	t, err := g.newTemplate(snapshot.Dep(), record.Columns(snapshot.Parts, snapshot.Deps), func() {}, note)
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
	if ofRoot && parent != g.root {
		r.Nodes = append(r.Nodes, top.self)
	} else {
		r.Nodes = g.hoist(top)
	}
	for _, h := range r.Nodes {
		if err == nil {
			err = g.checkSubtree(g.node(h))
		}
	}
	switch {
	case err != nil:
		for _, h := range r.Nodes {
			g.destroy(g.node(h))
		}
		r, err = Restored{}, &SceneError{t.dep, err}
	case ofRoot && parent == g.root:
		g.restoreRoot(top)
	}
	if !ofRoot || parent == g.root {
		g.destroy(top)
	}
	return r, err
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

// hoist moves the transforms under n to its parent, without asking the rules.
func (g *Graph) hoist(n *node) (children []handle.Handle) {
	rules := g.rules
	g.rules = nil
	for child := g.transformFrom(n, 0); child != nil; child = g.transformFrom(n, child.sibling+1) {
		children = append(children, child.self)
	}
	for _, child := range children {
		_ = g.move(g.node(child), g.nodes.Slot(n.parent)) // only a rule could refuse
	}
	g.rules = rules
	return children
}

func (g *Graph) restoreRoot(saved *node) {
	root := g.node(g.root)
	g.SetLocal(g.root, g.local(saved))
	g.setDetails(root, g.details[saved.self])
	g.setHidden(root, g.Hidden(saved.self))
	for _, script := range g.attachments(saved) {
		_, _ = g.attach(root, script, true) // it passed this rule just now, and may be there already
	}
}
