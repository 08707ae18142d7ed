package fbx_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// The expected matrices are plain products, as Autodesk's manual writes them.

func product(terms ...simd.Affine) simd.Affine {
	m := simd.Identity().Affine()
	for _, term := range terms {
		m = m.Mul(term)
	}
	return m
}

func move(x, y, z float32) simd.Affine  { return simd.Affine{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}} }
func scale(x, y, z float32) simd.Affine { return simd.Affine{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}} }

func turn(order string, degrees ...float64) simd.Affine {
	m := product()
	for _, letter := range order {
		axis := int(letter - 'X')
		i, j := (axis+1)%3, (axis+2)%3
		sin, cos := math.Sincos(degrees[axis] * math.Pi / 180)
		r := product()
		r[i][i], r[i][j], r[j][i], r[j][j] = float32(cos), float32(-sin), float32(sin), float32(cos)
		m = r.Mul(m)
	}
	return m
}

func inverse(m simd.Affine) simd.Affine {
	m, _ = m.Inverse()
	return m
}

func TestLocalMatrix(t *testing.T) {
	for number, order := range []string{"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"} {
		d := &document{}
		id := d.model(0, "A", prop("RotationActive", 1), prop("RotationOrder", number),
			prop("Lcl Translation", 1, 2, 3), prop("Lcl Rotation", 20, 50, -70), prop("Lcl Scaling", 2, -1, 0.5),
			prop("PreRotation", 10, 30, 5), prop("PostRotation", -40, 15, 25),
			prop("RotationOffset", 0.5, 0, 1), prop("RotationPivot", 3, 1, -2), prop("ScalingOffset", 0, 2, 1), prop("ScalingPivot", -1, 1, 4))
		take := d.take("Go")
		d.drive(take, id, "Lcl Rotation", "d|Y", straight, 0, 50, 2, 850)
		d.drive(take, id, "Lcl Scaling", "d|X", straight, 0, 2, 2, 4)
		want := func(time float32) []float32 {
			return flatten(product(move(1, 2, 3), move(0.5, 0, 1), move(3, 1, -2), turn("XYZ", 10, 30, 5),
				turn(order, 20, 50+400*float64(time), -70), inverse(turn("XYZ", -40, 15, 25)), move(-3, -1, 2),
				move(0, 2, 1), move(-1, 1, 4), scale(2+time, -1, 0.5), move(1, -1, -4)))
		}
		p := d.open(t)
		near(t, want(0), flatten(p.world(p.row("A"))), 1e-5, order)
		for _, time := range []float32{0.3, 1.01, 1.77, 2} {
			p.seek(0, time)
			near(t, want(time), flatten(p.world(p.row("A"))), 3e-3, "%s at %g s", order, time)
		}
	}
}

func TestInactiveRotationIgnoresOrderAndPreRotation(t *testing.T) {
	d := &document{}
	d.model(0, "A", prop("RotationOrder", 5), prop("PreRotation", 90, 0, 0), prop("Lcl Rotation", 20, 50, -70))
	p := d.open(t)
	near(t, flatten(turn("XYZ", 20, 50, -70)), flatten(p.world(p.row("A"))), 1e-6)
}

func TestInheritTypes(t *testing.T) {
	top, above, r, s := scale(3, 3, 3), turn("XYZ", 0, 30, 0), turn("XYZ", 10, 20, 45), scale(1, 0.5, 2)
	for inherit := range 3 {
		for _, restY := range []float32{2, 5} { // at 2 there is no shear until the clip plays
			want := func(y float32) []float32 {
				parent := scale(2, y, 2)
				m := []simd.Affine{product(top, above, r, parent, s), product(top, above, parent, r, s), product(top, above, r, s)}[inherit]
				origin := product(top, above, parent).Point(simd.Vec3{X: 1, Y: 1})
				return flatten(move(origin.X, origin.Y, origin.Z).Mul(m))
			}
			d := &document{}
			parent := d.model(d.model(0, "Top", prop("Lcl Scaling", 3, 3, 3)), "Parent", prop("Lcl Rotation", 0, 30, 0), prop("Lcl Scaling", 2, restY, 2))
			d.model(parent, "Child", prop("InheritType", inherit),
				prop("Lcl Translation", 1, 1, 0), prop("Lcl Rotation", 10, 20, 45), prop("Lcl Scaling", 1, 0.5, 2))
			d.drive(d.take("Grow"), parent, "Lcl Scaling", "d|Y", straight, 0, 1, 2, 7)
			p := d.open(t)
			near(t, want(restY), flatten(p.world(p.row("Child"))), 1e-5, "type %d", inherit)
			for _, time := range []float32{0, 0.4, 1.3, 2} {
				p.seek(0, time)
				near(t, want(1+3*time), flatten(p.world(p.row("Child"))), 1e-2, "type %d at %g s", inherit, time)
			}
		}
	}
}

