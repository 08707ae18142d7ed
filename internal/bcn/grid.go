package bcn

// A grid is the 8-bit values that an endpoint's channel can take.
type grid struct {
	nearest [512]uint8    // by twice the wanted value, rounded down
	around  [256][2]uint8 // by the wanted value: the one at or below it, and the next
}

// grids holds, by width, the values that have an even code, those with an odd one, and all.
var grids = func() (all [9][3]grid) {
	for bits := 5; bits <= 8; bits++ {
		all[bits][0].fill(bits, 0, 2)
		all[bits][1].fill(bits, 1, 2)
		all[bits][anyParity].fill(bits, 0, 1)
	}
	return all
}()

const anyParity = 2

var grids565 = [3]*grid{&grids[5][anyParity], &grids[6][anyParity], &grids[5][anyParity]}

func (g *grid) fill(bits, code, step int) {
	for v := range 256 {
		if code+2*step < 1<<bits && int(widen(code+step, bits)) <= v {
			code += step
		}
		below, above := widen(code, bits), widen(code+step, bits)
		g.around[v] = [2]uint8{below, above}
		for _, twice := range [2]int{2 * v, 2*v + 1} {
			g.nearest[twice] = below
			if twice >= int(below)+int(above) {
				g.nearest[twice] = above
			}
		}
	}
}

func (g *grid) nearestTo(twice int) int { return int(g.nearest[min(max(twice, 0), 511)]) }

func (g *grid) round(v float32) uint8 { return uint8(g.nearestTo(int(v + v))) }

func clampByte(v int) uint8 { return uint8(min(max(v, 0), 255)) }
