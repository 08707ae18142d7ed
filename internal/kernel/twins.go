package kernel

import (
	"math"

	"github.com/quarry/quarry/simd"
)

func updateGo(worlds []Worlds, at int, locals []Locals, plans []Plan) {
	for b := range plans {
		for lane, parent := range plans[b].parents {
			var world simd.Affine
			worlds[parent&^inSecond/Lanes].Get(uint32(parent), &world)
			world = world.Mul(locals[b].Get(uint32(lane)).Affine())
			worlds[at+b].Set(uint32(lane), &world)
		}
	}
}

func streamGo(copies, worlds []Worlds, at int, locals []Locals, plans []Plan) {
	Update(worlds, at, locals, plans)
	copy(copies, worlds[at:at+len(plans)])
}

func gatherGo(dst []Locals, to []uint16, src []simd.Transform, from []uint32) {
	for i, position := range from[:len(to)*Lanes] {
		dst[to[i/Lanes]].Set(uint32(i), &src[position])
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func boundGo(dst, boxes []Boxes, worlds []Worlds) {
	for b := range dst {
		box := &boxes[b]
		for r := range 3 {
			row := &worlds[b][r]
			for i := range Lanes {
				dst[b][r][i] = row[3][i] + row[0][i]*box[0][i] + row[1][i]*box[1][i] + row[2][i]*box[2][i]
				dst[b][3+r][i] = abs(row[0][i])*box[3][i] + abs(row[1][i])*box[4][i] + abs(row[2][i])*box[5][i]
			}
		}
	}
}

func cullGo(visible []uint8, boxes []Boxes, f *simd.Frustum) {
	for b := range boxes {
		visible[b] = 1<<Lanes - 1
		for lane := range uint32(Lanes) {
			c, e := boxes[b].Get(lane)
			for _, p := range f {
				// The distance of the corner that lies furthest along the plane's normal.
				d := p[3] + p[0]*c.X + p[1]*c.Y + p[2]*c.Z + abs(p[0])*e.X + abs(p[1])*e.Y + abs(p[2])*e.Z
				if !(d >= 0) {
					visible[b] &^= 1 << lane
					break
				}
			}
		}
	}
}
