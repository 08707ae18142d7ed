package anim_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// alongX is a channel for node "a" whose values have only an X.
func alongX(interpolation asset.Interpolation, times []float32, xs ...float32) asset.ChannelData {
	c := asset.ChannelData{Node: key("a"), Interpolation: interpolation, Times: times}
	for _, x := range xs {
		c.Values = append(c.Values, x, 0, 0)
	}
	return c
}

func TestInterpolation(t *testing.T) {
	for name, c := range map[string]struct {
		channel asset.ChannelData
		at      map[float32]float32
	}{
		"step":      {alongX(asset.Step, []float32{1, 2, 3}, 5, 6, 7), map[float32]float32{0: 5, 1.99: 5, 2: 6, 2.99: 6, 3: 7, 4: 7}},
		"linear":    {alongX(asset.Linear, []float32{1, 2, 4}, 5, 6, 0), map[float32]float32{0: 5, 1.5: 5.5, 2: 6, 3: 3, 4: 0, 4.5: 0}},
		"one key":   {alongX(asset.Linear, []float32{1}, 5), map[float32]float32{0: 5, 1: 5, 2: 5}},
		"same time": {alongX(asset.Linear, []float32{0, 0, 1, 1, 2, 2}, 9, 0, 1, 5, 6, 3), map[float32]float32{0: 0, 0.75: 0.75, 1: 5, 1.5: 5.5, 2: 3}},
		// x = t³ from 1 to 3, whose slopes there are 3 and 27.
		"cubic":        {alongX(asset.Cubic, []float32{1, 3}, 99, 1, 3, 27, 27, 99), map[float32]float32{0: 1, 1.5: 3.375, 2: 8, 3: 27, 4: 27}},
		"cubic, level": {alongX(asset.Cubic, []float32{0, 1}, 1, 1, 1, 1, 1, 1), map[float32]float32{0: 1, 0.25: 1.09375, 0.5: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			draft := clip("Clip", c.channel, slide("missing", 1, 2))
			asset.AnimationType.Record(draft).Duration = 5 // past the last key
			s := newStage(t, puppet(draft)...)
			track := must(s.player.Play("Clip"))
			for range 5 { // maps change their order, which tries the cursor from all sides
				for time, x := range c.at {
					track.Seek(time)
					s.Update()
					assert.InDelta(t, x, s.x("a"), 1e-5, "at %g s", time)
				}
			}
		})
	}
}

func TestCubicRotationIsNormalised(t *testing.T) {
	s := newStage(t, puppet(clip("Clip", asset.ChannelData{
		Node: key("a"), Target: asset.RotationTarget, Interpolation: asset.Cubic, Times: []float32{0, 1},
		Values: []float32{0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0},
	}))...)
	must(s.player.Play("Clip"))
	s.frame(0.5)
	assert.InDelta(t, math.Sqrt2/2, s.local("a").Rotation.Z, 1e-6)
	assert.InDelta(t, math.Sqrt2/2, s.local("a").Rotation.W, 1e-6)
}

func TestRotationsFollowTheShorterArc(t *testing.T) {
	const keys = 2000
	random := rand.New(rand.NewPCG(1, 2))
	c := asset.ChannelData{Node: key("a"), Target: asset.RotationTarget}
	q := simd.Quat{W: 1}
	for i := range keys {
		c.Times, c.Values = append(c.Times, float32(i)), append(c.Values, q.X, q.Y, q.Z, q.W)
		axis := simd.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}
		q = q.Mul(simd.AxisAngle(axis, 0.1+359.8*random.Float64())).Normalize()
	}
	s := newStage(t, puppet(clip("Clip", c))...)
	track, worst := must(s.player.Play("Clip")), 0.0
	for range 10 * keys {
		time := random.Float32() * (keys - 2)
		track.Seek(time)
		s.Update()
		whole, fraction := math.Modf(float64(time))
		a, b, dot := c.Values[4*int(whole):], c.Values[4*int(whole)+4:], 0.0
		for i := range 4 {
			dot += float64(a[i]) * float64(b[i])
		}
		angle, got := math.Acos(min(math.Abs(dot), 1-1e-12)), s.local("a").Rotation
		u, v := math.Sin((1-fraction)*angle)/math.Sin(angle), math.Copysign(math.Sin(fraction*angle)/math.Sin(angle), dot)
		want := [4]float64{}
		for i := range want {
			want[i] = u*float64(a[i]) + v*float64(b[i])
		}
		numbers := [4]float64{float64(got.X), float64(got.Y), float64(got.Z), float64(got.W)}
		sign := math.Copysign(1, want[0]*numbers[0]+want[1]*numbers[1]+want[2]*numbers[2]+want[3]*numbers[3]) // -q is the same rotation
		for i := range want {
			worst = max(worst, math.Abs(sign*numbers[i]-want[i]))
		}
	}
	t.Logf("off by at most %.2g", worst)
	assert.Less(t, worst, 1e-5)
}

func TestOddRotationsStayInTheirNode(t *testing.T) {
	huge := float32(math.MaxFloat32)
	for _, x := range []float32{0, 1e-30, huge} {
		s := newStage(t, puppet(clip("Clip", ramp("b", asset.RotationTarget, x, x, 0, 0, 0, -x, x, 0), slide("a", 0, 2)))...)
		must(s.player.Blend("Clip", 0.5))
		s.frame(0.5)
		assert.Equal(t, simd.At(50.5, 0, 0).Affine(), s.Scene().World(s.node("a")))
	}
}

func TestMorphsThenSkin(t *testing.T) {
	s := newStage(t, smallKnight(t)...)
	body := s.mesh("body")
	must(s.player.Blend("Idle", 0.5))
	s.frame(0.5)
	assert.Equal(t, []float32{0.375, 0.125}, s.Scene().Weights(body), "halfway from the mesh's own weights")

	must(s.player.Play("Cheer")) // the hand is at 90°
	assert.Equal(t, []float32{0.25, 0}, s.Scene().Weights(body))
	s.Scene().SetWeights(body, []float32{0.5, 1})
	s.Scene().SetLocal(s.node("body"), simd.At(7, 0, 0))
	s.Update()
	got := must(s.Animator().PosedVertices(nil, body))
	require.Len(t, got, 3)
	for i, want := range []simd.Vec3{{Y: 1, Z: 2}, {X: 0.5, Y: 2.5, Z: 2}, {X: 7, Z: 3}} {
		assert.Less(t, got[i].Sub(want).Length(), float32(1e-5), "%v for %v", got[i], want)
	}
	_, err := s.Animator().PosedVertices(nil, s.root)
	assert.ErrorContains(t, err, "needs a mesh instance")
}
