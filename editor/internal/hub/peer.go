package hub

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/link"
	"github.com/quarry/quarry/editor/internal/source"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A peer is one client. What waits for it merges as it grows, so one that stands in a
// debugger holds nobody up, and then gets only the latest of everything.
type peer struct {
	conn    *link.Conn
	pending chan struct{}

	outbox  stock.Changes
	answers []link.Frame // which follow the outbox

	files   map[string]bool    // the folded names that it has asked for, or needs
	folders []string           // the prefixes of those that it has listed
	sent    map[handle.ID]bool // the cooked assets that it has, or has asked for by ID

	failing map[string]string // the files that it has been told are broken, by folded name
}

// tell lets a peer know why a file that it wants is broken, or that it no longer is.
// A missing file is no fault of its own: what needs it says so.
func (p *peer) tell(f *source.File) {
	folded := names.FoldPath(f.Name)
	name, told := p.failing[folded]
	if f.Err != nil && !f.Missing {
		p.failing[folded] = cmp.Or(name, f.Name)
		p.answers = append(p.answers, link.FailFrame(p.failing[folded], f.Err))
	} else if told {
		delete(p.failing, folded)
		p.answers = append(p.answers, link.FailFrame(name, nil))
	}
}

func (p *peer) wake() {
	select {
	case p.pending <- struct{}{}:
	default:
	}
}

func (p *peer) wants(folded string, f *source.File) bool {
	return p.files[folded] || len(f.Assets) > 0 && p.sent[f.Assets[0].Dep().ID] ||
		slices.ContainsFunc(p.folders, func(prefix string) bool { return strings.HasPrefix(folded, prefix) })
}

func (h *Hub) serve(conn *link.Conn) {
	p := &peer{conn: conn, pending: make(chan struct{}, 1), files: map[string]bool{}, sent: map[handle.ID]bool{}, failing: map[string]string{}}
	h.do(func() {
		if h.peers[p] = true; conn.Flags.Follows() {
			p.outbox.Add(h.pushed)
		}
	})
	var writer sync.WaitGroup
	writer.Go(func() { h.write(p) })
	gone := make(chan struct{})
	if conn.Flags.Follows() {
		writer.Go(func() { conn.Beat(gone) })
	}
	h.read(p)
	close(gone)
	conn.Close()
	h.do(func() {
		delete(h.peers, p)
		close(p.pending)
		var withdrawn stock.Changes
		for id, author := range h.authors {
			if author == p && conn.Flags&link.Transient != 0 {
				withdrawn.Drop(id)
			}
		}
		h.apply(nil, withdrawn)
	})
	writer.Wait()
}

// do makes a change under the lock, and has every peer sent what comes of it.
func (h *Hub) do(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	for p := range h.peers {
		p.wake()
	}
}

func (h *Hub) write(p *peer) {
	defer p.conn.Close()
	for range p.pending {
		h.mu.Lock()
		changes, answers := p.outbox.Take(), p.answers
		p.answers = nil
		h.mu.Unlock()
		if !changes.Empty() && p.conn.WriteBatch(changes) != nil || p.conn.Write(answers...) != nil {
			return
		}
	}
}

// read returns when the connection ends, or the peer breaks the protocol.
func (h *Hub) read(p *peer) {
	decoder, asking := link.Decoder{Limits: h.options.Limits, Registry: h.options.Registry}, p.conn.Flags&link.Asking != 0
	for {
		switch f, err := p.conn.Read(); {
		case err != nil:
			return
		case decoder.Add(f):
		case f.Kind == link.Show:
			changes, err := decoder.End()
			h.Source.Uncover(changes)
			h.do(func() {
				h.apply(p, changes)
				p.answers = append(p.answers, link.Answer(link.Done, err))
			})
		case f.Kind == link.Want && asking:
			dep, err := f.Wanted()
			if err != nil {
				return
			}
			h.want(p, dep)
		case f.Kind == link.List && asking:
			h.list(p, string(f.Data))
		default:
			return
		}
	}
}

func (h *Hub) want(p *peer, dep asset.Dep) {
	h.Source.Want(dep)
	h.do(func() {
		var err error
		if f := h.cooked[fileOf(dep)]; f != nil && dep.Name != "" {
			if !f.Missing {
				err = f.Err
				h.offerOnce(p, f)
			}
			p.files[fileOf(dep)] = true
		} else if f = h.file(dep); f != nil {
			h.offerOnce(p, f)
		} else {
			p.sent[dep.ID] = true
		}
		p.answers = append(p.answers, link.Answer(link.Have, err))
	})
}

func (h *Hub) offerOnce(p *peer, f *source.File) {
	if !p.files[names.FoldPath(f.Name)] {
		h.offer(p, f)
	}
}

func (h *Hub) list(p *peer, folder string) {
	h.Source.WantFolder(folder)
	h.do(func() {
		prefix := names.FolderPrefix(folder)
		if !slices.Contains(p.folders, prefix) {
			p.folders = append(p.folders, prefix)
			for folded, f := range h.cooked {
				if strings.HasPrefix(folded, prefix) && !f.Missing {
					h.offerOnce(p, f)
				}
			}
		}
		p.answers = append(p.answers, link.Answer(link.Have, nil))
	})
}
