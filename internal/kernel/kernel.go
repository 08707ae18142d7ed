// Package kernel holds the scene graph's inner loops, in assembly and as pure-Go
// twins. They work on blocks of eight nodes, stored as one column of eight for
// each number, and check nothing: the graph validates once, when it lays a tile out.
//
// The purego build tag selects the twins, as does the race detector, which
// cannot see what assembly reads and writes.
package kernel

import (
	"unsafe"

	"github.com/quarry/quarry/simd"
)

//go:generate go run -C gen . -dir ..

// Lanes is the number of nodes in a block.
const Lanes = 8

// Locals is a block of positions (XYZ), rotations (XYZW) and scales (XYZ).
type Locals [10][Lanes]float32

// Get returns one lane.
func (b *Locals) Get(lane uint32) simd.Transform {
	i := lane % Lanes
	return simd.Transform{
		Position: simd.Vec3{X: b[0][i], Y: b[1][i], Z: b[2][i]},
		Rotation: simd.Quat{X: b[3][i], Y: b[4][i], Z: b[5][i], W: b[6][i]},
		Scale:    simd.Vec3{X: b[7][i], Y: b[8][i], Z: b[9][i]},
	}
}

// Set changes one lane, and touches no other.
func (b *Locals) Set(lane uint32, t *simd.Transform) {
	b.SetFront(lane, t)
	b.SetBack(lane, t)
}

// SetFront and SetBack are the halves of Set, each small enough to be inlined. They
// copy integers, which is a fifth faster than copying floats.
func (b *Locals) SetFront(lane uint32, t *simd.Transform) {
	to, from := (*[4*Lanes + 1]uint32)(unsafe.Pointer(&b[0][lane%Lanes])), (*[10]uint32)(unsafe.Pointer(t))
	to[0], to[Lanes], to[2*Lanes], to[3*Lanes], to[4*Lanes] = from[0], from[1], from[2], from[3], from[4]
}

// SetBack sets the last five numbers; see SetFront.
func (b *Locals) SetBack(lane uint32, t *simd.Transform) {
	to, from := (*[4*Lanes + 1]uint32)(unsafe.Pointer(&b[5][lane%Lanes])), (*[10]uint32)(unsafe.Pointer(t))
	to[0], to[Lanes], to[2*Lanes], to[3*Lanes], to[4*Lanes] = from[5], from[6], from[7], from[8], from[9]
}

// Worlds is a block of 3×4 matrices, row by row.
type Worlds [3][4][Lanes]float32

// Get copies one lane to m.
func (b *Worlds) Get(lane uint32, m *simd.Affine) {
	i := lane % Lanes
	for r := range m {
		m[r][0], m[r][1], m[r][2], m[r][3] = b[r][0][i], b[r][1][i], b[r][2][i], b[r][3][i]
	}
}

// Set changes one lane.
func (b *Worlds) Set(lane uint32, m *simd.Affine) {
	i := lane % Lanes
	for r := range m {
		b[r][0][i], b[r][1][i], b[r][2][i], b[r][3][i] = m[r][0], m[r][1], m[r][2], m[r][3]
	}
}

// Boxes is a block of centres (XYZ) and extents (XYZ).
type Boxes [6][Lanes]float32

// Set changes one lane, and touches no other.
func (b *Boxes) Set(lane uint32, center, extent simd.Vec3) {
	i := lane % Lanes
	b[0][i], b[1][i], b[2][i], b[3][i], b[4][i], b[5][i] = center.X, center.Y, center.Z, extent.X, extent.Y, extent.Z
}

// Get returns one lane.
func (b *Boxes) Get(lane uint32) (center, extent simd.Vec3) {
	i := lane % Lanes
	return simd.Vec3{X: b[0][i], Y: b[1][i], Z: b[2][i]}, simd.Vec3{X: b[3][i], Y: b[4][i], Z: b[5][i]}
}

// chunk is the most blocks that assembly runs at a time. Assembly cannot be
// preempted, so the collector waits for the next Go call to stop the world.
const chunk = 128

// Name returns the kernels in use: "avx2", "neon" or "go".
func Name() string {
	if accelerated {
		return instructionSet
	}
	return "go"
}

// Update sets worlds[at+i] to the product of its parents and locals[i], for each
// plan in order. A lane's result does not depend on its block or its neighbours.
func Update(worlds []Worlds, at int, locals []Locals, plans []Plan) {
	if !accelerated {
		updateGo(worlds, at, locals, plans)
		return
	}
	for i := 0; i < len(plans); i += chunk {
		updateChunk(worlds, at+i, locals[i:], plans[i:min(i+chunk, len(plans))])
	}
}

//go:noinline
func updateChunk(worlds []Worlds, at int, locals []Locals, plans []Plan) {
	_, _ = worlds[at+len(plans)-1], locals[len(plans)-1]
	updateAsm(&worlds[0], &worlds[at], &locals[0], &plans[0], len(plans))
}

// Gather fills whole blocks: lane i of dst[to[b]] becomes src[from[8b+i]]. It checks
// neither list.
//
// A call usually works its way through a stretch of src, but by leaps that no
// prefetcher follows. So it prefetches src in order, some way ahead.
func Gather(dst []Locals, to []uint16, src []simd.Transform, from []uint32) {
	if !accelerated {
		gatherGo(dst, to, src, from)
		return
	}
	const lead = 512
	for i := 0; i < len(to); i += chunk {
		gatherChunk(dst, to[i:min(i+chunk, len(to))], src, from[i*Lanes:], int(from[0])+i*Lanes+lead)
	}
}

//go:noinline
func gatherChunk(dst []Locals, to []uint16, src []simd.Transform, from []uint32, ahead int) {
	_ = from[len(to)*Lanes-1]
	gatherAsm(&dst[0], &to[0], &src[0], &from[0], len(to), ahead)
}

// Bound sets each of dst to the box that holds the same lane of boxes, transformed
// by that of worlds (Arvo, 1990).
func Bound(dst, boxes []Boxes, worlds []Worlds) {
	if !accelerated {
		boundGo(dst, boxes, worlds)
		return
	}
	for i := 0; i < len(dst); i += chunk {
		boundChunk(dst[i:min(i+chunk, len(dst))], boxes[i:], worlds[i:])
	}
}

//go:noinline
func boundChunk(dst, boxes []Boxes, worlds []Worlds) {
	_, _ = boxes[len(dst)-1], worlds[len(dst)-1]
	boundAsm(&dst[0], &boxes[0], &worlds[0], len(dst))
}

// Cull sets bit i of visible[b] if lane i of boxes[b] may touch the frustum, and
// clears it otherwise. A box with a NaN is not visible.
func Cull(visible []uint8, boxes []Boxes, f *simd.Frustum) {
	if !accelerated {
		cullGo(visible, boxes, f)
		return
	}
	for i := 0; i < len(boxes); i += chunk {
		cullChunk(visible[i:], boxes[i:min(i+chunk, len(boxes))], f)
	}
}

//go:noinline
func cullChunk(visible []uint8, boxes []Boxes, f *simd.Frustum) {
	_ = visible[len(boxes)-1]
	cullAsm(&visible[0], &boxes[0], f, len(boxes))
}
