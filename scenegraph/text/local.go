package text

import (
	"errors"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/serialize/sexpr"
	"github.com/quarry/quarry/simd"
)

const setsAll = asset.SetsPosition | asset.SetsRotation | asset.SetsScale

var identity = simd.Identity()

// plainLocal reads the parts of a row's local that come first and are as Write has them.
func (s *sceneParser) plainLocal(row uint32, keywords *sexpr.Keywords) {
	var v [3][4]float32
	read := s.Vectors(keywords, []int{3, 4, 3}, v[:])
	t, given := &s.Nodes[row].Local, &s.sources[row].given
	if read&1 != 0 {
		t.Position = simd.Vec3{X: v[0][0], Y: v[0][1], Z: v[0][2]}
		*given |= asset.SetsPosition
	}
	if read&2 != 0 {
		t.Rotation = simd.Quat{X: v[1][0], Y: v[1][1], Z: v[1][2], W: v[1][3]}.Normalize()
		*given |= asset.SetsRotation
	}
	if read&4 != 0 {
		t.Scale = simd.Vec3{X: v[2][0], Y: v[2][1], Z: v[2][2]}
		*given |= asset.SetsScale
	}
}

// local reads one part of a row's local transform.
func (s *sceneParser) local(row uint32, keyword string) {
	t, source := &s.Nodes[row].Local, &s.sources[row]
	sets := func(parts asset.NodeFlags) {
		if source.given&parts != 0 {
			s.Failf("(%s) sets what an earlier form has set: write a rotation or an euler, and a matrix alone", keyword)
		}
		source.given |= parts
	}
	switch keyword {
	case "position":
		sets(asset.SetsPosition)
		s.Floats(&t.Position.X, &t.Position.Y, &t.Position.Z)
	case "rotation":
		sets(asset.SetsRotation)
		s.Floats(&t.Rotation.X, &t.Rotation.Y, &t.Rotation.Z, &t.Rotation.W)
		t.Rotation = t.Rotation.Normalize()
	case "euler":
		sets(asset.SetsRotation)
		t.Rotation = simd.Euler(s.Float64(), s.Float64(), s.Float64()).Normalize()
	case "scale":
		sets(asset.SetsScale)
		x := s.Float32()
		if t.Scale = (simd.Vec3{X: x, Y: x, Z: x}); !s.AtEnd() {
			t.Scale.Y, t.Scale.Z = s.Float32(), s.Float32()
		}
	case "matrix":
		sets(setsAll)
		s.matrix(row)
	}
}

func (s *sceneParser) matrix(row uint32) {
	var m simd.Mat4
	var a simd.Affine
	start := s.Pos()
	s.numbers(m[:])
	for i := range a {
		a[i] = [4]float32{m[i], m[4+i], m[8+i], m[12+i]}
	}
	n := &s.Nodes[row]
	outer, _, sheared := a.Decompose()
	switch n.Local = outer; {
	case a.Mat4() != m:
		s.FailAt(start, errNotAffine)
	case !isFinite(&outer):
		s.FailAt(start, errHugeMatrix)
	case sheared && n.Kind == asset.OverrideNode:
		s.FailAt(start, errShearedOverride)
	case sheared && s.sheared == nil:
		s.sheared = map[uint32]simd.Affine{row: a}
	case sheared:
		s.sheared[row] = a
	}
}

var (
	errNotAffine       = errors.New("a matrix is written column by column, so its numbers 4, 8, 12 and 16 must be 0, 0, 0 and 1")
	errHugeMatrix      = errors.New("this matrix scales by more than a 32-bit float can hold")
	errShearedOverride = errors.New("this matrix has shear, which takes two nodes, and (at) changes only one")
)

func isFinite(t *simd.Transform) bool {
	return !slices.ContainsFunc(floatsOf(t), finite.Not)
}

// withShear returns the scene with the extra row that each sheared matrix needs.
func (s *sceneParser) withShear() *asset.SceneData {
	if s.sheared == nil {
		return &s.SceneData
	}
	scene, rows := &asset.SceneData{Clips: s.Clips}, make([]uint32, len(s.Nodes))
	for row, n := range s.Nodes {
		n.Parent = rows[n.Parent]
		if m, ok := s.sheared[uint32(row)]; ok {
			rows[row] = scene.AddAffine(n, m)
		} else {
			rows[row] = scene.Add(n)
		}
	}
	for _, m := range s.Moves {
		node := rows[m.Node]
		if _, ok := s.sheared[m.Node]; ok {
			node = scene.Nodes[node].Parent // which holds the rest of its matrix
		}
		scene.Moves = append(scene.Moves, asset.Move{Node: node, Parent: rows[m.Parent]})
	}
	return scene
}

// local writes the parts that an override sets, or in which another row is not the identity.
func (w printer) local(n *asset.Node) {
	t := n.Local
	t.Rotation = t.Rotation.Normalize()
	part := func(keyword string, bit asset.NodeFlags, numbers, defaults []float32) {
		if override := n.Kind == asset.OverrideNode; (override && n.Flags&bit != 0) || (!override && !sameBits(numbers, defaults)) {
			w.floats(keyword, numbers...)
		}
	}
	part("position", asset.SetsPosition, floatsOf(&t.Position), floatsOf(&identity.Position))
	part("rotation", asset.SetsRotation, floatsOf(&t.Rotation), floatsOf(&identity.Rotation))
	part("scale", asset.SetsScale, floatsOf(&t.Scale), floatsOf(&identity.Scale))
}
