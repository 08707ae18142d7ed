package kernel

import (
	"unsafe"

	"github.com/quarry/quarry/simd"
)

// A WorldRef is the address of one lane of a block of worlds.
type WorldRef struct{ numbers *[11*Lanes + 1]float32 }

// Ref returns the address of a lane.
func (b *Worlds) Ref(lane uint32) WorldRef {
	return WorldRef{(*[11*Lanes + 1]float32)(unsafe.Pointer(&b[0][0][lane%Lanes]))}
}

// Get copies the matrix to m.
func (w WorldRef) Get(m *simd.Affine) {
	n := w.numbers
	m[0][0], m[0][1], m[0][2], m[0][3] = n[0], n[Lanes], n[2*Lanes], n[3*Lanes]
	m[1][0], m[1][1], m[1][2], m[1][3] = n[4*Lanes], n[5*Lanes], n[6*Lanes], n[7*Lanes]
	m[2][0], m[2][1], m[2][2], m[2][3] = n[8*Lanes], n[9*Lanes], n[10*Lanes], n[11*Lanes]
}

// Skin sets each of dst to the product of a world and an inverse bind matrix. It rounds as Affine.Mul does.
func Skin(dst []simd.Affine, worlds []WorldRef, binds []simd.Affine) {
	if !frameAccelerated {
		skinGo(dst, worlds, binds)
		return
	}
	for i := 0; i < len(dst); i += chunk {
		skinChunk(dst[i:min(i+chunk, len(dst))], worlds[i:], binds[i:])
	}
}

//go:noinline
func skinChunk(dst []simd.Affine, worlds []WorldRef, binds []simd.Affine) {
	_, _ = worlds[len(dst)-1], binds[len(dst)-1]
	skinAsm(&dst[0], &worlds[0], &binds[0], len(dst))
}

func skinGo(dst []simd.Affine, worlds []WorldRef, binds []simd.Affine) {
	for i := range dst {
		w, b := worlds[i].numbers, &binds[i]
		for r := range 3 {
			x, y, z, row := w[4*r*Lanes], w[(4*r+1)*Lanes], w[(4*r+2)*Lanes], &dst[i][r]
			row[0] = float32(x*b[0][0]) + float32(y*b[1][0]) + float32(z*b[2][0])
			row[1] = float32(x*b[0][1]) + float32(y*b[1][1]) + float32(z*b[2][1])
			row[2] = float32(x*b[0][2]) + float32(y*b[1][2]) + float32(z*b[2][2])
			row[3] = float32(x*b[0][3]) + float32(y*b[1][3]) + float32(z*b[2][3]) + w[(4*r+3)*Lanes]
		}
	}
}

// A Hull is a box that moves with a joint, as its eight corners in that joint's space.
type Hull struct {
	corners [3][Lanes]float32
	joint   uint32
}

// NewHull returns the hull of a box in a mesh's space.
func NewHull(box simd.Box, joint int, inverseBind *simd.Affine) Hull {
	h, ends := Hull{joint: uint32(joint)}, [2]simd.Vec3{box.Min, box.Max}
	for i := range Lanes {
		p := inverseBind.Point(simd.Vec3{X: ends[i&1].X, Y: ends[i>>1&1].Y, Z: ends[i>>2].Z})
		h.corners[0][i], h.corners[1][i], h.corners[2][i] = p.X, p.Y, p.Z
	}
	return h
}

// Enclose grows a box to hold the hulls, which are in order of joint, each moved
// by its joint's world. It passes over a coordinate that is not a number.
func Enclose(box *simd.Box, hulls []Hull, worlds []WorldRef) {
	if !frameAccelerated {
		encloseGo(box, hulls, worlds)
		return
	}
	for i := 0; i < len(hulls); i += chunk {
		encloseChunk(box, hulls[i:min(i+chunk, len(hulls))], worlds)
	}
}

//go:noinline
func encloseChunk(box *simd.Box, hulls []Hull, worlds []WorldRef) {
	_ = worlds[hulls[len(hulls)-1].joint]
	encloseAsm(box, &hulls[0], &worlds[0], len(hulls))
}

// encloseGo takes a hull as one corner and the three edges that leave it.
func encloseGo(box *simd.Box, hulls []Hull, worlds []WorldRef) {
	for i := range hulls {
		w, c := worlds[hulls[i].joint].numbers, &hulls[i].corners
		for r := range 3 {
			x, y, z := w[4*r*Lanes], w[(4*r+1)*Lanes], w[(4*r+2)*Lanes]
			at := func(corner int) float32 { return x*c[0][corner] + y*c[1][corner] + z*c[2][corner] }
			first := at(0)
			a, b, d := at(1)-first, at(2)-first, at(4)-first
			center, extent := w[(4*r+3)*Lanes]+first+(a+b+d)/2, (abs(a)+abs(b)+abs(d))/2
			include(box, r, center-extent, center+extent)
		}
	}
}

// include grows a box along one axis, but not by a NaN.
func include(box *simd.Box, axis int, low, high float32) {
	ends := (*[2][3]float32)(unsafe.Pointer(box))
	if low < ends[0][axis] {
		ends[0][axis] = low
	}
	if high > ends[1][axis] {
		ends[1][axis] = high
	}
}
