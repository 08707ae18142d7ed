package gltf

import (
	"slices"

	"github.com/quarry/quarry/asset"
)

// makeScenes returns the default scene, and makes the others parts.
func (im *importer) makeScenes() (main *asset.Draft) {
	if len(im.scenes.items) == 0 {
		return im.scene(im.root, im.plans[0]).As(im.src.Dep)
	}
	chosen := max(im.scenes.use(im.root.Get("scene"), ""), 0)
	for i, v := range im.scenes.items {
		d := im.scene(v, im.plans[i])
		if i == chosen {
			d.Props = im.extras(v)
			main = d.As(im.src.Dep)
		} else {
			im.addPart(d, im.scenes.label(i), v)
		}
	}
	return main
}

// A sceneBuilder gathers the rows of one scene.
type sceneBuilder struct {
	*importer
	paid   cost
	data   *asset.SceneData
	rows   map[int]uint32 // by node
	bound  []int          // the skins in use, with repeats
	played []int          // likewise the clips
}

func (im *importer) scene(v value, plan scenePlan) *asset.Draft {
	nodes, count := im.nodes.made, 0
	for _, i := range plan.roots {
		count += nodes[i].leave - nodes[i].enter + 1
	}
	b := sceneBuilder{importer: im, paid: plan.cost, data: asset.NewScene(), rows: make(map[int]uint32, count)}
	b.data.Nodes = slices.Grow(b.data.Nodes, int(plan.rows))
	for _, root := range plan.roots {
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
	slices.Sort(b.played)
	for _, i := range slices.Compact(b.played) {
		c := im.clips.made[i].Clip
		im.charge(v, len(c.Name))
		b.data.Clips = append(b.data.Clips, c)
	}
	v.Check(im.src.Limits.CheckNodes(int64(len(b.data.Nodes) - 1))) // shear adds rows
	d, err := b.data.Draft()
	v.Check(err)
	return d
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
	b.rows[i], b.played = added, append(b.played, n.clips...)
	return added
}

// attach puts a node's mesh, camera and light under its row.
func (b *sceneBuilder) attach(i int, row uint32) {
	v, n := b.nodes.items[i], &b.nodes.made[i]
	var assets []asset.Attachment
	if n.mesh != none && !b.meshes.made[n.mesh].dep.ID.IsZero() {
		if assets = []asset.Attachment{b.meshOf(v, n)}; n.instanced {
			b.instances(v, n.instances, row, assets)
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
		const jointWork = 32
		b.charge(b.skins.items[s], jointWork*len(b.skins.made[s].joints))
		for _, joint := range b.skins.made[s].joints {
			var chain []int
			for i := joint; i != none && b.rows[i] == 0; i = b.nodes.made[i].parent {
				chain = append(chain, i)
			}
			for _, i := range slices.Backward(chain) {
				more := b.costOf(i)
				b.pay(b.skins.items[s], b.paid, more)
				b.paid = b.paid.plus(more)
				b.place(i)
			}
		}
	}
}
