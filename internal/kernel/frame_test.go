package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// noise returns n values whose numbers lie between -2 and 2.
func noise[T any](seed uint64, n int) []T {
	values, random := make([]T, n), rand.New(rand.NewPCG(seed, 1))
	for i, numbers := 0, raw.Slice[float32](raw.Bytes(values)); i < len(numbers); i++ {
		numbers[i] = 4*random.Float32() - 2
	}
	return values
}

func TestLerpOfAnyLength(t *testing.T) {
	for _, n := range []int{0, 1, Lanes, Lanes + 3, 2*chunk*Lanes + 9} {
		a, b := noise[float32](1, n), noise[float32](2, n)
		for _, lerp := range []func(dst, a, b []float32, t float32){Lerp, lerpGo} {
			got := make([]float32, n+1)
			lerp(got[:n], a, b, 0.3)
			for i := range n {
				require.InDelta(t, 0.7*a[i]+0.3*b[i], got[i], 1e-6)
			}
			require.Zero(t, got[n])
		}
	}
}

func TestLerpRoundsAlikeInEveryPlace(t *testing.T) {
	const n = 2*Lanes + 3
	for i := range 1000 {
		a, b, got := slices.Repeat([]float32{1 / float32(i+3)}, n), slices.Repeat([]float32{float32(i) / 7}, n), make([]float32, n)
		Lerp(got, a, b, 0.3)
		require.Equal(t, slices.Repeat(got[:1], n), got)
	}
}

func TestSlerpAgreesWithTrigonometry(t *testing.T) {
	const n = chunk*Lanes + 3
	from, to := noise[simd.Quat](1, n), noise[simd.Quat](2, n)
	var reversed, inPlace Turns
	for i := range n {
		from[i] = from[i].Normalize()
		to[i] = from[i].Mul(simd.AxisAngle(simd.Vec3{X: to[i].X, Y: to[i].Y, Z: to[i].Z}, 360*(float64(i)+0.25)/n))
		reversed.Add(4*i, 5*(n-1-i))
		inPlace.Add(4*i, 4*i)
	}
	a, b := raw.Slice[float32](raw.Bytes(from)), raw.Slice[float32](raw.Bytes(to))
	twin := func(dst, a, b []float32, turns *Turns, t float32) {
		var weights [2]series
		weights[0].set(2 - 2*t)
		weights[1].set(2 * t)
		slerpGo(dst, a, b, turns, &weights)
	}
	for _, slerp := range []func(dst, a, b []float32, turns *Turns, t float32){Slerp, twin} {
		for _, fraction := range []float64{0, 0.01, 0.2, 0.3, 0.5, 0.75, 1} {
			got, same, worst := make([]float32, 5*n), slices.Clone(a), 0.0
			slerp(got, a, b, &reversed, float32(fraction))
			slerp(same, same, b, &inPlace, float32(fraction))
			for i := range n {
				cos := float64(from[i].Dot(to[i]))
				arc, result := math.Acos(min(math.Abs(cos), 1-1e-12)), got[5*(n-1-i):][:5]
				u, v := math.Sin((1-fraction)*arc)/math.Sin(arc), math.Copysign(math.Sin(fraction*arc)/math.Sin(arc), cos)
				for k := range 4 {
					worst = max(worst, math.Abs(u*float64(a[4*i+k])+v*float64(b[4*i+k])-float64(result[k])))
				}
				require.True(t, result[4] == 0 && slices.Equal(same[4*i:][:4], result[:4]))
			}
			require.Less(t, worst, 2e-6, fraction)
			require.True(t, fraction != 0 || slices.Equal(a, same), "a key is met exactly")
		}
	}
	require.Panics(t, func() { Slerp(make([]float32, 5*n)[:4], a, b, &reversed, 0) })
}

// scattered returns n references into the blocks, in no order, and what they refer to.
func scattered(blocks []Worlds, n int) (refs []WorldRef, worlds []simd.Affine) {
	worlds = make([]simd.Affine, n)
	for i, at := range rand.New(rand.NewPCG(1, 1)).Perm(len(blocks) * Lanes)[:n] {
		refs = append(refs, blocks[at/Lanes].Ref(uint32(at)))
		blocks[at/Lanes].Get(uint32(at), &worlds[i])
	}
	return refs, worlds
}

func TestSkinIsMul(t *testing.T) {
	const n = chunk + 3
	refs, worlds := scattered(noise[Worlds](1, 20), n)
	binds := noise[simd.Affine](2, n)
	for _, skin := range []func([]simd.Affine, []WorldRef, []simd.Affine){Skin, skinGo} {
		got := make([]simd.Affine, n+1)
		skin(got[:n], refs, binds)
		require.Zero(t, got[n])
		for i := range n {
			var world simd.Affine
			refs[i].Get(&world)
			require.Equal(t, worlds[i], world)
			require.Equal(t, world.Mul(binds[i]), got[i])
		}
	}
}

func requireSameBox(t *testing.T, want, got simd.Box) {
	t.Helper()
	require.Less(t, got.Min.Sub(want.Min).Length()+got.Max.Sub(want.Max).Length(), float32(1e-4), "%v for %v", got, want)
}

func TestEncloseHoldsEachMovedBox(t *testing.T) {
	const n, spoilt = chunk + 3, 5
	blocks := noise[Worlds](1, 20)
	refs, worlds := scattered(blocks, n)
	for i := range refs[spoilt].numbers {
		if i%Lanes == 0 {
			refs[spoilt].numbers[i] = float32(math.NaN())
		}
	}
	binds, corners := noise[simd.Affine](2, n), noise[[2]simd.Vec3](3, n)
	for _, enclose := range []func(*simd.Box, []Hull, []WorldRef){Enclose, encloseGo} {
		var hulls []Hull
		all := simd.EmptyBox()
		for i := range n {
			box, got := simd.EmptyBox().Include(corners[i][0]).Include(corners[i][1]), simd.EmptyBox()
			hulls = append(hulls, NewHull(box, i, &binds[i]))
			if enclose(&got, hulls[i:], refs); i == spoilt {
				require.True(t, got.Empty())
				continue
			}
			want := box.Transform(worlds[i].Mul(binds[i]))
			requireSameBox(t, want, got)
			all = all.Union(want)
		}
		got := simd.Box{Max: simd.Vec3{Y: 99}}
		want := all.Union(got)
		enclose(&got, hulls, refs)
		requireSameBox(t, want, got)
	}
}

func TestClusterHoldsTheChosenBoxes(t *testing.T) {
	const spoilt = 9
	boxes, random, nan := noise[Boxes](1, 8), rand.New(rand.NewPCG(1, 1)), float32(math.NaN())
	boxes[spoilt/Lanes].Set(spoilt, simd.Vec3{X: nan, Y: nan, Z: nan}, simd.Vec3{})
	for round := range 200 {
		set, want := random.Uint64()&random.Uint64()>>(round%65), simd.EmptyBox()
		for i := range uint32(64) {
			if c, e := boxes[i/Lanes].Get(i); set>>i&1 != 0 && i != spoilt {
				want = want.Union(simd.Box{Min: c.Sub(e), Max: c.Add(e)})
			}
		}
		for _, cluster := range []func(*simd.Box, []Boxes, uint64){Cluster, clusterGo} {
			got := simd.EmptyBox()
			cluster(&got, boxes, set)
			require.Equal(t, want, got)
		}
	}
}
