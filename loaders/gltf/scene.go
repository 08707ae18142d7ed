package gltf

import (
	"cmp"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// makeScenes returns the default scene, and makes the others parts.
func (im *importer) makeScenes() (main *asset.Draft) {
	if len(im.scenes.items) == 0 {
		var roots []int
		for i := range im.nodes.made {
			if im.nodes.made[i].parent == none {
				roots = append(roots, i)
			}
		}
		return im.scene(im.root, roots).As(im.src.Dep)
	}
	chosen := max(im.scenes.use(im.root.Get("scene"), ""), 0)
	for i, v := range im.scenes.items {
		d := im.scene(v, im.roots(v))
		if i == chosen {
			d.Props = im.extras(v)
			main = d.As(im.src.Dep)
		} else {
			im.addPart(d, im.scenes.label(i), v)
		}
	}
	return main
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

// A sceneBuilder gathers the rows of one scene.
type sceneBuilder struct {
	*importer
	data  *asset.SceneData
	rows  map[int]uint32 // by node
	bound []int          // the skins in use, with repeats
}

func (im *importer) scene(v value, roots []int) *asset.Draft {
	nodes, count := im.nodes.made, 0
	for _, i := range roots {
		count += nodes[i].leave - nodes[i].enter + 1
	}
	b := sceneBuilder{importer: im, data: asset.NewScene(), rows: make(map[int]uint32, count)}
	b.grow(v, count)
	for _, root := range roots {
		for pending := []int{root}; len(pending) > 0; {
			i := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			b.attach(i, b.place(i))
			for _, child := range slices.Backward(nodes[i].children) {
				pending = append(pending, child)
			}
		}
	}
	b.placeStrayJoints()
	for _, c := range im.clips.made {
		if slices.ContainsFunc(c.nodes, func(i int) bool { return b.rows[i] != 0 }) {
			b.data.Clips = append(b.data.Clips, c.Clip)
		}
	}
	b.grow(v, 0) // shear adds rows
	d, err := b.data.Draft()
	v.Check(err)
	return d
}

// grow makes room for more rows, if the limits allow them.
func (b *sceneBuilder) grow(v value, rows int) {
	v.Check(b.src.Limits.CheckNodes(int64(len(b.data.Nodes)-1) + int64(rows)))
	b.reserve(v, rows, raw.Size[asset.Node]())
	b.data.Nodes = slices.Grow(b.data.Nodes, rows)
}

// place adds a node's row: under its parent if that is in the scene, and otherwise under the root.
func (b *sceneBuilder) place(i int) uint32 {
	v, n := b.nodes.items[i], &b.nodes.made[i]
	row := asset.Node{Parent: b.rows[n.parent], Key: n.key, Name: b.nodes.names[i]}
	if !extension(v, nodeVisibility).Get("visible").BoolOr(true) {
		row.Flags |= asset.Hidden
	}
	if props := b.extras(v); len(props) > 0 {
		row.Detail().Props = props
	}
	added := addTransform(b.data, row, v)
	b.rows[i] = added
	return added
}

// attach puts a node's mesh, camera and light under its row.
func (b *sceneBuilder) attach(i int, row uint32) {
	v, n := b.nodes.items[i], &b.nodes.made[i]
	var assets []asset.Attachment
	if n.mesh != none && !b.meshes.made[n.mesh].dep.ID.IsZero() {
		if assets = []asset.Attachment{b.meshOf(v, n)}; n.instanced {
			b.instances(extension(v, gpuInstancing).Get("attributes"), row, assets)
			assets = nil
		}
	}
	if n.camera != none {
		assets = append(assets, asset.Attachment{Asset: b.cameras.made[n.camera]})
	}
	if n.light != none {
		assets = append(assets, asset.Attachment{Asset: b.lights.made[n.light]})
	}
	b.data.Nodes[row].Assets = assets
}

func (b *sceneBuilder) meshOf(v value, n *node) asset.Attachment {
	m := b.meshes.made[n.mesh]
	a := asset.Attachment{Asset: m.dep, Weights: b.morphWeights(v.Get("weights"), m.morphs)}
	if n.skin != none && m.skinned {
		s := b.skins.made[n.skin]
		if len(s.joints) < m.joints {
			v.Get("skin").Failf("skin %d has %d joints, and mesh %d needs %d", n.skin, len(s.joints), n.mesh, m.joints)
		}
		a.Skin, b.bound = s.dep, append(b.bound, n.skin)
	}
	return a
}

// placeStrayJoints adds the joints that the scene's skins need and the scene
// leaves out, with their ancestors, as bare transforms.
func (b *sceneBuilder) placeStrayJoints() {
	slices.Sort(b.bound)
	for _, s := range slices.Compact(b.bound) {
		for _, joint := range b.skins.made[s].joints {
			var chain []int
			for i := joint; i != none && b.rows[i] == 0; i = b.nodes.made[i].parent {
				chain = append(chain, i)
			}
			b.grow(b.skins.items[s], len(chain))
			for _, i := range slices.Backward(chain) {
				b.place(i)
			}
		}
	}
}
