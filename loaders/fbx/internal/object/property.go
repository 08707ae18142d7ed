package object

import (
	"math"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/simd"
)

// The values of a property's record.
const (
	nameField = iota
	typeField
	_ // a label
	flagsField
	firstValue
)

func properties(n *tree.Node) map[string]*tree.Node {
	list := n.Child("Properties70").All()
	if len(list) == 0 {
		return nil
	}
	byName := make(map[string]*tree.Node, len(list))
	for _, p := range list {
		byName[p.Text(nameField)] = p
	}
	return byName
}

// Has reports whether o itself states a property, rather than its class's template.
func (o *Object) Has(name string) bool { return o.own[name] != nil }

func (o *Object) property(name string) *tree.Node {
	if p := o.own[name]; p != nil {
		return p
	}
	return o.defaults[name]
}

func (o *Object) component(name string, i int, fallback float64) float64 {
	x, ok := o.property(name).Float(firstValue + i)
	if !ok {
		return fallback
	}
	if !(math.Abs(x) <= math.MaxFloat32) {
		o.Warnf("its %q is %g, and is taken as %g", name, x, fallback)
		return fallback
	}
	return x
}

// Float returns a property, or fallback if there is none. It is finite as a float32.
func (o *Object) Float(name string, fallback float64) float64 { return o.component(name, 0, fallback) }

// Triple is Float for three numbers.
func (o *Object) Triple(name string, fallback float64) [3]float64 {
	return [3]float64{o.component(name, 0, fallback), o.component(name, 1, fallback), o.component(name, 2, fallback)}
}

// Vec3 is Triple in single precision.
func (o *Object) Vec3(name string, fallback float64) simd.Vec3 {
	v := o.Triple(name, fallback)
	return simd.Vec3{X: float32(v[0]), Y: float32(v[1]), Z: float32(v[2])}
}

// Int returns a property, or fallback if there is none.
func (o *Object) Int(name string, fallback int64) int64 {
	p := o.property(name)
	if _, ok := p.Float(firstValue); !ok {
		return fallback
	}
	return p.Int(firstValue)
}

// Bool returns whether a property is other than zero, or fallback if there is none.
func (o *Object) Bool(name string, fallback bool) bool {
	if x, ok := o.property(name).Float(firstValue); ok {
		return x != 0
	}
	return fallback
}

// Text returns a property as the file has it, or "".
func (o *Object) Text(name string) string { return o.property(name).Text(firstValue) }

// UserProps returns the properties that the artist added, in the file's order.
func (o *Object) UserProps() asset.Props {
	var props asset.Props
	seen := map[string]bool{}
	for _, p := range o.Record.Child("Properties70").All() {
		const user, hidden = "U", "H"
		name, flags := UTF8(p.Text(nameField)), p.Text(flagsField)
		if !strings.Contains(flags, user) || strings.Contains(flags, hidden) || bookkeeping[name] || seen[name] {
			continue
		}
		if value := userValue(p); value != nil {
			props, seen[name] = append(props, asset.Prop{Name: name, Value: value}), true
		}
	}
	return props
}

// bookkeeping is what Maya marks as the user's on every mesh and joint.
var bookkeeping = map[string]bool{"currentUVSet": true, "lockInfluenceWeights": true}

// userValue goes by the stated type: ASCII writes 1.0 as 1, and a scalar may be followed by its range.
func userValue(p *tree.Node) any {
	x, isNumber := p.Float(firstValue)
	if !isNumber {
		if text, ok := p.Value(firstValue).(string); ok {
			return UTF8(text)
		}
		return nil
	}
	width := 3
	switch strings.ToLower(p.Text(typeField)) {
	case "bool":
		return x != 0
	case "int", "integer", "enum", "short", "ushort", "uinteger", "longlong", "ulonglong", "byte", "ubyte", "ktime":
		return p.Int(firstValue)
	case "vector2d", "vector2":
		width = 2
	case "vector", "vector3d", "color", "colorrgb":
	case "vector4d", "vector4", "colorandalpha":
		width = 4
	default:
		return x
	}
	vector := make([]float64, width)
	for i := range vector {
		vector[i], _ = p.Float(firstValue + i)
	}
	return vector
}
