package facts

import (
	"slices"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
)

// Label returns a node's name. For the root of an instance that has none, it is its scene's.
func Label(d *db.DB, node handle.Handle) string {
	g := d.Scene()
	switch root, scene := g.Instance(node); {
	case g.Name(node) != "":
		return g.Name(node)
	case node == g.Root():
		return "(root)"
	case node == root && d.Identify(scene).Name != "":
		return d.Identify(scene).Name
	}
	return "(unnamed)"
}

// Place returns the labels from the top of the graph down to a node. In a deep tree it
// leaves out the middle ones.
func Place(d *db.DB, node handle.Handle) string {
	const most = 8
	g := d.Scene()
	chain := append([]handle.Handle{node}, slices.Collect(g.Ancestors(node))...)
	chain = chain[:max(len(chain)-1, 1)]
	var labels []string
	for i, h := range slices.Backward(chain) {
		if i < most || i == len(chain)-1 {
			labels = append(labels, Label(d, h))
		} else if i == most {
			labels = append(labels, "…")
		}
	}
	return strings.Join(labels, " › ")
}
