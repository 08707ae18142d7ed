package kernel

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/simd"
)

type updater func(worlds []Worlds, at int, locals []Locals, plans []Plan)

func eachUpdater(t *testing.T, test func(*testing.T, updater)) {
	t.Run("selected", func(t *testing.T) { test(t, Update) })
	t.Run("twin", func(t *testing.T) { test(t, updateGo) })
	t.Run("streamed", func(t *testing.T) {
		var arena vmem.Arena
		defer arena.Close()
		test(t, func(worlds []Worlds, at int, locals []Locals, plans []Plan) {
			size := len(plans) * raw.Size[Worlds]()
			memory := arena.Alloc(size + 64)
			defer arena.Free(memory)
			Stream(raw.Slice[Worlds](memory[:size]), worlds, at, locals, plans)
			require.True(t, bytes.Equal(memory, append(slices.Clone(raw.Bytes(worlds[at:at+len(plans)])), make([]byte, 64)...)), "the copies")
		})
	})
}

// A tree is whole blocks of nodes. The first block holds roots, whose worlds are given.
type tree struct {
	parents []uint16
	locals  []simd.Transform
}

// newTree makes a tree of at least the given number of nodes below its roots.
func newTree(seed uint64, nodes int) tree {
	random := rand.New(rand.NewPCG(seed, uint64(nodes)))
	number := func() float32 { return 2*random.Float32() - 1 }
	size := func() float32 { return float32(math.Copysign(1, float64(number()))) + number()/32 }
	var tr tree
	parent, pace := 0, 0
	for i := range Lanes + raw.Align(nodes, Lanes) {
		if i%Lanes == 0 {
			pace = random.IntN(6)
		}
		if i > Lanes { // siblings, chains, branches, or leaps
			parent = min(parent+[...]int{0, 1, 1, random.IntN(2), random.IntN(3), random.IntN(8)}[pace], i-1)
		}
		tr.parents = append(tr.parents, uint16(parent))
		tr.locals = append(tr.locals, simd.Transform{
			Position: simd.Vec3{X: number(), Y: number(), Z: number()},
			Rotation: simd.Quat{X: number(), Y: number(), Z: number(), W: number()}.Normalize(),
			Scale:    simd.Vec3{X: size(), Y: size(), Z: size()},
		})
	}
	return tr
}

// lay returns the kernel's input. The worlds that it is to write start as NaN.
func (tr tree) lay() (worlds []Worlds, locals []Locals, plans []Plan) {
	blocks := len(tr.locals) / Lanes
	worlds, locals, plans = make([]Worlds, blocks), make([]Locals, blocks), make([]Plan, blocks)
	numbers := raw.Slice[float32](raw.Bytes(worlds))
	for i := range numbers {
		numbers[i] = nan
	}
	for i := range tr.locals {
		locals[i/Lanes].Set(uint32(i), &tr.locals[i])
	}
	for i := range Lanes {
		root := tr.locals[i].Affine()
		worlds[0].Set(uint32(i), &root)
	}
	for b := 1; b < blocks; b++ {
		plans[b].Set(b, (*[Lanes]uint16)(tr.parents[b*Lanes:]))
	}
	return worlds, locals[1:], plans[1:]
}

var nan = float32(math.NaN())

func worldOf(worlds []Worlds, node int) (m simd.Affine) {
	worlds[node/Lanes].Get(uint32(node), &m)
	return m
}

