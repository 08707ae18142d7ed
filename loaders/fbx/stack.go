package fbx

import (
	"math"
	"slices"

	"github.com/quarry/quarry/loaders/fbx/internal/curve"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// The properties that a clip can drive.
const (
	translationProperty = "Lcl Translation"
	rotationProperty    = "Lcl Rotation"
	scalingProperty     = "Lcl Scaling"
	shapeProperty       = "DeformPercent"
)

var components = map[string][]string{
	translationProperty: {"d|X", "d|Y", "d|Z"}, rotationProperty: {"d|X", "d|Y", "d|Z"}, scalingProperty: {"d|X", "d|Y", "d|Z"},
	shapeProperty: {"d|DeformPercent"},
}

// A stack is the curves of one take, by the property that they drive.
type stack struct {
	start, stop float64 // in seconds
	drivers     map[object.Link]drivers
}

// drivers is what each layer of a stack does to one property, from the bottom up.
type drivers []driver

type driver struct {
	curves   [3]*curve.Curve
	defaults [3]float64 // for a component without a curve; NaN leaves it alone
	weight   float64
	blend    blend
}

// A blend is how a layer's value combines with that of the layers under it.
type blend uint8

const (
	replace blend = iota
	add
	compose // scales multiply, and rotations follow one another
)

// readStack reads a take. Its own range counts if it has one, and otherwise that of its keys.
func (im *importer) readStack(o *object.Object) (*stack, error) {
	format := im.format
	s, err := im.readCurves(o, format)
	start, stop := float64(o.Int("LocalStart", 0))/format.TicksPerSecond, float64(o.Int("LocalStop", 0))/format.TicksPerSecond
	if err != nil || start >= stop {
		return s, err
	}
	if im.assimp && start == 0 && s.stop > 2*stop {
		// Some versions of assimp give the range in seconds, but the keys in frames or milliseconds.
		format.TicksPerSecond *= s.stop / stop
		if s, err = im.readCurves(o, format); err != nil {
			return nil, err
		}
	}
	s.start, s.stop = start, stop
	return s, nil
}

func (im *importer) readCurves(o *object.Object, format curve.Format) (*stack, error) {
	s := &stack{start: math.Inf(1), stop: math.Inf(-1), drivers: map[object.Link]drivers{}}
	for depth, layer := range o.Children("AnimationLayer", "") {
		if layer.Bool("Mute", false) {
			continue
		}
		if err := im.visit(layer); err != nil {
			return nil, err
		}
		for _, group := range layer.Children("AnimationCurveNode", "") {
			if err := im.visitGroup(group); err != nil {
				return nil, err
			}
			for _, target := range group.Outputs {
				switch target.Property {
				case "":
					continue
				case "Lcl Scale": // as assimp spells it
					target.Property = scalingProperty
				}
				d, err := s.readDriver(group, target, format)
				if err != nil {
					return nil, err
				}
				if depth > 0 {
					d.weight, d.blend = layer.Float("Weight", 100)/100, blendOf(layer, target.Property)
				}
				if d.curves != [3]*curve.Curve{} {
					s.drivers[target] = append(s.drivers[target], d)
				}
			}
		}
	}
	return s, nil
}

// visitGroup charges a curve node, whose curves are read again for each of its targets.
func (im *importer) visitGroup(group *object.Object) error {
	const linkWork, driverWork, itemWork = 8, 256, 48
	work, each := allowance.Size(len(group.Inputs)+len(group.Outputs), linkWork), int64(driverWork)
	for _, input := range group.Inputs {
		if each += linkWork; input.Class == "AnimationCurve" {
			each += driverWork + itemWork*input.Bulk()
		}
	}
	for _, target := range group.Outputs {
		if target.Property == "" {
			continue
		}
		if err := im.charge(group, each+int64(len(target.Property))); err != nil {
			return err
		}
	}
	return im.charge(group, work)
}

// readDriver reads a curve node, and widens the stack's range to its keys.
func (s *stack) readDriver(group *object.Object, target object.Link, format curve.Format) (driver, error) {
	d, wanted := driver{weight: 1}, components[target.Property]
	for i := range d.defaults {
		if d.defaults[i] = math.NaN(); i < len(wanted) && group.Has(wanted[i]) {
			d.defaults[i] = group.Float(wanted[i], 0)
		}
	}
	for _, input := range group.Inputs {
		if input.Class != "AnimationCurve" {
			continue
		}
		c, err := format.Read(input.Record)
		if err != nil {
			return d, err
		}
		switch i := slices.Index(wanted, input.Property); {
		case c == nil:
		case i >= 0:
			first, last := c.Range()
			d.curves[i], s.start, s.stop = c, min(s.start, first), max(s.stop, last)
			if !c.Flat() && curve.Extrapolates(input.Record) {
				target.Warnf("the animation of its %.80q is not repeated beyond its keys: bake it before exporting", target.Property)
			}
		case !c.Flat() && target.Class != "Geometry": // where a blend shape's curves are given a second time
			target.Warnf("the animation of its %.80q is left out", target.Property)
		}
	}
	return d, nil
}

func blendOf(layer *object.Object, property string) blend {
	const additive, composing = 0, 0
	switch {
	case layer.Int("BlendMode", additive) != additive:
		return replace
	case property == rotationProperty && layer.Int("RotationAccumulationMode", composing) == composing,
		property == scalingProperty && layer.Int("ScaleAccumulationMode", composing) == composing:
		return compose
	}
	return add
}

// of returns the drivers of a property, or nil.
func (s *stack) of(o *object.Object, property string) drivers {
	return s.drivers[object.Link{Object: o, Property: property}]
}

// work returns what it costs to evaluate the drivers once.
func (ds drivers) work() int64 {
	const restWork, layerWork = 16, 64
	return restWork + layerWork*int64(len(ds))
}

// times returns a new list of the times of all keys.
func (ds drivers) times() (times []float64) {
	for _, d := range ds {
		for _, c := range d.curves {
			if c != nil {
				times = c.AppendTimes(times)
			}
		}
	}
	return times
}

// apply returns value with one layer blended in.
func (d *driver) apply(value [3]float64, how blend, t curve.Instant) [3]float64 {
	for i, x := range d.defaults {
		if d.curves[i] != nil {
			x = d.curves[i].At(t)
		}
		switch {
		case math.IsNaN(x):
		case how == add:
			value[i] += float64(x * d.weight)
		case how == compose:
			value[i] = float64(value[i] * curve.Lerp(1, x, d.weight))
		case d.weight == 1:
			value[i] = x
		default:
			value[i] = curve.Lerp(value[i], x, d.weight)
		}
	}
	return value
}

// value returns a property at an instant, given its value at rest.
func (ds drivers) value(rest [3]float64, t curve.Instant) [3]float64 {
	for i := range ds {
		rest = ds[i].apply(rest, ds[i].blend, t)
	}
	return rest
}

func (ds drivers) vector(rest simd.Vec3, t curve.Instant) simd.Vec3 {
	v := ds.value([3]float64{float64(rest.X), float64(rest.Y), float64(rest.Z)}, t)
	return vec3(v[:])
}

// rotation is value for Euler angles.
func (ds drivers) rotation(angles [3]float64, order rotationOrder, t curve.Instant) simd.Quat {
	composed := simd.Quat{W: 1}
	for i := range ds {
		d := &ds[i]
		if d.blend == compose {
			composed = composed.Mul(euler(d.apply([3]float64{}, add, t), order))
			continue
		}
		if angles = d.apply(angles, d.blend, t); d.blend == replace && d.weight >= 1 {
			composed = simd.Quat{W: 1}
		}
	}
	return euler(angles, order).Mul(composed)
}
