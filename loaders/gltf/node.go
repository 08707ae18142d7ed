package gltf

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A node is the links of one, checked. Each is a position in a table, or none.
type node struct {
	key                       asset.Key
	parent                    int
	children                  []int
	mesh, skin, camera, light int
	instanced                 bool
	instances                 int
	clips                     []int // one for each channel that drives it

	// The node's span in a walk of the whole forest: its descendants are those with enter within it.
	enter, leave int
}

// readNodes reads the links of every node, and checks that the nodes form trees.
func (im *importer) readNodes() {
	nodes := im.nodes.made
	for i := range nodes {
		nodes[i].parent = none
	}
	for i, v := range im.nodes.items {
		n, name := &nodes[i], im.nodes.names[i]
		n.key = asset.KeyOf(im.nodes.label(i))
		n.mesh = im.meshes.use(v.Get("mesh"), name)
		n.skin = im.skins.use(v.Get("skin"), name)
		n.camera = im.cameras.use(v.Get("camera"), name)
		n.light = im.lights.use(extension(v, punctualLights).Get("light"), name)
		n.instanced = n.mesh != none && extension(v, gpuInstancing).Exists()
		for _, ref := range v.Get("children").Items() {
			child := im.nodes.index(ref)
			switch other := nodes[child].parent; other {
			case none:
				nodes[child].parent, n.children = i, append(n.children, child)
			case i:
				ref.Failf("node %d is listed twice", child)
			default:
				ref.Failf("node %d is a child of node %d already, and can have only one parent", child, other)
			}
		}
	}
	im.numberNodes()
}

// numberNodes sets enter and leave, counting from 1. A node that no root leads to is in, or under, a cycle.
func (im *importer) numberNodes() {
	nodes := im.nodes.made
	type visit struct{ node, done int }
	var path []visit
	count := 0
	for root := range nodes {
		if nodes[root].parent == none {
			path = append(path, visit{node: root})
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			n := &nodes[top.node]
			if top.done == 0 {
				im.nodes.items[top.node].Check(im.src.Limits.CheckDepth(int64(len(path))))
				count++
				n.enter = count
			}
			if top.done == len(n.children) {
				n.leave, path = count, path[:len(path)-1]
				continue
			}
			top.done++
			path = append(path, visit{node: n.children[top.done-1]})
		}
	}
	for i := range nodes {
		if nodes[i].enter != 0 {
			continue
		}
		for range nodes { // enough steps up to be in the cycle
			i = nodes[i].parent
		}
		im.nodes.items[i].Get("children").Failf("the hierarchy has a cycle: node %d is its own ancestor", i)
	}
}

// addTransform appends row to a scene, with the local transform of the node v.
func addTransform(scene *asset.SceneData, row asset.Node, v value) uint32 {
	identity := simd.Identity().Affine().Mat4()
	m, matrix := identity, v.Get("matrix")
	if matrix.Fill(m[:]); m == identity { // some writers give an idle matrix beside the three parts
		row.Local = simd.Identity()
		v.Get("translation").Fill(numbersOf(&row.Local.Position))
		v.Get("rotation").Fill(numbersOf(&row.Local.Rotation))
		v.Get("scale").Fill(numbersOf(&row.Local.Scale))
		row.Local.Rotation = row.Local.Rotation.Normalize()
		return scene.Add(row)
	}
	for i := 3; i < len(m); i += 4 {
		if math.Abs(float64(m[i]-identity[i])) > 1e-4 {
			matrix.Failf("the last row is %g %g %g %g, and should be 0 0 0 1: glTF lists a matrix by columns", m[3], m[7], m[11], m[15])
		}
	}
	first := len(scene.Nodes)
	added := scene.AddAffine(row, affine(m))
	for i := first; i < len(scene.Nodes); i++ {
		for _, x := range numbersOf(&scene.Nodes[i].Local) {
			if finite.Not(x) {
				matrix.Failf("its scale is not finite as a 32-bit number")
			}
		}
	}
	return added
}

// numbersOf views a vector, a quaternion or a transform as its numbers.
func numbersOf[T simd.Vec3 | simd.Quat | simd.Transform](p *T) []float32 {
	return raw.Slice[float32](raw.Of(p))
}

// affine returns the top three rows of m.
func affine(m simd.Mat4) (a simd.Affine) {
	for row := range a {
		for column := range a[row] {
			a[row][column] = m[4*column+row]
		}
	}
	return a
}
