package polygon

import (
	"github.com/quarry/quarry/internal/meshopt"
	"github.com/quarry/quarry/simd"
)

// AppendShares appends what each corner of a polygon adds to the smooth normal of
// its vertex: the polygon's normal, weighted by its angle there.
func AppendShares(dst, outline []simd.Vec3) []simd.Vec3 {
	normal, n := meanNormal(outline), len(outline)
	for i, at := range outline {
		dst = append(dst, normal.Scale(meshopt.Angle(outline[(i+n-1)%n].Sub(at), outline[(i+1)%n].Sub(at))))
	}
	return dst
}

// meanNormal is zero if the area is zero or overflows.
func meanNormal(outline []simd.Vec3) simd.Vec3 {
	var sum simd.Vec3
	for i := 2; i < len(outline); i++ {
		sum = sum.Add(outline[i-1].Sub(outline[0]).Cross(outline[i].Sub(outline[0])))
	}
	if sum.Sub(sum) != (simd.Vec3{}) {
		return simd.Vec3{}
	}
	return sum.Normalize()
}
