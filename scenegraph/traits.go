package scenegraph

import (
	"reflect"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// traits are all that a scene says of one node, but for its place in the hierarchy.
type traits struct {
	name     string
	renamed  bool
	local    simd.Transform
	hidden   bool
	id       handle.ID
	details  details
	attached []outfit
	playing  asset.Playing
}

// An outfit is an attachment, apart from any node.
type outfit struct {
	asset    handle.Handle
	children []handle.Handle // of a mesh instance, without gaps at the end
	weights  []float32
	oneLook  bool
}

func (o outfit) equal(other outfit) bool {
	return o.asset == other.asset && o.oneLook == other.oneLook && slices.Equal(o.children, other.children) && slices.Equal(o.weights, other.weights)
}

// A traitEdit is what a new version changes in one node.
type traitEdit struct {
	node     handle.Handle
	name     string // as the node had it
	from, to traits
}

// traitsOf borrows the name.
func (r *reloader) traitsOf(n *node) traits {
	header := r.header(n)
	t := traits{name: r.name(n), renamed: flagged(header, renamed), local: r.local(n), hidden: flagged(header, hidden), id: header.ID}
	if flagged(header, detailed) {
		t.details = r.details[n.self]
	}
	if len(r.plays) > 0 {
		t.playing = r.plays[n.self]
	}
	t.attached = r.outfits(n)
	return t
}

func (g *Graph) outfits(n *node) (outfits []outfit) {
	for _, child := range g.attachments(n) {
		o := outfit{asset: g.likeness(child)}
		if child != o.asset {
			header := g.store.Live(child)
			o.children, o.weights, o.oneLook = slices.Clone(g.slab.Handles(header.Children)), slices.Clone(g.Weights(child)), flagged(header, oneLook)
			for o.children[len(o.children)-1] == 0 {
				o.children = o.children[:len(o.children)-1]
			}
		}
		outfits = append(outfits, o)
	}
	return outfits
}

func (r *reloader) compare(old, fresh *node) (edit traitEdit, differs bool) {
	a, b := r.traitsOf(old), r.traitsOf(fresh)
	rare := (r.header(old).Flags|r.header(fresh).Flags)&detailed != 0 || !a.playing.IsZero() || !b.playing.IsZero()
	if a.name == b.name && a.renamed == b.renamed && a.local == b.local && a.hidden == b.hidden && a.id == b.id &&
		slices.EqualFunc(a.attached, b.attached, outfit.equal) &&
		(!rare || reflect.DeepEqual([]any{a.details, a.playing}, []any{b.details, b.playing})) {
		return edit, false
	}
	a.name, b.name = r.Name(old.self), r.Name(fresh.self)
	return traitEdit{from: a, to: b}, true
}

// changed returns to if it differs from from, and otherwise what the game has.
func changed[T comparable](live, from, to T) T {
	if from != to {
		return to
	}
	return live
}

// edit changes a live node as its scene has changed, and returns how to undo that.
func (g *Graph) edit(e traitEdit) (undo func()) {
	n, from, to := g.node(e.node), &e.from, &e.to
	header, local, had := g.header(n), g.local(n), g.details[e.node]
	wasHidden, wasRenamed, id := flagged(header, hidden), header.Flags&renamed, header.ID
	if name := changed(e.name, from.name, to.name); name != g.name(n) {
		g.rename(n, name)
	}
	g.SetLocal(e.node, simd.Transform{
		Position: changed(local.Position, from.local.Position, to.local.Position),
		Rotation: changed(local.Rotation, from.local.Rotation, to.local.Rotation),
		Scale:    changed(local.Scale, from.local.Scale, to.local.Scale),
	})
	g.setHidden(n, changed(wasHidden, from.hidden, to.hidden))
	header.ID = changed(id, from.id, to.id)
	g.setDetails(n, mergeDetails(had, from.details, to.details))
	wore := g.outfits(n)
	g.redress(n, from.attached, to.attached)
	return func() {
		g.redress(n, g.outfits(n), wore)
		g.setDetails(n, had)
		g.setHidden(n, wasHidden)
		g.SetLocal(e.node, local)
		g.rename(n, e.name)
		header.ID, header.Flags = id, header.Flags&^renamed|wasRenamed
	}
}

func mergeDetails(live, from, to details) details {
	if reflect.DeepEqual([]any{live.tags, live.props}, []any{from.tags, from.props}) {
		live.tags, live.props = to.tags, to.props
		return live
	}
	dropped := func(tag string) bool { return slices.Contains(from.tags, tag) && !slices.Contains(to.tags, tag) }
	added := slices.DeleteFunc(slices.Clone(to.tags), func(tag string) bool { return slices.Contains(from.tags, tag) })
	live.tags = withTags(slices.DeleteFunc(slices.Clone(live.tags), dropped), added)
	for _, p := range slices.Concat(from.props, to.props) {
		if value := to.props.Get(p.Name); !reflect.DeepEqual(from.props.Get(p.Name), value) {
			live.props = live.props.With(p.Name, value)
		}
	}
	return live
}

// redress changes a node's attachments from one list to another. Those whose assets are
// in both keep their handles.
func (g *Graph) redress(n *node, from, to []outfit) {
	children, to := g.attachments(n), slices.Clone(to)
	for _, old := range from {
		var child handle.Handle
		if i := slices.IndexFunc(children, func(h handle.Handle) bool { return g.likeness(h) == old.asset }); i >= 0 {
			child, children[i] = children[i], 0
		}
		i := slices.IndexFunc(to, func(o outfit) bool { return o.asset == old.asset })
		switch {
		case child == 0: // the game has detached it
		case i < 0:
			g.detach(n, child)
		case !to[i].equal(old):
			g.wear(child, to[i])
		}
		if i >= 0 {
			to = slices.Delete(to, i, i+1)
		}
	}
	for _, o := range to {
		// A fresh node had it, so the one refusal is that the game has attached it too.
		if child, err := g.attach(n, o.asset, false); err == nil {
			g.wear(child, o)
		}
	}
}

func (g *Graph) wear(child handle.Handle, o outfit) {
	m := g.meshInstances.Get(child)
	if m == nil {
		return
	}
	header := g.store.Live(child)
	children := append(slices.Clone(o.children), make([]handle.Handle, header.Children.Len+1)...)
	for position := firstOverride; position < len(children); position++ {
		g.setChild(m, position, children[position])
	}
	if header.Flags &^= oneLook; o.oneLook {
		header.Flags |= oneLook
	}
	g.SetWeights(child, o.weights)
	g.bindSkin(m, children[skinChild])
	g.regroup(m)
}