// reference returns parent × local in float64. It turns each axis by the
// quaternion's cross products, and so shares no formula with the kernels.
func reference(parent simd.Affine, local simd.Transform) (m [3][4]float64) {
	cross := func(a, b [3]float64) [3]float64 {
		return [3]float64{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
	}
	wide := func(x, y, z float32) [3]float64 { return [3]float64{float64(x), float64(y), float64(z)} }
	p, q, s := local.Position, local.Rotation, local.Scale
	columns := [4][3]float64{wide(s.X, 0, 0), wide(0, s.Y, 0), wide(0, 0, s.Z), wide(p.X, p.Y, p.Z)}
	for c, v := range columns[:3] {
		once := cross(wide(q.X, q.Y, q.Z), v)
		twice := cross(wide(q.X, q.Y, q.Z), once)
		for k := range v {
			columns[c][k] += 2 * (float64(q.W)*once[k] + twice[k])
		}
	}
	for r := range m {
		m[r][3] = float64(parent[r][3])
		for c, v := range columns {
			for k := range v {
				m[r][c] += float64(parent[r][k]) * v[k]
			}
		}
	}
	return m
}

// check holds each node to the product of its parent's final world and its local.
func (tr tree) check(t *testing.T, worlds []Worlds) {
	t.Helper()
	for i := range Lanes {
		require.Equal(t, tr.locals[i].Affine(), worldOf(worlds, i), "root %d", i)
	}
	for i := Lanes; i < len(tr.locals); i++ {
		got, want := worldOf(worlds, i), reference(worldOf(worlds, int(tr.parents[i])), tr.locals[i])
		for r, row := range want {
			tolerance := 1e-6 * (math.Abs(row[0]) + math.Abs(row[1]) + math.Abs(row[2]) + math.Abs(row[3]))
			for c := range row {
				if !(math.Abs(float64(got[r][c])-row[c]) <= tolerance) {
					t.Fatalf("node %d of %d is %v, not %v", i, len(tr.locals), got, want)
				}
			}
		}
	}
}

// blockCounts is every small number of blocks, and those around the ends of chunks.
var blockCounts = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, chunk - 1, chunk, chunk + 1, 2 * chunk, 2*chunk + 1}

func TestUpdateMatchesFloat64(t *testing.T) {
	eachUpdater(t, func(t *testing.T, update updater) {
		seen := map[uint32]bool{}
		for _, blocks := range blockCounts {
			for seed := range uint64(24) {
				tr, atEnd := newTree(seed, blocks*Lanes), seed%2 == 0
				worlds, locals, plans := tr.lay()
				worlds = guarded(t, worlds, atEnd)
				update(worlds, 1, guarded(t, locals, atEnd), guarded(t, plans, atEnd))
				tr.check(t, worlds)
				for _, p := range plans {
					seen[p.fetch] = true
				}
			}
		}
		for fetch := range uint32(fetchEach + 1) {
			require.True(t, seen[fetch] || fetch == fetchHalves, "no block had fetch %d", fetch) // TestEveryPlan has that one
		}
	})
}

// A lane's parent comes before it, so only plans that fetch from several blocks can
// need several passes. This tries every choice of parents from the block itself and two others.
func TestEveryPlan(t *testing.T) {
	const at = 3
	eachUpdater(t, func(t *testing.T, update updater) {
		tr, seen := newTree(4, at*Lanes), map[[2]uint32]bool{}
		settled, locals, plans := tr.lay()
		update(settled, 1, locals[:at-1], plans[:at-1])
		parents := (*[Lanes]uint16)(tr.parents[at*Lanes:])
		var choose func(lane int, choices []uint16)
		choose = func(lane int, choices []uint16) {
			if lane == Lanes {
				worlds := slices.Clone(settled)
				plans[0].Set(at, parents)
				update(worlds, at, locals[at-1:], plans[:1])
				tr.check(t, worlds)
				seen[[2]uint32{plans[0].fetch, plans[0].passes}] = true
				return
			}
			for i, parent := range choices {
				if parents[lane] = parent; int(parent) < at*Lanes+lane {
					choose(lane+1, choices[i:])
				}
			}
		}
		choose(0, []uint16{15, 18, 24, 25, 26, 27, 28, 29, 30})
		choose(0, []uint16{7, 18, 24, 25, 26, 27, 28, 29, 30})
		choose(0, []uint16{9, 23, 24, 25, 26, 27, 28, 29, 30})
		choose(0, []uint16{20, 21, 22, 23, 24, 25, 26, 27})
		for passes := uint32(1); passes <= Lanes; passes++ {
			require.True(t, seen[[2]uint32{fetchWindow, passes}], "a window, %d passes", passes)
			require.True(t, seen[[2]uint32{fetchTwo, passes}], "two blocks, %d passes", passes)
			require.Equal(t, passes == 2, seen[[2]uint32{fetchHalves, passes}], "halves, %d passes", passes)
			require.Equal(t, passes > 1 && passes < Lanes, seen[[2]uint32{fetchEach, passes}], "anywhere, %d passes", passes)
		}
	})
}

