package scenegraph

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pool"
)

// Most rows of a large scene are plain: a transform under another of the same scene.
// A spawner makes a run of those together, in short loops that call nothing. Finding
// the parents and writing to them are separate loops: a CPU that may not load ahead of a
// store whose address it lacks, as in many virtual machines, would take one node at a time.

// plain reports whether a row and its parent are both transforms.
func (t *template) plain(row uint32) bool {
	return t.Kinds[row]|t.Kinds[t.Parents[row]] == asset.TransformNode
}

// lastOfRun returns the last row of the run that starts at the given one. A row that has
// to be furnished ends its run. The attachments and details are those yet to come.
func (t *template) lastOfRun(row uint32, attachments []attachment, details []rowDetails) uint32 {
	if !t.plain(row) {
		return row
	}
	last := uint32(len(t.Kinds) - 1)
	if len(attachments) > 0 {
		last = attachments[0].row
	}
	if len(details) > 0 {
		last = min(last, details[0].row)
	}
	if t.allPlain {
		return last
	}
	for row < last && t.Flags[row] == 0 && t.plain(row+1) {
		row++
	}
	return row
}

// makeRun is makeNode for the plain rows from first up to end.
func (s *spawner) makeRun(first, end uint32) {
	var scratch [128]*pool.Header
	position := s.stageMany(s.template.Locals[first:end])
	for row := first; row < end; {
		headers := s.store.Nodes.NewNodes(transformType, s.slots[row:min(end, row+uint32(len(scratch)))])
		made, above := s.nodes.Slots(headers[0].Handle().Payload(), len(headers)), scratch[:len(headers)]
		s.number(headers, made, row, position)
		s.findAbove(above, headers, made, row, position)
		s.adopt(above, headers, made)
		row, position = row+uint32(len(made)), position+uint32(len(made))
	}
	s.count += int(end - first)
	s.instances[s.instance].users += int(end - first)
}

// number gives new nodes their rows and their positions in the staging area, from those given on.
func (s *spawner) number(headers []pool.Header, made []node, row, position uint32) {
	instance, slots, headers := s.instance, s.slots[row:][:len(made)], headers[:len(made)]
	for i := range made {
		headers[i].Origin, headers[i].Item = instance, row+uint32(i)
		slots[i], made[i].place = made[i].self.Payload(), stagedPlace|place(position+uint32(i))
	}
}

// findAbove tells numbered nodes their parents, which are staged, and lists the headers of those.
func (s *spawner) findAbove(above []*pool.Header, headers []pool.Header, made []node, row, position uint32) {
	staged, above, headers := s.staged.Items[position:][:len(made)], above[:len(made)], headers[:len(made)]
	first := made[0].self.Payload()
	for i, p := range s.template.Parents[row:][:len(made)] {
		staged[i].slot = first + uint32(i)
		if k := p - row; uint(k) < uint(len(made)) { // in depth-first order, most are this near
			made[i].parent, above[i], staged[i].up = first+k, &headers[k], position+k+1
			continue
		}
		parent := s.nodes.Slot(s.slots[p])
		made[i].parent, above[i], staged[i].up = s.slots[p], s.header(parent), parent.place.position()+1
	}
}

// adopt makes each new node the last child of the one above it, which has room.
func (s *spawner) adopt(above []*pool.Header, headers []pool.Header, made []node) {
	slab, headers, made := s.slab, headers[:len(above)], made[:len(above)]
	for i, parent := range above {
		headers[i].Flags, made[i].sibling = parent.Flags&unseen, parent.Children.Len
		slab.Fill(&parent.Children, made[i].self)
	}
}
