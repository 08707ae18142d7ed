package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(1, 2))} }

func (d dice) number() float32 { return 2*d.Float32() - 1 }
func (d dice) vector() Vec3    { return Vec3{d.number(), d.number(), d.number()} }

// rotation is often by right angles, where the cases of quatOf meet.
func (d dice) rotation() Quat {
	if d.IntN(3) == 0 {
		return Euler(90*float64(d.IntN(4)), 90*float64(d.IntN(4)), 90*float64(d.IntN(4)))
	}
	return Quat{d.number(), d.number(), d.number(), d.number()}.Normalize()
}

func (d dice) transform(scales ...float32) Transform {
	pick := func() float32 { return scales[d.IntN(len(scales))] }
	return Transform{d.vector(), d.rotation(), Vec3{pick(), pick(), pick()}}
}

func turn(q Quat, v Vec3) Vec3 { return Transform{Rotation: q, Scale: Vec3{1, 1, 1}}.Affine().Point(v) }

func near(t *testing.T, want, got Vec3, tolerance float32, about ...any) {
	t.Helper()
	if !(got.Sub(want).Length() <= tolerance) {
		t.Fatalf("%v is not within %g of %v %v", got, tolerance, want, about)
	}
}

func TestSincos(t *testing.T) {
	for degrees := -1000.0; degrees < 1000; degrees += 0.37 {
		sin, cos := sincos(degrees)
		require.InDelta(t, math.Sin(degrees*math.Pi/180), sin, 1e-14)
		require.InDelta(t, math.Cos(degrees*math.Pi/180), cos, 1e-14)
	}
	require.Equal(t, Quat{Y: 1}, Euler(0, 180, 0))
	require.Equal(t, Quat{W: 1}, Euler(720, 0, -720))
}

func TestAxisAngleFollowsRodrigues(t *testing.T) {
	d := newDice()
	for range 1000 {
		axis, v, degrees := d.vector(), d.vector(), 720*float64(d.number())
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		k := axis.Normalize()
		want := v.Scale(float32(cos)).Add(k.Cross(v).Scale(float32(sin))).Add(k.Scale(k.Dot(v) * float32(1-cos)))
		near(t, want, turn(AxisAngle(axis, degrees), v), 2e-6)
	}
	require.Equal(t, Quat{W: 1}, AxisAngle(Vec3{}, 30), "no axis, no rotation")
}

func TestEulerTurnsAboutXThenYThenZ(t *testing.T) {
	d := newDice()
	for range 1000 {
		v, angles := d.vector(), d.vector().Scale(400).wide()
		want := v.wide()
		for axis, degrees := range angles {
			sin, cos := math.Sincos(degrees * math.Pi / 180)
			j, k := (axis+1)%3, (axis+2)%3
			want[j], want[k] = cos*want[j]-sin*want[k], sin*want[j]+cos*want[k]
		}
		near(t, want.narrow(), turn(Euler(angles[0], angles[1], angles[2]), v), 2e-6)
	}
}

func TestProductsApplyTheRightSideFirst(t *testing.T) {
	d := newDice()
	for range 1000 {
		s, u, v := d.transform(1, -2, 0.5), d.transform(1, -2, 0.5), d.vector()
		near(t, turn(s.Rotation, turn(u.Rotation, v)), turn(s.Rotation.Mul(u.Rotation), v), 1e-5)
		a, b := s.Affine(), u.Affine()
		near(t, a.Point(b.Point(v)), a.Mul(b).Point(v), 1e-5)
		require.Equal(t, a.Mul(b).Mat4(), a.Mat4().Mul(b.Mat4()))
		require.Equal(t, s.Scale.X*s.Scale.Y*s.Scale.Z < 0, a.Mirrors())
		inverse, ok := a.Inverse()
		require.True(t, ok)
		near(t, v, inverse.Point(a.Point(v)), 1e-5)
	}
	_, ok := Affine{{1}, {0, 1}}.Inverse()
	require.False(t, ok)
}

func TestNormalize(t *testing.T) {
	d := newDice()
	for _, size := range []float32{1e-35, 0.3, 1e38} {
		v := d.vector().Scale(size)
		require.InDelta(t, 1, v.Normalize().Length(), 1e-6)
		q := Quat{v.X, v.Y, v.Z, size}.Normalize()
		require.InDelta(t, 1, q.Dot(q), 1e-6)
		require.Equal(t, q, q.Normalize())
	}
	require.Zero(t, Vec3{}.Normalize())
	require.Equal(t, Quat{W: 1}, Quat{}.Normalize())
}

