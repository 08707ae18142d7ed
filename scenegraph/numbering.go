package scenegraph

// A numbering gives some nodes numbers above zero, by which slices can stand in for maps of them.
// It has a page for each run of slots that holds any, so it is as compact as the nodes are
// neighbours, and owes nothing to the size of the graph.
type numbering map[uint32]*[numberingPage]uint32

const numberingPage = 256

// of returns a node's number, or zero if it has none or is nil.
func (x numbering) of(n *node) uint32 {
	if n == nil {
		return 0
	}
	slot := n.self.Payload()
	if page := x[slot/numberingPage]; page != nil {
		return page[slot%numberingPage]
	}
	return 0
}

// enumerate counts a subtree's nodes, and numbers them depth-first from 1.
func (g *Graph) enumerate(x numbering, top *node) (count uint32) {
	for n := top; n != nil; n = g.following(n, top, true) {
		slot := n.self.Payload()
		page := x[slot/numberingPage]
		if page == nil {
			page = new([numberingPage]uint32)
			x[slot/numberingPage] = page
		}
		count++
		page[slot%numberingPage] = count
	}
	return count
}
