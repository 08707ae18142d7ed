package editor

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/link"
	"github.com/quarry/quarry/editor/internal/source"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
)

// An outlet tells the hub of an editor's unsaved changes. It waits to be flushed, so that
// no game sees a transaction that is then refused.
type outlet struct {
	client *link.Client  // nil without Options.Link
	moves  stock.Changes // all that are in no cooked scene
	outbox stock.Changes // in which a drop stands for the asset as it is by then
}

// renew notes that some assets have other content.
func (o *outlet) renew(c stock.Changes) {
	if o.client == nil {
		return
	}
	for id := range c.Assets {
		o.outbox.Drop(id)
	}
}

// move takes moves, and drops that forget earlier ones.
func (o *outlet) move(c stock.Changes) {
	if o.moves.Apply(c); o.client != nil {
		o.outbox.Add(c)
	}
}

func (o *outlet) flush(s *source.Source) {
	if o.outbox.Empty() {
		return
	}
	c, files := o.outbox.Take(), map[*source.File]bool{}
	for id := range c.Assets {
		if f := s.File(asset.Dep{ID: id}); f != nil && f.Unsaved {
			files[f] = true
		}
	}
	for f := range files {
		for _, e := range f.Assets {
			c.Put(e)
		}
	}
	for id := range c.Assets {
		c.Move(id, o.moves.Moves[id])
	}
	o.client.Push(c)
}

func (o *outlet) hasMoved(scene handle.ID) bool { return o.moves.Has(scene) }
