package document

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/stock"
)

// Replay is [Document]'s. Each splice must find the bytes that it replaces.
func (f *File) Replay(changes []Change) error {
	data := slices.Clone(f.data)
	for _, c := range changes {
		for _, s := range c.Splices {
			if s.Offset < 0 || s.Offset > len(data) || !bytes.HasPrefix(data[s.Offset:], s.Before) {
				return fmt.Errorf("a change does not fit the bytes at %d", s.Offset)
			}
			data = slices.Replace(data, s.Offset, s.Offset+len(s.Before), s.After...)
		}
	}
	f.data, f.before, f.own = data, data, false
	return nil
}

// Replay is [Document]'s. The records must end up as one tree.
func (s *Scene) Replay(changes []Change) error {
	for _, c := range changes {
		s.Apply(c)
	}
	if s.records[0] == nil {
		return errNoTree
	}
	reached := 0
	for queue := []asset.Key{0}; len(queue) > 0; queue, reached = queue[1:], reached+1 {
		parent, previous := s.records[queue[0]], asset.Key(0)
		if err := stock.CheckLocal(parent.Local); err != nil {
			return fmt.Errorf("node %q: %w", parent.Name, err)
		}
		// With one parent and one previous sibling, no node is reached twice.
		for key := parent.First; key != 0; previous, key = key, s.records[key].Next {
			if r := s.records[key]; r == nil || r.Parent != queue[0] || r.Previous != previous {
				return errNoTree
			}
			queue = append(queue, key)
		}
		if parent.Last != previous {
			return errNoTree
		}
	}
	if reached != len(s.records) {
		return errNoTree
	}
	return nil
}

var errNoTree = errors.New("its nodes do not form one tree")
