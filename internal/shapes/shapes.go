// Package shapes makes the hierarchies that tests and benchmarks run on.
package shapes

import (
	"math/rand/v2"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// Names lists the shapes.
var Names = []string{"wide", "bushy", "chains", "rigs", "random", "deep"}

// RigJoints is the size of one skeleton.
const RigJoints = 64

// A Tree is a hierarchy in which parents come first.
type Tree struct {
	Parents []int // -1 for a node at the top
	Locals  []simd.Transform
}

// New returns the named shape with n nodes. The same arguments give the same tree.
func New(shape string, n int) Tree {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	parent := map[string]func(i int) int{
		"wide":   func(i int) int { return (i+511)/512 - 1 },
		"bushy":  func(i int) int { return (i+3)/4 - 1 },
		"chains": func(i int) int { return chain(i, 64) },
		"deep":   func(i int) int { return chain(i, 2500) },
		"random": func(i int) int { return random.IntN(max(i, 1)) - 1 + min(i, 1) },
		"rigs": func(i int) int {
			if joint := i % RigJoints; joint > 0 {
				return i - joint + skeleton[joint]
			}
			return -1
		},
	}[shape]
	t := Tree{make([]int, n), Locals(n, 0)}
	for i := range n {
		t.Parents[i] = parent(i)
	}
	return t
}

func chain(i, length int) int {
	if i%length == 0 {
		return -1
	}
	return i - 1
}

// skeleton is the parent of each joint of a humanoid, depth-first.
var skeleton = func() []int {
	parents := []int{-1}
	limb := func(from, length int) int {
		for range length {
			parents, from = append(parents, from), len(parents)
		}
		return from
	}
	const hips = 0
	chest := limb(hips, 3)
	head := limb(chest, 2)
	for range 6 { // eyes, jaw and so on
		limb(head, 1)
	}
	for range 2 {
		hand := limb(chest, 5)
		for range 5 {
			limb(hand, 3)
		}
	}
	for range 2 {
		limb(hips, 6)
	}
	return parents[:RigJoints:RigJoints]
}()

// Locals returns n transforms with no special case in them. Their scales stay
// near 1, so that a deep chain neither overflows nor vanishes.
func Locals(n int, seed uint64) []simd.Transform {
	random := rand.New(rand.NewPCG(seed, 2))
	around := func(middle, reach float32) float32 { return middle + reach*(2*random.Float32()-1) }
	locals := make([]simd.Transform, n)
	for i := range locals {
		locals[i] = simd.Transform{
			Position: simd.Vec3{X: around(0, 1), Y: around(0, 1), Z: around(0, 1)},
			Rotation: simd.Quat{X: around(0, 1), Y: around(0, 1), Z: around(0, 1), W: around(0, 1)}.Normalize(),
			Scale:    simd.Vec3{X: around(1, 0.01), Y: around(1, 0.01), Z: around(1, 0.01)},
		}
	}
	return locals
}

// Name returns the name of node i.
func Name(i int) string { return "node" + strconv.Itoa(i) }

// Key returns the key of node i.
func Key(i int) asset.Key { return asset.KeyOf("node/" + Name(i)) }

// Draft returns the tree as a scene with the given name.
func (t Tree) Draft(name string) (*asset.Draft, error) {
	scene := asset.NewScene()
	for i, parent := range t.Parents {
		scene.Add(asset.Node{Parent: uint32(parent + 1), Name: Name(i), Key: Key(i), Local: t.Locals[i]})
	}
	d, err := scene.Draft()
	if err != nil {
		return nil, err
	}
	return d.As(asset.Named(name)), nil
}

// BreadthFirst returns the nodes level by level, each level in the order of its parents.
func (t Tree) BreadthFirst() []int {
	children := make([][]int, 1+len(t.Parents))
	for i, parent := range t.Parents {
		children[parent+1] = append(children[parent+1], i)
	}
	order := append(make([]int, 0, len(t.Parents)), children[0]...)
	for i := 0; i < len(order); i++ {
		order = append(order, children[order[i]+1]...)
	}
	return order
}

// Leaves returns the nodes that have no children.
func (t Tree) Leaves() (leaves []int) {
	inner := make([]bool, 1+len(t.Parents))
	for _, parent := range t.Parents {
		inner[parent+1] = true
	}
	for i := range t.Parents {
		if !inner[i+1] {
			leaves = append(leaves, i)
		}
	}
	return leaves
}
