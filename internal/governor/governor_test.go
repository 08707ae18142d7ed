package governor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// texture returns an item with the given number of mips, of one byte for each pixel.
func texture(mips int, visibility float32) *Item {
	it := &Item{Bytes: make([]int64, mips), Visibility: visibility}
	for level := range it.Bytes {
		it.Bytes[level] = (1<<(2*(mips-level)) - 1) / 3
	}
	return it
}

func levelsOf(items []*Item) (levels []int) {
	for _, it := range items {
		levels = append(levels, it.Level)
	}
	return levels
}

func TestMemoryGoesToWhatIsSeen(t *testing.T) {
	var m Memory
	items := []*Item{texture(5, 0), texture(5, 500), texture(5, 50)} // of 341, 85, 21, 5 or 1 bytes
	for _, step := range []struct {
		budget int64
		want   []int
	}{{0, []int{0, 0, 0}}, {1023, []int{0, 0, 0}}, {1022, []int{1, 0, 0}}, {450, []int{2, 0, 1}}, {1, []int{4, 4, 4}}} {
		m.Plan(items, step.budget)
		require.Equal(t, step.want, levelsOf(items), step.budget)
		require.EqualValues(t, 1023, m.Wanted)
	}
	require.Equal(t, []int64{3, 3}, []int64{m.Planned, int64(m.Lowered)})
}

func TestMemoryReturnsOnlyWithRoomToSpare(t *testing.T) {
	var m Memory
	big, visitor := texture(5, 10), &Item{Bytes: []int64{20}}
	m.Plan([]*Item{big, visitor}, 350)
	require.Equal(t, 1, big.Level)
	m.Plan([]*Item{big}, 350)
	require.Equal(t, 1, big.Level, "it would go again when the visitor is back")
	m.Plan([]*Item{big}, 380)
	require.Equal(t, 0, big.Level)

	m.Plan([]*Item{big, visitor}, 350)
	big.Settled = false
	m.Plan([]*Item{big}, 341)
	require.Equal(t, 0, big.Level)
}

func TestRivalsDoNotTakeTurns(t *testing.T) {
	var m Memory
	a, b := texture(5, 110), texture(5, 100)
	items := []*Item{a, b}
	m.Plan(items, 500)
	b.Visibility = 200
	m.Plan(items, 500)
	require.Equal(t, []int{0, 1}, levelsOf(items))
	b.Visibility = 600
	m.Plan(items, 500)
	require.Equal(t, []int{1, 0}, levelsOf(items))
}

func TestAnyPlanFitsAndThenHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m Memory
		items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *Item {
			it := texture(rapid.IntRange(1, 8).Draw(t, "mips"), 0)
			it.Finest = rapid.IntRange(0, len(it.Bytes)-1).Draw(t, "finest")
			return it
		}), 1, 12).Draw(t, "items")
		for range 4 {
			budget := rapid.Int64Range(1, 40_000).Draw(t, "budget")
			for _, it := range items {
				it.Visibility = rapid.Float32Range(0, 4000).Draw(t, "visibility")
			}
			m.Plan(items, budget)
			var sum, least int64
			for _, it := range items {
				require.GreaterOrEqual(t, it.Level, it.Finest)
				sum, least = sum+it.Bytes[it.Level], least+it.Bytes[len(it.Bytes)-1]
			}
			require.Equal(t, sum, m.Planned)
			require.LessOrEqual(t, sum, max(budget, least))
			if m.Wanted <= spare(budget) {
				require.Zero(t, m.Lowered)
			}
			chosen := levelsOf(items)
			m.Plan(items, budget)
			require.Equal(t, chosen, levelsOf(items))
		}
	})
}

func TestRung(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		err  float32
		want int
	}{{-1, 0}, {1, 0}, {1.01, 1}, {1.25, 1}, {1.26, 2}, {2, 4}, {2.01, 5}, {4, 8}, {1e30, rungs - 1}, {nan, rungs - 1}, {-nan, rungs - 1}} {
		require.Equal(t, c.want, Rung(c.err), c.err)
	}
}

// draw settles a frame of so many triangles, of which rungs 3, 6 and 9 each save 200.
func draw(g *Triangles, triangles, budget int64, share float64) int {
	g.Add(0, triangles)
	for rung := 3; rung <= 9; rung += 3 {
		g.Add(rung, -200)
	}
	g.Settle(budget, share)
	return g.Rung
}

func TestTrianglesGoAtOnceAndReturnSlowly(t *testing.T) {
	var g Triangles
	require.Equal(t, 0, draw(&g, 1000, 0, 1))
	require.Equal(t, 0, draw(&g, 1000, 1000, 1))
	require.Equal(t, 3, draw(&g, 1001, 1000, 1))
	require.Equal(t, []int64{1001, 801}, []int64{g.Wanted, g.Planned})
	for frame := range 10 * patience {
		require.Equal(t, 3, draw(&g, 950+int64(frame%2)*100, 1000, 1), "a demand that hovers")
	}
	for frame := range 10 * patience {
		require.Equal(t, 3, draw(&g, 700+int64(frame%patience/(patience-1))*350, 1000, 1), "a demand that keeps coming back")
	}
	for range patience - 1 {
		require.Equal(t, 3, draw(&g, 900, 1000, 1))
	}
	require.Equal(t, 0, draw(&g, 900, 1000, 1))

	require.Equal(t, 6, draw(&g, 1000, 0, 0.7))
	require.Equal(t, 9, draw(&g, 1000, 1, 1), "and no further, since that saves nothing")
	require.EqualValues(t, 400, g.Planned)
	g.Reset()
	require.Equal(t, 0, draw(&g, 1000, 1000, 1))
}

func TestPaceIgnoresAHitch(t *testing.T) {
	var p Pace
	for frame := range 1000 {
		p.Observe(15*time.Millisecond+time.Duration(frame%10/9)*time.Second, 16*time.Millisecond)
	}
	require.Equal(t, 1.0, p.Share())
}

func TestPaceFindsTheShareThatFits(t *testing.T) {
	var p Pace
	for range 300 {
		p.Observe(time.Duration(2e9*p.Share()), time.Second)
	}
	require.InDelta(t, 0.95, p.Load, 0.15)
	for range 1000 {
		p.Observe(time.Minute, time.Second)
	}
	require.InDelta(t, 0.27, p.Share(), 0.01)
	for range 600 {
		p.Observe(time.Millisecond, time.Second)
	}
	require.Equal(t, 1.0, p.Share())
}

func TestPaceBacksOffAtACliff(t *testing.T) {
	var p Pace
	cut := 0
	for range 10_000 {
		took := 500 * time.Millisecond
		if p.Share() == 1 {
			took = 2 * time.Second
		}
		before := p.Share()
		if p.Observe(took, time.Second); p.Share() < before {
			cut++
		}
	}
	require.InDelta(t, 10, cut, 1, "without backing off it would be over 100")
}

func BenchmarkPlan(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var m Memory
			random, items := rand.New(rand.NewPCG(1, 2)), make([]*Item, n)
			for i := range items {
				items[i] = texture(11, 1000*random.Float32())
			}
			for b.Loop() {
				m.Plan(items, int64(n)*items[0].Bytes[0]/2)
			}
		})
	}
}
