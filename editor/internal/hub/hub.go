// Package hub is the live link's server: it keeps what clients push, and sends that and a
// project's cooked files to those that follow.
package hub

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/editor/internal/link"
	"github.com/quarry/quarry/editor/internal/source"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A Hub serves one project.
type Hub struct {
	Source   *source.Source
	Listener *link.Listener

	options cook.Options
	observe func(source.Batch)
	stop    func()
	ended   sync.WaitGroup

	mu      sync.Mutex // also guards the peers' fields
	peers   map[*peer]bool
	pushed  stock.Changes
	authors map[handle.ID]*peer     // of those
	cooked  map[string]*source.File // by folded name, as the peers have been told
}

// Start serves the project that holds path. Observe is given each batch of the source's.
func Start(path string, o cook.Options, poll time.Duration, observe func(source.Batch)) (_ *Hub, err error) {
	o.Registry = cmp.Or(o.Registry, asset.NewRegistry())
	h := &Hub{options: o, observe: observe, peers: map[*peer]bool{}, authors: map[handle.ID]*peer{}, cooked: map[string]*source.File{}}
	if h.Source, err = source.Open(path, o, poll, h.receive); err != nil {
		return nil, err
	}
	if h.Listener, err = link.Listen(h.Source.Root()); err != nil {
		h.Source.Close()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	h.stop = stop
	h.ended.Go(func() { h.accept(ctx) })
	return h, nil
}

// Close ends every connection.
func (h *Hub) Close() error {
	h.stop()
	err := h.Listener.Close()
	h.Source.Close()
	h.ended.Wait()
	return err
}

func (h *Hub) accept(ctx context.Context) {
	for ctx.Err() == nil {
		socket, err := h.Listener.Accept()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // unless it is closed, it is short of descriptors
			continue
		}
		h.ended.Go(func() {
			defer context.AfterFunc(ctx, func() { socket.Close() })()
			if conn, err := h.Listener.Admit(socket); err == nil {
				h.serve(conn)
			}
		})
	}
}

// receive takes a batch from the source.
func (h *Hub) receive(b source.Batch) {
	h.mu.Lock()
	outdated := h.outdatedBy(b)
	for _, f := range b.Files {
		h.cooked[names.FoldPath(f.Name)] = f
	}
	h.apply(nil, outdated)
	for p := range h.peers {
		for id := range b.Assets {
			if _, kept := b.Find(id); !kept && p.sent[id] && !h.pushed.Has(id) {
				p.outbox.Drop(id)
			}
		}
		for _, f := range b.Files {
			switch wanted := p.wants(names.FoldPath(f.Name), f); {
			case wanted && f.Err == nil:
				h.offer(p, f)
			case wanted:
				p.tell(f)
			}
		}
		p.wake()
	}
	h.mu.Unlock()
	h.observe(b)
}

// outdatedBy returns the drops of the lasting changes whose files have a later version.
func (h *Hub) outdatedBy(b source.Batch) (drops stock.Changes) {
	later := map[string]bool{}
	for _, f := range b.Files {
		if old := h.cooked[names.FoldPath(f.Name)]; f.Err == nil && (old == nil && len(b.Touched) > 0 || old != nil && !old.Same(f)) {
			later[names.FoldPath(f.Name)] = true
		}
	}
	for id, author := range h.authors {
		e, ok := h.pushed.Find(id)
		if !ok {
			e, ok = b.Find(id)
		}
		if ok && author.conn.Flags&link.Transient == 0 && later[fileOf(e.Dep())] {
			drops.Drop(id)
		}
	}
	return drops
}

func fileOf(dep asset.Dep) string {
	file, _ := names.Split(dep.Name)
	return names.FoldPath(file)
}

// file returns what the peers may be told of the file that holds an asset, or nil.
func (h *Hub) file(dep asset.Dep) *source.File {
	if f := cmp.Or(h.Source.File(asset.Dep{ID: dep.ID}), h.Source.File(dep)); f != nil {
		return h.cooked[names.FoldPath(f.Name)]
	}
	return nil
}

// apply takes a batch from a peer, or from the hub itself, and passes it on.
func (h *Hub) apply(author *peer, c stock.Changes) {
	h.pushed.Apply(c)
	for p := range h.peers {
		if !p.conn.Flags.Follows() {
			continue
		}
		if p != author {
			p.outbox.Add(c)
		}
		uncovered := map[*source.File]bool{}
		for id := range c.Assets {
			if p == author && h.authors[id] != nil && h.authors[id] != p { // what it was sent would hide its own
				p.outbox.Drop(id)
			}
			if _, hidden := h.pushed.Find(id); !hidden && p.conn.Flags&link.Asking != 0 {
				uncovered[h.file(asset.Dep{ID: id})] = true
			}
		}
		delete(uncovered, nil)
		for f := range uncovered { // the peer may have used what was pushed, and never asked
			h.offer(p, f)
		}
	}
	for id := range c.IDs() {
		if h.authors[id] = author; !h.pushed.Has(id) {
			delete(h.authors, id)
		}
	}
}

// offer sends a peer a file, and those that it depends on which the peer has not got.
func (h *Hub) offer(p *peer, first *source.File) {
	p.files[names.FoldPath(first.Name)] = true
	for queue := []*source.File{first}; len(queue) > 0; queue = queue[1:] {
		p.tell(queue[0])
		for _, e := range queue[0].Assets {
			id := e.Dep().ID
			p.sent[id] = true
			if _, hidden := h.pushed.Find(id); !hidden {
				p.outbox.Put(e)
				p.outbox.Move(id, h.pushed.Moves[id])
			}
			for _, dep := range slices.DeleteFunc(e.Deps(), func(dep asset.Dep) bool { return dep.ID.IsZero() || p.sent[dep.ID] }) {
				if folded := fileOf(dep); !p.files[folded] || dep.Name == "" {
					if f := h.file(dep); f != nil {
						p.sent[dep.ID], queue = true, append(queue, f)
					}
					p.files[folded] = true
				}
			}
		}
	}
}
