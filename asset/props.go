package asset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Prop is a custom property. Its Value is a bool, an int64, a float64, a
// string or a []float64.
type Prop struct {
	Name  string
	Value any
}

// Props is an ordered list of custom properties with distinct names.
type Props []Prop

// Get returns the value of the named property, or nil.
func (p Props) Get(name string) any {
	if i := p.index(name); i >= 0 {
		return p[i].Value
	}
	return nil
}

// With returns a copy of p in which name has the given value. A nil value removes it.
func (p Props) With(name string, value any) Props {
	p = slices.Clone(p)
	switch i := p.index(name); {
	case i >= 0 && value == nil:
		return slices.Delete(p, i, i+1)
	case i >= 0:
		p[i].Value = value
	case value != nil:
		p = append(p, Prop{name, value})
	}
	return p
}

func (p Props) index(name string) int {
	return slices.IndexFunc(p, func(prop Prop) bool { return prop.Name == name })
}

// The kinds of stored property.
const (
	propBool = iota + 1
	propInt
	propFloat
	propString
	propFloats
)

// propHead is the size of what precedes a stored property's name and value: a
// byte for its kind, and 32 bits for the length in bytes of each.
const propHead = 9

// MarshalBinary returns p as paks store it. It fails on a value of another type.
func (p Props) MarshalBinary() ([]byte, error) {
	le := binary.LittleEndian
	var data []byte
	for _, prop := range p {
		var kind byte
		var value []byte
		switch v := prop.Value.(type) {
		case bool:
			kind, value = propBool, []byte{0}
			if v {
				value[0] = 1
			}
		case int64:
			kind, value = propInt, le.AppendUint64(nil, uint64(v))
		case float64:
			kind, value = propFloat, le.AppendUint64(nil, math.Float64bits(v))
		case string:
			kind, value = propString, []byte(v)
		case []float64:
			kind = propFloats
			for _, x := range v {
				value = le.AppendUint64(value, math.Float64bits(x))
			}
		default:
			return nil, fmt.Errorf("property %q is a %T: use bool, int64, float64, string or []float64", prop.Name, v)
		}
		data = le.AppendUint32(le.AppendUint32(append(data, kind), uint32(len(prop.Name))), uint32(len(value)))
		data = append(append(data, prop.Name...), value...)
	}
	return data, nil
}

var errProps = errors.New("malformed custom properties")

// UnmarshalBinary is the inverse of MarshalBinary. It keeps no reference to data.
func (p *Props) UnmarshalBinary(data []byte) error {
	le := binary.LittleEndian
	*p = nil
	for len(data) > 0 {
		if len(data) < propHead {
			return errProps
		}
		kind, nameEnd := data[0], propHead+uint64(le.Uint32(data[1:]))
		end := nameEnd + uint64(le.Uint32(data[5:]))
		if end > uint64(len(data)) {
			return errProps
		}
		value := propValue(kind, data[nameEnd:end])
		if value == nil {
			return errProps
		}
		*p = append(*p, Prop{string(data[propHead:nameEnd]), value})
		data = data[end:]
	}
	return nil
}

func propValue(kind byte, data []byte) any {
	le := binary.LittleEndian
	switch {
	case kind == propBool && len(data) == 1:
		return data[0] != 0
	case kind == propInt && len(data) == 8:
		return int64(le.Uint64(data))
	case kind == propFloat && len(data) == 8:
		return math.Float64frombits(le.Uint64(data))
	case kind == propString:
		return string(data)
	case kind == propFloats && len(data)%8 == 0:
		floats := make([]float64, len(data)/8)
		for i := range floats {
			floats[i] = math.Float64frombits(le.Uint64(data[8*i:]))
		}
		return floats
	}
	return nil
}
