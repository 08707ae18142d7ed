package scenegraph

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// Spawn makes an instance of a scene, with its prefabs, as the last child of
// parent. It returns the instance's root: an unnamed transform above the scene's
// own nodes, by which to place or destroy them all. It waits for the scene's nodes,
// and acquires everything else that the scene needs without waiting for it.
//
// A scene that breaks a rule or a limit, or that refers to something missing, is
// refused whole.
func (g *Graph) Spawn(parent, scene handle.Handle) (handle.Handle, error) {
	t, err := g.openTemplate(scene, "")
	if err != nil {
		return 0, err
	}
	defer g.closeTemplate(t)
	root, err := g.spawnChecked(t, parent)
	if err != nil {
		return 0, err
	}
	if i := g.header(root).Origin; g.instances[i].id.IsZero() {
		g.identify(i, g.nextInstanceID(g.instances[i].template.dep.ID))
	}
	return root.self, nil
}

func (g *Graph) spawnChecked(t *template, parent handle.Handle) (*node, error) {
	root, err := g.spawn(t, parent, strict)
	if err != nil {
		return nil, err
	}
	if err := g.checkSubtree(root); err != nil {
		g.destroy(root)
		return nil, &SceneError{t.dep, err}
	}
	return root, nil
}

// spawn instantiates a template without asking the user's rules.
func (g *Graph) spawn(t *template, parent handle.Handle, missing tolerance) (*node, error) {
	p := g.nodes.Get(parent)
	if p == nil {
		return nil, fmt.Errorf("spawning %v: the parent: %w", t.dep, ErrStale)
	}
	if err := g.store.Nodes.Reserve(int(t.nodes + t.meshes)); err != nil {
		return nil, &SceneError{t.dep, err}
	}
	g.reserveStaging(int(t.nodes))
	rules := g.rules
	g.rules = nil
	defer func() { g.rules = rules }()

	g.looked = 0
	s := spawner{Graph: g, template: t, missing: missing, ending: &ending{allowance: t.allowance()}}
	root, err := s.run(p, &t.Locals[0], 0, 0)
	if err == nil {
		err = s.finish(root)
	}
	if err != nil {
		g.destroy(root)
		return nil, err
	}
	return root, nil
}

// A spawner makes one instance.
type spawner struct {
	*Graph
	template *template
	missing  tolerance
	*ending  // shared with the spawners of its prefabs

	instance uint32
	slots    []uint32 // the instance's nodes
	overrides
}

// run returns the instance's root even on failure, for the caller to destroy.
func (s *spawner) run(parent *node, local *simd.Transform, outer, outerRow uint32) (*node, error) {
	t := s.template
	s.begin(outer, outerRow)
	// Until its row is reached, a slot counts the children that its node will have.
	for _, p := range t.Parents[1:] {
		s.slots[p]++
	}
	for _, a := range t.attachments {
		s.slots[a.row]++
	}

	root := s.makeNode(0, parent, local)
	attachments, details := t.attachments, t.details
	for row := uint32(0); row < uint32(len(t.Parents)); row++ {
		n, err := root, error(nil)
		switch {
		case row == 0:
		case t.Kinds[row] == asset.TransformNode:
			if last := t.lastOfRun(row, attachments, details); last > row {
				s.makeRun(row, last+1)
				n, row = s.nodeOf(last), last
			} else {
				n = s.makeNode(row, s.nodeOf(t.Parents[row]), &t.Locals[row])
			}
		case t.Kinds[row] == asset.PrefabNode:
			n, err = s.makePrefab(row, details[0].prefab)
		default:
			n, err = s.override(row)
		}
		var d *rowDetails
		if len(details) > 0 && details[0].row == row {
			d, details = &details[0], details[1:]
		}
		own := 0
		for own < len(attachments) && attachments[own].row == row {
			own++
		}
		if err == nil && n != nil && (d != nil || own > 0 || t.Flags[row] != 0) {
			err = s.furnish(n, row, d, attachments[:own])
		}
		if err != nil {
			return root, &SceneError{t.dep, err}
		}
		attachments = attachments[own:]
	}
	if err := s.rearrange(); err != nil {
		return root, &SceneError{t.dep, err}
	}
	return root, nil
}

func (s *spawner) begin(outer, outerRow uint32) {
	s.instance = s.newInstance(s.template, outer, outerRow)
	s.slots = s.instances[s.instance].nodes.In(s.slab)
}

