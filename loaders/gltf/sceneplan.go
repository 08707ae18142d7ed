package gltf

import (
	"cmp"
	"slices"

	"github.com/quarry/quarry/loaders/internal/allowance"
)

// A scenePlan is a scene whose size the limits allow.
type scenePlan struct {
	roots []int
	cost
}

// A cost is what some nodes add to each scene that has them.
type cost struct {
	rows        int64
	bytes, work float64 // which cannot overflow
}

func (c cost) plus(d cost) cost  { return cost{c.rows + d.rows, c.bytes + d.bytes, c.work + d.work} }
func (c cost) minus(d cost) cost { return cost{c.rows - d.rows, c.bytes - d.bytes, c.work - d.work} }

// planScenes plans each scene, or if there is none a scene of all the nodes.
func (im *importer) planScenes() {
	nodes := im.nodes.made
	upTo := make([]cost, len(nodes)+1) // by enter, so that a subtree is a difference
	var tops []int
	for i := range nodes {
		if nodes[i].instanced {
			nodes[i].instances = im.countInstances(im.nodes.items[i])
		}
		if upTo[nodes[i].enter] = im.costOf(i); nodes[i].parent == none {
			tops = append(tops, i)
		}
	}
	for i := range nodes {
		upTo[i+1] = upTo[i+1].plus(upTo[i])
	}
	plan := func(v value, roots []int) {
		p := scenePlan{roots: roots}
		for _, i := range roots {
			p.cost = p.plus(upTo[nodes[i].leave].minus(upTo[nodes[i].enter-1]))
		}
		im.pay(v, cost{}, p.cost)
		im.plans = append(im.plans, p)
	}
	for _, v := range im.scenes.items {
		plan(v, im.roots(v))
	}
	if len(im.scenes.items) == 0 {
		plan(im.root, tops)
	}
}

// costOf returns the cost of one node, with its instances.
func (im *importer) costOf(i int) cost {
	// A row takes about 64 bytes in a draft, and more on the way there. Each scene reads the node's JSON again.
	const storedRow, rowWork, textWork, channelWork = 64, 256, 8, 16
	v, n := im.nodes.items[i], &im.nodes.made[i]
	c := cost{rows: 1 + int64(n.instances)}
	c.bytes = float64(allowance.Size(int(c.rows), storedRow)) + float64(len(im.nodes.names[i]))
	if n.mesh != none && v.Get("weights").Exists() {
		c.bytes += float64(allowance.Size(max(n.instances, 1), 4*im.meshes.made[n.mesh].morphs))
	}
	c.work = float64(c.rows*rowWork) + float64(textWork*len(v.Literal())+channelWork*len(n.clips))
	return c
}

// pay fails at v unless the limits allow a scene of one cost to have more.
func (im *importer) pay(v value, had, more cost) {
	const huge = 1 << 52
	v.Check(im.src.Limits.CheckNodes(had.rows + more.rows))
	im.reserve(v, new(int64(had.bytes)), int64(min(more.bytes, huge)))
	v.Check(im.allowance.Work(int64(min(more.work, huge))))
}

// roots returns the nodes that a scene lists, but for repeats and those that lie under another.
func (im *importer) roots(scene value) []int {
	var listed []int
	for _, ref := range scene.Get("nodes").Items() {
		listed = append(listed, im.nodes.index(ref))
	}
	nodes := im.nodes.made
	top, covered := map[int]bool{}, 0
	for _, i := range slices.SortedFunc(slices.Values(listed), func(a, b int) int { return cmp.Compare(nodes[a].enter, nodes[b].enter) }) {
		if nodes[i].enter > covered {
			top[i], covered = true, nodes[i].leave
		}
	}
	var roots []int
	for _, i := range listed {
		if top[i] {
			roots, top[i] = append(roots, i), false
		}
	}
	return roots
}