// recompose decomposes a, checks the form of the result, and multiplies it out again.
func recompose(t *testing.T, a Affine) (m Affine, sheared bool) {
	outer, inner, sheared := a.Decompose()
	require.InDelta(t, 1, outer.Rotation.Dot(outer.Rotation), 1e-5, "%v", a)
	require.InDelta(t, 1, inner.Rotation.Dot(inner.Rotation), 1e-5, "%v", a)
	require.Equal(t, Transform{Rotation: inner.Rotation, Scale: Vec3{1, 1, 1}}, inner)
	m = outer.Affine().Mul(inner.Affine())
	require.Equal(t, a.Column(3), m.Column(3))
	return m, sheared
}

var wildScales = []float32{1, 1, -1, 0, 3, -0.25, 1e-7, -1e7, 1e-15, 1e15}

func TestDecomposeKeepsEachAxis(t *testing.T) {
	d := newDice()
	for range 20_000 {
		want := d.transform(wildScales...)
		a := want.Affine()
		got, sheared := recompose(t, a)
		require.False(t, sheared, "%v", want)
		for c := range 3 {
			near(t, a.Column(c), got.Column(c), 5e-6*a.Column(c).Length(), want)
		}
	}
}

func TestDecomposeKeepsShear(t *testing.T) {
	d, shears := newDice(), 0
	for i := range 20_000 {
		a := d.transform(wildScales...).Affine().Mul(d.transform(wildScales[:8]...).Affine())
		if i%2 == 0 { // small integers give equal, parallel and zero axes
			for n := range 9 {
				a[n/3][n%3] = float32(d.IntN(3) - 1)
			}
		}
		got, sheared := recompose(t, a)
		if sheared {
			shears++
		}
		longest := max(a.Column(0).Length(), a.Column(1).Length(), a.Column(2).Length())
		for c := range 3 {
			near(t, a.Column(c), got.Column(c), 5e-6*longest, a)
		}
	}
	require.Greater(t, shears, 10_000)
}

func TestDecomposeLeavesAPlainMirrorUnturned(t *testing.T) {
	for _, scale := range []Vec3{{-1, 2, 3}, {1, -2, 3}, {1, 2, -3}, {}} {
		want := Transform{Rotation: Quat{W: 1}, Scale: scale}
		got, _, _ := want.Affine().Decompose()
		require.Equal(t, want, got)
	}
}

func TestBoxTransformHugsTheCorners(t *testing.T) {
	d := newDice()
	for range 1000 {
		box, a := EmptyBox().Include(d.vector()).Include(d.vector()), d.transform(1, -2, 0).Affine()
		want, ends := EmptyBox(), [2]Vec3{box.Min, box.Max}
		require.True(t, want.Transform(a).Empty())
		for i := range 8 {
			want = want.Include(a.Point(Vec3{ends[i&1].X, ends[i>>1&1].Y, ends[i>>2].Z}))
		}
		near(t, want.Min, box.Transform(a).Min, 1e-5)
		near(t, want.Max, box.Transform(a).Max, 1e-5)
		require.Equal(t, box, box.Union(EmptyBox()))
	}
}

func TestFrustums(t *testing.T) {
	d := newDice()
	for m, sees := range map[Mat4]func(p Vec3) bool{
		Perspective(90, 2, 1, 5): func(p Vec3) bool { return -p.Z >= 1 && -p.Z <= 5 && abs(p.Y) <= -p.Z && abs(p.X) <= -2*p.Z },
		Perspective(90, 1, 2, 0): func(p Vec3) bool { return -p.Z >= 2 && max(abs(p.X), abs(p.Y)) <= -p.Z },
		Orthographic(3, 2, 1, 5): func(p Vec3) bool { return -p.Z >= 1 && -p.Z <= 5 && abs(p.Y) <= 2 && abs(p.X) <= 3 },
	} {
		for range 2000 {
			p, inside := d.vector().Scale(8), true
			for _, plane := range m.Frustum() {
				inside = inside && p.Dot(Vec3{plane[0], plane[1], plane[2]})+plane[3] >= 0
			}
			require.Equal(t, sees(p), inside, "%v", p)
		}
	}
}