func (s *spawner) makeNode(row uint32, parent *node, local *simd.Transform) *node {
	n, header := s.newNode(parent, local)
	header.Origin, header.Item = s.instance, row
	if children := s.slots[row]; children > 0 {
		header.Children = s.slab.Alloc(int(children))
	}
	s.slots[row] = n.self.Payload()
	s.instances[s.instance].users++
	return n
}

// nodeOf returns the node that an earlier row made or found.
func (s *spawner) nodeOf(row uint32) *node {
	if slot := s.slots[row]; slot != 0 {
		return s.nodes.Slot(slot)
	}
	return s.nodes.Get(s.targets[row])
}

func (s *spawner) makePrefab(row uint32, prefab *template) (root *node, err error) {
	parent, local := s.nodeOf(s.template.Parents[row]), &s.template.Locals[row]
	if prefab == nil { // it has vanished, but what a saved game put under it need not
		n := s.makeNode(row, parent, local)
		s.rename(n, "")
		s.lose(row)
		return n, nil
	}
	inner := spawner{Graph: s.Graph, template: prefab, missing: s.missing, ending: s.ending}
	if s.trial == nil {
		root, err = inner.run(parent, local, s.instance, row)
	} else {
		root, err = inner.runOnTrial(parent, local, s.instance, row)
	}
	s.slots[row] = root.self.Payload()
	return root, err
}

// furnish gives a row's node all that it has besides its place.
func (s *spawner) furnish(n *node, row uint32, d *rowDetails, attachments []attachment) error {
	if flags := s.template.Flags[row]; flags&(asset.Hidden|asset.Shown) != 0 {
		s.hide(n, flags&asset.Hidden != 0)
	}
	for _, a := range attachments {
		if err := s.tolerate(s.attach(n, a)); err != nil {
			return err
		}
	}
	if d == nil {
		return nil
	}
	if len(d.Tags) > 0 || len(d.Props) > 0 {
		s.addDetails(n, d.Tags, d.Props)
	}
	if header := s.header(n); !d.ID.IsZero() && header.Item == 0 {
		s.identify(header.Origin, d.ID)
	} else if !d.ID.IsZero() {
		header.ID = d.ID
	}
	if !d.Playing.IsZero() && !s.lost[row] {
		s.play(n, d.Playing)
	}
	return nil
}

func (s *spawner) attach(n *node, a attachment) error {
	var instances []handle.Handle
	if a.asset == 0 {
		instances = s.attachments(n)
		s.looked += int64(s.header(n).Children.Len)
	} else {
		child, err := s.Graph.attach(n, a.asset, a.row == 0)
		if err != nil || a.look == nil {
			return err
		}
		instances = append(instances, child)
	}
	if a.look == nil {
		return nil
	}
	return s.dress(n, instances, a.look)
}

// dress applies a look to those of a node's children that are mesh instances.
// Each material has to find its slot in at least one.
func (s *spawner) dress(n *node, children []handle.Handle, l *look) error {
	var instances []*meshInstance
	for _, child := range children {
		if m := s.meshInstances.Get(child); m != nil {
			instances = append(instances, m)
			s.SetWeights(child, l.weights)
			s.looked += int64(min(len(l.weights), len(s.Weights(child))) / trimming)
			if l.skin != 0 {
				s.afterwards(child, func() error { return s.setSkin(m, l.skin) })
				s.looked += freeLooks
			}
		}
	}
	if len(instances) == 0 {
		return fmt.Errorf("%q has no mesh to take a material, a skin or morph weights", s.Path(n.self))
	}
	for _, o := range l.materials {
		if err := s.tolerate(s.overrideAny(instances, o)); err != nil {
			return err
		}
	}
	if len(l.materials) > 0 {
		for _, m := range instances {
			s.regroup(m)
			s.looked += regroupLooks * int64(len(m.groups.In(s.slab)))
		}
	}
	return nil
}

// overrideAny fails unless the override applies to one of the instances.
func (s *spawner) overrideAny(instances []*meshInstance, o materialOverride) error {
	last, applied := instances[len(instances)-1], false
	if err := s.checkMaterial(last, o.material); err != nil {
		return err
	}
	for _, m := range instances {
		applied = s.Graph.override(m, o) || applied
	}
	if !applied {
		return s.noSuchSlot(last, o)
	}
	return nil
}

// tolerate returns the error that ends the spawn after a step, if any.
func (s *spawner) tolerate(err error) error {
	if tooMany := s.checkLooks(); tooMany != nil || err == nil {
		return tooMany
	}
	if fatal := s.missing(err); fatal != nil {
		return fatal
	}
	s.looked += int64(len(err.Error())) // it may hold a long path, and is kept
	return nil
}