func TestBitsDoNotDependOnThePlan(t *testing.T) {
	eachUpdater(t, func(t *testing.T, update updater) {
		tr := newTree(1, 3*chunk*Lanes)
		want, locals, plans := tr.lay()
		update(want, 1, locals, plans)

		for passes := range uint32(Lanes + 1) {
			got, _, plans := tr.lay()
			for b := range plans {
				p := &plans[b]
				if p.passes = max(p.passes, passes); passes%2 == 0 {
					p.parents, p.fetch = [Lanes]uint16(tr.parents[(b+1)*Lanes:]), fetchEach
				} else if p.fetch < fetchTwo {
					p.fetch = max(p.fetch+1, fetchOne)
				}
			}
			update(got, 1, locals, plans)
			require.True(t, slices.Equal(raw.Bytes(want), raw.Bytes(got)), "%d passes", passes)
		}

		for i := Lanes; i < len(tr.locals); i++ { // the same node alone, in every lane
			worlds, locals, plans := make([]Worlds, 2), make([]Locals, 1), make([]Plan, 1)
			parent := worldOf(want, int(tr.parents[i]))
			worlds[0].Set(0, &parent)
			for lane := range uint32(Lanes) {
				locals[0].Set(lane, &tr.locals[i])
			}
			plans[0].Set(1, &[Lanes]uint16{})
			update(worlds, 1, locals, plans)
			for lane := range Lanes {
				if worldOf(worlds, Lanes+lane) != worldOf(want, i) {
					t.Fatalf("node %d differs in lane %d", i, lane)
				}
			}
		}
	})
}

func TestUpdateWritesOnlyItsBlocks(t *testing.T) {
	eachUpdater(t, func(t *testing.T, update updater) {
		tr := newTree(2, 20*Lanes)
		whole, locals, plans := tr.lay()
		update(whole, 1, locals, plans)
		got, _, _ := tr.lay()
		want := slices.Clone(got)
		for b := range plans {
			update(got, 1+b, locals[b:], plans[b:b+1])
			want[1+b] = whole[1+b]
			require.Equal(t, raw.Bytes(want), raw.Bytes(got))
		}
	})
}

func TestUpdateReachesTheLastWorld(t *testing.T) {
	eachUpdater(t, func(t *testing.T, update updater) {
		tr := newTree(3, inSecond-Lanes)
		worlds, locals, plans := tr.lay()
		worlds = guarded(t, worlds, true)
		update(worlds, 1, locals, plans)
		tr.check(t, worlds)
	})
}

func TestNaNStaysInItsSubtree(t *testing.T) {
	eachUpdater(t, func(t *testing.T, update updater) {
		for bad := Lanes; bad < 30*Lanes; bad++ {
			tr := newTree(uint64(bad), 32*Lanes)
			clean, locals, plans := tr.lay()
			update(clean, 1, locals, plans)
			tr.locals[bad].Rotation.X, tr.locals[bad].Position.Y = nan, nan
			worlds, locals, plans := tr.lay()
			update(worlds, 1, locals, plans)
			below := map[int]bool{bad: true}
			for i := Lanes; i < len(tr.locals); i++ {
				below[i] = below[i] || below[int(tr.parents[i])]
				if m := worldOf(worlds, i); below[i] != math.IsNaN(float64(m[0][3])) || (!below[i] && m != worldOf(clean, i)) {
					t.Fatalf("with a NaN in node %d, node %d is %v", bad, i, m)
				}
			}
		}
	})
}