func TestUnitsAndAxes(t *testing.T) {
	for _, front := range []float32{-1, 1} { // right- and left-handed
		d := &document{settings: []string{
			prop("UnitScaleFactor", 2.54), prop("UpAxis", 2), prop("FrontAxis", 1), prop("FrontAxisSign", front),
		}}
		id := d.model(0, "A", prop("Lcl Translation", 10, 20, 30), prop("Lcl Rotation", 15, 25, 35), prop("Lcl Scaling", 1, 2, 3),
			prop("GeometricTranslation", 1, 2, 0), prop("GeometricRotation", 0, 40, 10), prop("GeometricScaling", 2, 1, 1))
		d.quads(id, layer("Normal: 0", "AllSame", "Direct", array("Normals", 0, 0, 2)))
		d.model(id, "Child")
		p := d.open(t)

		node := product(scale(0.0254, 0.0254, 0.0254), simd.Affine{{1, 0, 0}, {0, 0, 1}, {0, front, 0}},
			move(10, 20, 30), turn("XYZ", 15, 25, 35), scale(1, 2, 3))
		corner := product(node, move(1, 2, 0), turn("XYZ", 0, 40, 10), scale(2, 1, 1)).Point(simd.Vec3{X: 1, Y: 1})
		near(t, flatten(corner), p.vertices("A")[6:9], 1e-6)
		near(t, flatten(node.Column(3)), flatten(p.world(p.row("Child")).Column(3)), 1e-6, "a geometric transform is not inherited")

		level := p.mesh("A").Levels[0]
		at, c := level.Positions(), level.Indices[0]
		near(t, []float32{0, 1, 0}, p.stream("A", asset.Normal, 0)[:3], 0)
		assert.Positive(t, at[c[1]].Sub(at[c[0]]).Cross(at[c[2]].Sub(at[c[0]])).Y, "the face is counter-clockwise")
	}
}

func TestHiddenNodesAndLODGroups(t *testing.T) {
	d := &document{}
	group := d.model(0, "Group")
	d.add(group, "NodeAttribute", "", "LodGroup")
	d.model(group, "Near")
	d.model(group, "Far")
	d.model(0, "Invisible", prop("Visibility", 0))
	d.model(0, "Unshown", prop("Show", 0))
	hidden := map[string]bool{}
	for _, n := range d.open(t).Nodes[1:] {
		hidden[n.Name] = n.Flags == asset.Hidden
	}
	assert.Equal(t, map[string]bool{"Group": false, "Near": false, "Far": true, "Invisible": true, "Unshown": true}, hidden)
}

func TestUserProperties(t *testing.T) {
	d := &document{}
	d.model(0, "A", `P: "alive", "Bool", "", "A+U", 1`, `P: "health", "Integer", "", "A+U", 40, 0, 100`,
		`P: "mass", "Number", "", "A+U", 2, 0, 10`, `P: "tint", "Color", "", "U", 1, 0.5, 0`, `P: "note", "KString", "", "U", "a;b&lf;"`,
		`P: "MaxHandle", "int", "Integer", "UH", 1`, `P: "currentUVSet", "KString", "", "U", "map1"`)
	p := d.open(t)
	assert.Equal(t, asset.Props{
		{Name: "alive", Value: true}, {Name: "health", Value: int64(40)}, {Name: "mass", Value: 2.0},
		{Name: "tint", Value: []float64{1, 0.5, 0}}, {Name: "note", Value: "a;b\n"},
	}, p.Nodes[p.row("A")].Details.Props)
}

func TestCameras(t *testing.T) {
	d := &document{}
	d.add(d.model(0, "Vertical"), "NodeAttribute", "", "Camera", prop("FieldOfView", 30))
	d.add(d.model(0, "Horizontal"), "NodeAttribute", "", "Camera", prop("ApertureMode", 1), prop("FieldOfView", 90), prop("FilmWidth", 2), prop("FilmHeight", 1))
	d.add(d.model(0, "Flat"), "NodeAttribute", "", "Camera", prop("CameraProjectionType", 1), prop("OrthoZoom", 2))
	p := d.open(t)
	camera := func(name string) *asset.Camera { return asset.CameraType.Record(p.part("camera/" + name)) }
	assert.InDelta(t, 30, camera("Vertical").FieldOfView, 1e-5)
	assert.InDelta(t, 2*math.Atan(0.5)*180/math.Pi, camera("Horizontal").FieldOfView, 1e-4)
	assert.Equal(t, &asset.Camera{Projection: asset.Orthographic, HalfHeight: 30, Near: 10, Far: 4000}, camera("Flat"))
	near(t, []float32{1, 0, 0}, flatten(p.world(p.holder("Flat")).Direction(simd.Vec3{Z: -1})), 1e-6)
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	d := &document{}
	id := d.model(0, "Hull")
	d.add(id, "Geometry", "", "NurbsSurface")
	d.drive(d.take("Blink"), id, "Visibility", "d|Visibility", stepped, 0, 1, 1, 0)
	p := d.open(t)
	require.Len(t, p.Warnings, 2)
	assert.ErrorContains(t, p.Warnings[0], `Model "Hull": its "NurbsSurface" geometry is left out`)
	assert.ErrorContains(t, p.Warnings[1], `Model "Hull": the animation of its "Visibility" is left out`)
}
