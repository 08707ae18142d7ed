package scenegraph

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// An ending is what a spawn leaves until every node exists: what needs them all, and what
// would cost the square of the scene's size if each row did it for itself.
type ending struct {
	allowance int64 // of looks

	moved   bool
	hidden  []handle.Handle
	touched []handle.Handle            // the nodes that have additions, in order
	added   map[handle.Handle]*details // to the tags and properties that a node has
	plays   map[handle.Handle]int      // how many rows have yet to say what an instance plays
	later   []func() error
}

// finish does what the rows of the outermost scene, and of all its prefabs, have left.
func (s *spawner) finish(root *node) error {
	if s.moved {
		if err := s.restageMoved(root); err != nil {
			return &SceneError{s.template.dep, err}
		}
	}
	// Until now every node has been as unseen as the root's parent, so none changes twice.
	for _, h := range s.hidden {
		if n := s.nodes.Get(h); n != nil {
			s.spreadUnseen(n)
		}
	}
	for _, h := range s.touched {
		if n := s.nodes.Get(h); n != nil {
			d, more := s.details[h], s.added[h]
			d.tags, d.props = withTags(d.tags, more.tags), withProps(d.props, more.props)
			s.setDetails(n, d)
		}
	}
	for _, do := range s.later {
		if err := do(); err != nil {
			return err
		}
	}
	return nil
}

// restageMoved puts parents first again in the staging area, and holds the new hierarchy to the limit.
func (s *spawner) restageMoved(root *node) error {
	all := s.collect(root.self)
	for _, h := range all[1:] {
		n := s.node(h)
		if above := s.nodes.Slot(n.parent).place; above > n.place || s.staged.Items[n.place.position()].up != above.position()+1 {
			s.restage(n, 0)
		}
	}
	var depth int64
	for n := s.node(all[len(all)-1]); n != root; n = s.nodes.Slot(n.parent) {
		depth++
	}
	return s.checkDepth(depth)
}

func (s *spawner) hide(n *node, hide bool) {
	header := s.header(n)
	if header.Flags &^= hidden; hide {
		header.Flags |= hidden
		s.hidden = append(s.hidden, n.self)
	}
}

// addDetails gives a node more tags and properties: at once, if they are its first.
func (s *spawner) addDetails(n *node, tags []string, props asset.Props) {
	more := s.added[n.self]
	if more == nil && !flagged(s.header(n), detailed) {
		s.setDetails(n, details{tags: withTags(nil, tags), props: props})
		return
	}
	if s.added == nil {
		s.added = map[handle.Handle]*details{}
	}
	if more == nil {
		more = &details{}
		s.added[n.self], s.touched = more, append(s.touched, n.self)
	}
	more.tags, more.props = append(more.tags, tags...), append(more.props, props...)
}

func (s *spawner) dropDetails(n *node) {
	if more := s.added[n.self]; more != nil {
		*more = details{}
	}
	if s.setDetails(n, details{}); s.header(n).Item == 0 {
		s.play(n, asset.Playing{})
	}
}

// play has an instance play something, unless a later row overrules that.
func (s *spawner) play(n *node, p asset.Playing) {
	if s.animator == nil {
		return
	}
	if s.plays == nil {
		s.plays = map[handle.Handle]int{}
	}
	root := n.self
	if s.plays[root]++; s.plays[root] > 1 || !s.isInstanceRoot(n) {
		s.trial.noteDelicate()
	}
	s.afterwards(root, func() error {
		if s.plays[root]--; s.plays[root] > 0 {
			return nil
		}
		return s.animator.Resume(root, p)
	})
}

// afterwards does something to h once the outermost scene is whole, if h is still there.
func (s *spawner) afterwards(h handle.Handle, do func() error) {
	s.later = append(s.later, func() error {
		if s.store.Header(h) == nil {
			s.trial.noteDelicate()
			return nil
		}
		if err := s.tolerate(do()); err != nil {
			s.trial.noteFailure(s.instance, true)
			return &SceneError{s.template.dep, err}
		}
		return nil
	})
}
