package scenegraph

import (
	"reflect"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// A reference is an instance that is captured as a prefab with overrides.
type reference struct {
	live     *node
	pristine *pristine
	nodes    []*node          // the live one for each pristine node's number; nil for one that is gone
	rows     map[*node]uint32 // the overrides so far, by pristine node; nil until there is one
}

// pristine is an instance as its scene makes it.
type pristine struct {
	root  *node
	size  uint32
	names *nameIndex[*node]
}

// A twin is a live node's counterpart in a pristine instance.
type twin struct {
	pristine *node
	of       *reference
}

func (c *capturer) twin(n *node) (t twin, spawned bool) {
	if c.twins != nil {
		t = c.twins[c.numbers.of(n)]
	}
	return t, t.of != nil
}

func (c *capturer) liveOf(r *reference, pristine *node) *node {
	return r.nodes[c.pristineNumbers.of(pristine)]
}

// findReferences pairs up the nodes of each instance that no other captured instance makes.
func (c *capturer) findReferences() (references []*reference, err error) {
	for n := range c.subtree {
		instance := c.header(n).Origin
		outer := c.instances[instance].outer
		if !c.isInstanceRoot(n) || instance == c.expanded || (n != c.top && outer != c.expanded && c.inside(c.rowNode(outer, 0))) {
			continue
		}
		t := c.instances[instance].template
		if c.pristine[t] == nil {
			root, err := c.spawn(t, c.root, lenient) // a reload may have taken a slot or a clip from it
			if err != nil {
				return nil, err
			}
			c.pristine[t] = &pristine{root: root, size: c.enumerate(c.pristineNumbers, root)}
		}
		if c.twins == nil {
			c.twins = make([]twin, len(c.notes))
		}
		r := &reference{live: n, pristine: c.pristine[t], nodes: make([]*node, 1+c.pristine[t].size)}
		c.pair(r, instance, c.header(r.pristine.root).Origin)
		references = append(references, r)
	}
	return references, nil
}

// pair matches two instances of one template row by row. Live is 0 if that one is gone.
func (c *capturer) pair(r *reference, live, pristine uint32) {
	for row, kind := range c.instances[pristine].template.Kinds {
		p, l := c.rowNode(pristine, uint32(row)), c.rowNode(live, uint32(row))
		if !c.inside(l) || (l == c.top && l != r.live) { // the top needs a row of its own, even if its instance is below it
			l = nil
		}
		switch {
		case p == nil:
		case kind == asset.PrefabNode && l == nil:
			c.pair(r, 0, c.header(p).Origin)
		case kind == asset.PrefabNode:
			c.pair(r, c.header(l).Origin, c.header(p).Origin)
		case l != nil:
			r.nodes[c.pristineNumbers.of(p)], c.twins[c.numbers.of(l)] = l, twin{p, r}
		}
	}
}

// overrideRow returns the override that targets a pristine node, adding it if need be.
func (c *capturer) overrideRow(r *reference, p *node) uint32 {
	if row, ok := r.rows[p]; ok {
		return row
	}
	row := asset.Node{Kind: asset.OverrideNode, Parent: c.note(r.live).row, Local: simd.Identity()}
	if p != r.pristine.root {
		if row.Name = c.selector(r.pristine, p); row.Name == "" {
			row.Name, row.Key = c.Name(p.self), c.Key(p.self)
			instance, _ := c.maker(p)
			if root := c.rowNode(instance, 0); root != nil && root != r.pristine.root {
				row.Parent = c.overrideRow(r, root)
			}
		}
	}
	if r.rows == nil {
		r.rows = map[*node]uint32{}
	}
	r.rows[p] = c.scene.Add(row)
	return r.rows[p]
}

// selector returns the name or path that finds n, or "" if it has to go by key. A
// snapshot prefers the key, which finds nothing once a scene has removed the root of n's prefab.
func (c *capturer) selector(p *pristine, n *node) string {
	name := c.Name(n.self)
	if instance, _ := c.maker(n); name == "" || (c.exact && c.rowNode(instance, 0) != nil) {
		return ""
	}
	if p.names == nil {
		p.names = (&finder{Graph: c.Graph, top: p.root}).indexNames()
	}
	if len(p.names.named[name]) == 1 && !strings.Contains(name, "/") {
		return name
	}
	if path := c.pathFrom(p.root.self, n.self); len(p.names.atPath(path)) == 1 {
		return path
	}
	return ""
}

// addOverrides records how an instance differs from its scene.
func (c *capturer) addOverrides(r *reference) {
	top := r.pristine.root
	for p := top; p != nil; p = c.following(p, top, true) {
		var change asset.Node
		if l := c.liveOf(r, p); l != nil {
			change = c.difference(l, p)
		} else if c.liveOf(r, c.nodes.Slot(p.parent)) != nil {
			change.Flags = asset.Removed
		}
		if p == top { // the prefab's own row has room for some of it
			change.Flags &^= asset.Hidden | asset.SetsPosition | asset.SetsRotation | asset.SetsScale
			if change.Flags == 0 {
				c.mergeIntoPrefab(c.note(r.live).row, &change)
			}
		}
		if change.Flags != 0 || change.Assets != nil || change.Details != nil {
			row := c.overrideRow(r, p)
			n := &c.scene.Nodes[row]
			n.Flags, n.Assets, n.Details = change.Flags, change.Assets, change.Details
			if change.Flags&asset.Removed == 0 {
				n.Local = change.Local
			}
		}
	}
}

// mergeIntoPrefab moves what a change only adds to the row of its prefab.
func (c *capturer) mergeIntoPrefab(row uint32, change *asset.Node) {
	n := &c.scene.Nodes[row]
	if d := change.Details; d != nil {
		n.Details.Tags, n.Details.Props, n.Details.Playing, change.Details = d.Tags, d.Props, d.Playing, nil
	}
	if !slices.ContainsFunc(change.Assets, func(a asset.Attachment) bool { return a.Asset.ID.IsZero() }) {
		n.Assets, change.Assets = change.Assets, nil
	}
}

// difference returns the override that turns the pristine node p into the live one l.
func (c *capturer) difference(l, p *node) asset.Node {
	change := asset.Node{Local: simd.Identity()}
	now, was, driven := c.local(l), c.local(p), c.note(l).driven
	if now.Position != was.Position && !driven.has(asset.PositionTarget) {
		change.Flags, change.Local.Position = change.Flags|asset.SetsPosition, now.Position
	}
	if now.Rotation != was.Rotation && !driven.has(asset.RotationTarget) {
		change.Flags, change.Local.Rotation = change.Flags|asset.SetsRotation, now.Rotation
	}
	if now.Scale != was.Scale && !driven.has(asset.ScaleTarget) {
		change.Flags, change.Local.Scale = change.Flags|asset.SetsScale, now.Scale
	}
	switch hide := c.Hidden(l.self); {
	case hide == c.Hidden(p.self):
	case hide:
		change.Flags |= asset.Hidden
	default:
		change.Flags |= asset.Shown
	}
	if c.name(l) != c.name(p) {
		change.Flags |= asset.SetsName
		change.Detail().NewName = c.Name(l.self)
	}
	c.assetChanges(&change, l, p)
	c.detailChanges(&change, l, p)
	return change
}

func (c *capturer) assetChanges(change *asset.Node, l, p *node) {
	now, was := c.describeAssets(l), c.describeAssets(p)
	if c.note(l).driven.has(asset.WeightsTarget) {
		for i := range min(len(now), len(was)) {
			now[i].Weights = was[i].Weights
		}
	}
	switch {
	case len(now) == 0 && len(was) == 0:
	case len(now) >= len(was) && slices.EqualFunc(now[:len(was)], was, same):
		change.Assets = append(change.Assets, now[len(was):]...)
	case len(now) == 1 && len(was) == 1 && now[0].Asset == was[0].Asset && now[0].Skin == was[0].Skin &&
		(was[0].Materials == nil || same(now[0].Materials, was[0].Materials)) && (now[0].Weights != nil || was[0].Weights == nil):
		change.Assets = []asset.Attachment{{Materials: now[0].Materials, Weights: now[0].Weights}}
	default:
		change.Flags, change.Assets = change.Flags|asset.DropsAssets, now
	}
}

func (c *capturer) detailChanges(change *asset.Node, l, p *node) {
	now, was := c.details[l.self], c.details[p.self]
	playing, played := c.playing(l), c.playing(p)
	d := asset.Details{Tags: now.tags, Props: now.props, Playing: playing}
	adds := len(now.tags) >= len(was.tags) && slices.Equal(now.tags[:len(was.tags)], was.tags) && len(now.props) >= len(was.props) &&
		slices.EqualFunc(now.props[:len(was.props)], was.props, func(a, b asset.Prop) bool { return a.Name == b.Name })
	if adds && (played.IsZero() || !playing.IsZero()) {
		d.Tags, d.Props = now.tags[len(was.tags):], nil
		for i, prop := range now.props {
			if i >= len(was.props) || !same(prop, was.props[i]) {
				d.Props = append(d.Props, prop)
			}
		}
		if !playing.IsZero() && same(playing, played) {
			d.Playing = asset.Playing{}
		}
	} else {
		change.Flags |= asset.DropsDetails
	}
	if len(d.Tags) > 0 || len(d.Props) > 0 || !d.Playing.IsZero() {
		d.NewName = change.Detail().NewName
		*change.Details = d
	}
}

func same[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

// describeAssets returns what is attached to a node.
func (g *Graph) describeAssets(n *node) (assets []asset.Attachment) {
	for _, child := range g.attachments(n) {
		m := g.meshInstances.Get(child)
		if m == nil {
			assets = append(assets, asset.Attachment{Asset: g.assets.Identify(child)})
			continue
		}
		a := asset.Attachment{Asset: g.assets.Identify(m.mesh), Skin: g.assets.Identify(m.skin), Materials: g.describeMaterials(m)}
		if weights := g.Weights(child); !slices.Equal(weights, g.restWeights(m)) {
			a.Weights = slices.Clone(weights)
		}
		assets = append(assets, a)
	}
	return assets
}

// describeMaterials returns an instance's overrides: as one if they were set as
// one, by slot where that is enough, and otherwise by submesh.
func (g *Graph) describeMaterials(m *meshInstance) (overrides []asset.MaterialOverride) {
	header := g.store.Live(m.self)
	if header.Children.Len <= firstOverride {
		return nil
	}
	slots := g.slots(m)
	materials := make([]handle.Handle, len(slots))
	first, mixed, alike := map[string]int{}, map[string]bool{}, true
	for i, slot := range slots {
		if _, known := first[slot]; !known {
			first[slot] = i
		}
		materials[i] = g.child(m, firstOverride+i)
		mixed[slot], alike = mixed[slot] || materials[i] != materials[first[slot]], alike && materials[i] == materials[0]
	}
	for i, material := range materials {
		o := asset.MaterialOverride{Material: g.assets.Identify(material)}
		switch {
		case material == 0:
			continue
		case header.Flags&oneLook != 0 && alike:
			return append(overrides, o)
		case slots[i] == "" || mixed[slots[i]]:
			o.Submesh = uint32(i + 1)
		case first[slots[i]] < i:
			continue
		default:
			o.Slot = slots[i]
		}
		overrides = append(overrides, o)
	}
	return overrides
}
