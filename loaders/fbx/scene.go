package fbx

import (
	"cmp"
	"fmt"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

func (im *importer) buildScene(clips []*clip) (*asset.Draft, error) {
	scene := asset.NewScene()
	rows := make(map[*node]uint32, len(im.nodes)) // no parent gives row 0, the root
	if err := im.planInstances(); err != nil {
		return nil, err
	}
	skins, err := im.addSkins()
	if err != nil {
		return nil, err
	}
	for _, n := range im.nodes {
		row := addRows(scene, n, rows[n.parent])
		rows[n] = row
		im.attachMesh(scene, n, row, skins)
		for _, attribute := range n.Children("NodeAttribute", "") {
			if dep, ok := im.optics[attribute]; ok {
				aim := asset.Node{Parent: row, Assets: []asset.Attachment{{Asset: dep}}}
				scene.AddAffine(aim, im.aim(n, attribute))
			}
		}
	}
	if err := im.limits.CheckNodes(int64(len(scene.Nodes) - 1)); err != nil {
		return nil, fmt.Errorf("the number of nodes: %w", err)
	}
	if err := im.addClips(scene, clips); err != nil {
		return nil, err
	}
	return scene.Draft()
}

// planInstances charges what each node repeats of its mesh: a skin, and overrides of materials.
func (im *importer) planInstances() error {
	const jointSize, submeshWork, overrideSize = 56, 16, 64
	var size int64 // of the scene
	for _, n := range im.nodes {
		if n.mesh == nil {
			continue
		}
		var overrides, joints int64
		for _, s := range n.mesh.submeshes {
			if im.materialAt(n.materials, s.material).dep.ID != s.shared.ID {
				overrides += overrideSize + int64(len(s.slot))
			}
		}
		if n.mesh.skin != nil {
			joints = allowance.Size(len(n.mesh.skin.joints), jointSize)
		}
		err := cmp.Or(im.reserve(n.Object, &size, overrides), im.reserve(n.Object, new(int64), joints),
			im.charge(n.Object, 2*joints+allowance.Size(len(n.mesh.submeshes), submeshWork)))
		if err != nil {
			return err
		}
	}
	return nil
}

// addRows adds the one or two rows of a node's own transform, and returns the named one.
func addRows(scene *asset.SceneData, n *node, parent uint32) uint32 {
	p := n.rest
	row := asset.Node{
		Parent: parent, Name: n.Name, Key: n.key,
		Local: simd.Transform{Position: p.position, Rotation: p.rotation, Scale: mul(p.undo, p.scale)},
	}
	if n.sheared {
		outer := simd.Transform{Position: p.position, Rotation: simd.Quat{W: 1}, Scale: p.undo}
		row.Parent = scene.Add(asset.Node{Parent: parent, Key: n.outerKey(), Local: outer})
		row.Local = simd.Transform{Rotation: p.rotation, Scale: p.scale}
	}
	if n.hidden {
		row.Flags = asset.Hidden
	}
	if props := n.UserProps(); props != nil {
		row.Detail().Props = props
	}
	return scene.Add(row)
}

func (im *importer) attachMesh(scene *asset.SceneData, n *node, row uint32, skins map[*node]asset.Dep) {
	m := n.mesh
	if m == nil {
		return
	}
	if n.meshKey() != n.key {
		row = scene.Add(asset.Node{Parent: row, Key: n.meshKey(), Local: n.geometric})
	}
	attachment := asset.Attachment{Asset: m.dep, Skin: skins[n]}
	for i, s := range m.submeshes {
		if dep := im.materialAt(n.materials, s.material).dep; dep.ID != s.shared.ID {
			attachment.Materials = append(attachment.Materials, asset.MaterialOverride{Slot: s.slot, Submesh: uint32(i + 1), Material: dep})
		}
	}
	scene.Nodes[row].Assets = []asset.Attachment{attachment}
}

// aim returns the local of the row that holds a camera or a light. In FBX the
// one looks along +X and the other along -Y; in Quarry both look along -Z. The
// row also undoes the node's scale, which would stretch clipping planes and ranges.
func (im *importer) aim(n *node, attribute *object.Object) (m simd.Affine) {
	back, up := simd.Vec3{X: -1}, simd.Vec3{Y: 1}
	if attribute.Kind == "Light" {
		back, up = simd.Vec3{Y: 1}, simd.Vec3{Z: -1}
	}
	back, up = im.space.direction(back), im.space.direction(up)
	undo := floats(im.space.scale(reciprocal(n.scales.total.Scale(im.space.topScale))))
	for column, axis := range [...]simd.Vec3{up.Cross(back), up, back} {
		for row, x := range floats(axis) {
			m[row][column] = x * float32(math.Abs(float64(undo[row])))
		}
	}
	return m
}
