package gltf

import (
	"maps"
	"slices"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders/gltf/internal/jsontree"
)

// extras returns the extras of v as custom properties, in order of name. Nested
// objects, and arrays of anything but numbers, are flattened to dotted names.
func (im *importer) extras(v value) asset.Props {
	extras := v.Get("extras")
	if !extras.Exists() {
		return nil
	}
	flat := map[string]any{}
	if extras.Kind() != jsontree.Object {
		im.flatten(flat, "extras", extras)
	} else {
		namesMorphs := v.Get("primitives").Exists()
		for name, member := range extras.Members() {
			if name != targetNames || !namesMorphs {
				im.flatten(flat, name, member)
			}
		}
	}
	var props asset.Props
	for _, name := range slices.Sorted(maps.Keys(flat)) {
		props = append(props, asset.Prop{Name: name, Value: flat[name]})
	}
	return props
}

// flatten recurses no deeper than the JSON syntax check allows: 10,000 levels.
func (im *importer) flatten(flat map[string]any, name string, v value) {
	const propWork = 256
	im.charge(v, propWork+nameCost*len(name))
	if leaf := leafValue(v); leaf != nil {
		if flat[name] != nil {
			im.warnOnce(v, "two extras are called %s, and the last is kept", names.Printable(name))
		}
		flat[name] = leaf
		return
	}
	if v.Kind() == jsontree.Array {
		for i, item := range v.Items() {
			im.flatten(flat, name+"."+strconv.Itoa(i), item)
		}
		return
	}
	for key, member := range v.Members() {
		im.flatten(flat, name+"."+key, member)
	}
}

// leafValue returns v as the value of one property, or nil if it is null or needs several.
func leafValue(v value) any {
	switch v.Kind() {
	case jsontree.Bool:
		return v.BoolOr(false)
	case jsontree.String:
		return v.Text()
	case jsontree.Number:
		if whole, err := strconv.ParseInt(string(v.Literal()), 10, 64); err == nil {
			return whole
		}
		return v.Float64()
	case jsontree.Array:
		numbers := []float64{}
		for _, item := range v.Items() {
			if item.Kind() != jsontree.Number {
				return nil
			}
			numbers = append(numbers, item.Float64())
		}
		return numbers
	}
	return nil
}
