package document

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/simd"
)

// A Scene is a scene's text, edited as its nodes. Each goes by its key, and the root by zero.
type Scene struct {
	records map[asset.Key]*Record
	clips   []asset.Clip
	moves   [][2]asset.Key // a node and its new parent

	base     Base
	original Files // as they were read
	project  Project

	sinceEnd, sinceSaved, sinceRead mark
}

// A mark remembers a state of a scene, as the records of then that differ from those of now.
type mark map[asset.Key]*Record

func (m mark) note(key asset.Key, before, after *Record) {
	then, known := m[key]
	if !known {
		then = before
	}
	if m[key] = then; then.equal(after) {
		delete(m, key)
	}
}

func (s *Scene) since(m mark) (c Change) {
	c.Records = make([]RecordChange, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		c.Records = append(c.Records, RecordChange{key, m[key], s.records[key]})
	}
	return c
}

func (s *Scene) put(key asset.Key, r *Record) {
	for _, m := range [...]mark{s.sinceEnd, s.sinceSaved, s.sinceRead} {
		m.note(key, s.records[key], r)
	}
	if s.records[key] = r; r == nil {
		delete(s.records, key)
	}
}

func (s *Scene) alter(key asset.Key, change func(*Record)) {
	r := *s.records[key]
	change(&r)
	s.put(key, &r)
}

// Base is [Document]'s, as are the methods that follow.
func (s *Scene) Base() Base { return s.base }

// Divergent reports whether any node differs from the saved one.
func (s *Scene) Divergent() bool { return len(s.sinceSaved) > 0 }

// Unsaved returns those that do.
func (s *Scene) Unsaved() Change { return s.since(s.sinceSaved) }

// End returns the nodes that have changed.
func (s *Scene) End() Change {
	defer func() { s.sinceEnd = mark{} }()
	return s.since(s.sinceEnd)
}

// Apply replaces the records.
func (s *Scene) Apply(c Change) {
	for _, r := range c.Records {
		s.put(r.Key, r.After)
	}
	s.sinceEnd = mark{}
}

// Join keeps the first and the last state of each node.
func (s *Scene) Join(first, second Change) Change {
	m := mark{}
	for _, r := range slices.Concat(first.Records, second.Records) {
		m.note(r.Key, r.Before, r.After)
	}
	return s.since(m)
}

// Moves returns the new locals, if c changes nothing else, and those only of nodes that have keys in an instance.
func (c Change) Moves() stock.Locals {
	var locals stock.Locals
	for _, r := range c.Records {
		if r.Key == 0 || r.Before == nil || r.After == nil || r.After.Kind == asset.OverrideNode {
			return nil
		}
		moved := *r.Before
		if moved.Local = r.After.Local; !moved.equal(r.After) {
			return nil
		}
		if locals == nil {
			locals = stock.Locals{}
		}
		locals[r.Key] = r.After.Local
	}
	return locals
}

// Len returns the number of nodes, without the root.
func (s *Scene) Len() int { return len(s.records) - 1 }

// Node returns a copy of a node, and its parent.
func (s *Scene) Node(key asset.Key) (n Node, parent asset.Key, ok bool) {
	r := s.records[key]
	if r == nil {
		return n, 0, false
	}
	return r.clone(), r.Parent, true
}

// Children yields the keys and the names of a node's children, in order.
func (s *Scene) Children(parent asset.Key) iter.Seq2[asset.Key, string] {
	return func(yield func(asset.Key, string) bool) {
		for key := cmp.Or(s.records[parent], &Record{}).First; key != 0; {
			r := s.records[key]
			if r == nil || !yield(key, r.Name) {
				return
			}
			key = r.Next
		}
	}
}

// walk yields all below top, depth first. A node may be removed once it has been yielded.
func (s *Scene) walk(top asset.Key) iter.Seq2[asset.Key, *Record] {
	return func(yield func(asset.Key, *Record) bool) {
		for stack := []asset.Key{s.records[top].First}; len(stack) > 0; {
			key := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; key == 0 {
				continue
			}
			r := s.records[key]
			if stack = append(stack, r.Next, r.First); !yield(key, r) {
				return
			}
		}
	}
}

func (s *Scene) has(keys ...asset.Key) error {
	for _, key := range keys {
		if s.records[key] == nil {
			return fmt.Errorf("no node has the key %016x", uint64(key))
		}
	}
	return nil
}

