package simd

import "math"

// A Box is an axis-aligned box. It is empty if Min exceeds Max on any axis.
type Box struct{ Min, Max Vec3 }

// EmptyBox returns the box that holds nothing, from which to start a union.
func EmptyBox() Box {
	const far = math.MaxFloat32
	return Box{Vec3{far, far, far}, Vec3{-far, -far, -far}}
}

// Empty reports whether b holds no point.
func (b Box) Empty() bool { return b.Min.X > b.Max.X || b.Min.Y > b.Max.Y || b.Min.Z > b.Max.Z }

// Include returns the smallest box that holds b and p.
func (b Box) Include(p Vec3) Box { return Box{b.Min.Min(p), b.Max.Max(p)} }

// Union returns the smallest box that holds b and c.
func (b Box) Union(c Box) Box { return Box{b.Min.Min(c.Min), b.Max.Max(c.Max)} }

// Center returns the middle of b.
func (b Box) Center() Vec3 { return b.Min.Scale(0.5).Add(b.Max.Scale(0.5)) }

// Extent returns half of b's size.
func (b Box) Extent() Vec3 { return b.Max.Scale(0.5).Sub(b.Min.Scale(0.5)) }

// Transform returns the smallest box that holds b transformed by a.
func (b Box) Transform(a Affine) Box {
	if b.Empty() {
		return b
	}
	center, e := a.Point(b.Center()), b.Extent()
	reach := func(i int) float32 { return Vec3{abs(a[i][0]), abs(a[i][1]), abs(a[i][2])}.Dot(e) }
	extent := Vec3{reach(0), reach(1), reach(2)}
	return Box{center.Sub(extent), center.Add(extent)}
}

// A Sphere bounds a shape.
type Sphere struct {
	Center Vec3
	Radius float32
}