// tidy returns a node as its text would read back.
func tidy(n Node) (Node, error) {
	if err := stock.CheckLocal(n.Local); err != nil {
		return n, fmt.Errorf("node %q: %w", n.Name, err)
	}
	n.Name, n.Local.Rotation = names.NFC(n.Name), n.Local.Rotation.Normalize()
	return n, nil
}

// SetLocal moves a node. An override then sets all of its target's local.
func (s *Scene) SetLocal(key asset.Key, local simd.Transform) error {
	if err := s.has(key); err != nil {
		return err
	}
	n := s.records[key].Node
	if n.Local = local; n.Kind == asset.OverrideNode {
		n.Flags |= asset.SetsPosition | asset.SetsRotation | asset.SetsScale
	}
	return s.set(key, n)
}

// Set replaces a node with a copy of another of its kind.
func (s *Scene) Set(key asset.Key, n Node) error {
	if err := s.has(key); err != nil {
		return err
	}
	if n.Kind != s.records[key].Kind {
		return fmt.Errorf("node %q cannot become of another kind: delete it, and add one", n.Name)
	}
	return s.set(key, n.clone())
}

func (s *Scene) set(key asset.Key, n Node) error {
	n, err := tidy(n)
	if err == nil {
		s.alter(key, func(r *Record) { r.Node = n })
	}
	return err
}

// Add makes a copy of n the last child of parent.
func (s *Scene) Add(parent asset.Key, n Node) (asset.Key, error) {
	n, err := tidy(n.clone())
	if err = cmp.Or(err, s.has(parent)); err != nil {
		return 0, err
	}
	// The key that the text would derive need not be written in it.
	lineage := asset.SceneData{Nodes: []asset.Node{{}, {Key: parent}, {Parent: uint32(min(parent, 1)), Kind: n.Kind, Name: n.Name, Details: n.Details}}}
	key := s.unusedKey(lineage.DerivedKeys()[2])
	s.put(key, &Record{Node: n})
	s.link(key, parent, 0)
	return key, nil
}

func (s *Scene) unusedKey(key asset.Key) asset.Key {
	for key == 0 || s.records[key] != nil {
		key = asset.Key(rand.Uint64())
	}
	return key
}

func (s *Scene) checkPlace(parent, before asset.Key) error {
	if err := s.has(parent, before); err != nil {
		return err
	}
	if before != 0 && s.records[before].Parent != parent {
		return fmt.Errorf("node %q is not a child of %q", s.records[before].Name, s.records[parent].Name)
	}
	return nil
}

var errRoot = errors.New("the root cannot be deleted or reparented")

// Delete removes a node and all below it.
func (s *Scene) Delete(key asset.Key) error {
	if key == 0 {
		return errRoot
	} else if err := s.has(key); err != nil {
		return err
	}
	for below := range s.walk(key) {
		s.put(below, nil)
	}
	s.unlink(key)
	s.put(key, nil)
	return nil
}

// Reparent gives a node another parent, before the given child or for zero last. It keeps its local.
func (s *Scene) Reparent(key, parent, before asset.Key) error {
	if key == 0 {
		return errRoot
	} else if err := cmp.Or(s.has(key), s.checkPlace(parent, before)); err != nil || key == before {
		return err
	}
	for above := parent; above != 0; above = s.records[above].Parent {
		if above == key {
			return fmt.Errorf(`rule "no cycles": node %q cannot be below itself`, s.records[key].Name)
		}
	}
	s.unlink(key)
	s.link(key, parent, before)
	return nil
}

func (s *Scene) link(key, parent, next asset.Key) {
	previous := s.records[parent].Last
	if next != 0 {
		previous = s.records[next].Previous
	}
	s.alter(key, func(r *Record) { r.Parent = parent })
	s.join(parent, previous, key)
	s.join(parent, key, next)
}

func (s *Scene) unlink(key asset.Key) {
	r := s.records[key]
	s.join(r.Parent, r.Previous, r.Next)
}

// join makes two children neighbours. Zero is either end of the list.
func (s *Scene) join(parent, previous, next asset.Key) {
	if previous == 0 {
		s.alter(parent, func(r *Record) { r.First = next })
	} else {
		s.alter(previous, func(r *Record) { r.Next = next })
	}
	if next == 0 {
		s.alter(parent, func(r *Record) { r.Last = previous })
	} else {
		s.alter(next, func(r *Record) { r.Previous = previous })
	}
}
