package gltf

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/loaders"
)

// A table is one of the document's arrays of objects, with what was made of each.
type table[T any] struct {
	kind   string
	items  []value
	names  []string
	labels []string
	made   []T
}

func (t *table[T]) open(kind string, array value) {
	t.kind, t.items = kind, array.List()
	t.names, t.made = make([]string, len(t.items)), make([]T, len(t.items))
	for i, item := range t.items {
		if !item.Exists() {
			item.Failf("is null, and should be an object")
		}
		t.names[i] = item.Get("name").TextOr("")
	}
}

// index returns the position that ref gives, and fails if there is none.
func (t *table[T]) index(ref value) int {
	i := ref.Int()
	if i >= len(t.items) {
		ref.Failf("there is no %s %d: the file has %d", t.kind, i, len(t.items))
	}
	return i
}

// item returns the object that ref refers to.
func (t *table[T]) item(ref value) value { return t.items[t.index(ref)] }

// nameCost is what each byte of a borrowed or a dotted name is charged, for the copies that are made of it.
const nameCost = 8

// none is the position of what is not referred to.
const none = -1

// use is index, or none if ref is absent. An item without a name takes its user's.
func (t *table[T]) use(ref value, user string) int {
	if !ref.Exists() {
		return none
	}
	i := t.index(ref)
	t.names[i] = cmp.Or(t.names[i], user)
	return i
}

// label returns the label of an item. Every use must have come before.
func (t *table[T]) label(i int) string {
	if t.labels == nil {
		kind := t.kind
		if kind == "image" { // what glTF calls a texture is only a binding here
			kind = "texture"
		}
		t.labels = loaders.Labels(kind, t.names)
	}
	return t.labels[i]
}

func (t *table[T]) makeAll(convert func(v value, label string) T) {
	for i, v := range t.items {
		t.made[i] = convert(v, t.label(i))
	}
}

// withoutKind returns a label without its kind.
func withoutKind(label string) string {
	_, name, _ := strings.Cut(label, "/")
	return name
}

// choice returns what the keyword v stands for, or if v is absent what otherwise
// does. It is required if otherwise is empty. Case does not matter.
func choice[T any](v value, otherwise string, choices map[string]T) T {
	word := otherwise
	if v.Exists() || otherwise == "" {
		word = v.Text()
	}
	for keyword, meaning := range choices {
		if strings.EqualFold(keyword, word) {
			return meaning
		}
	}
	v.Failf("is %.40q, and should be one of %s", word, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	return choices[word]
}

// code is choice for one of OpenGL's numbers. It is required if otherwise is zero.
func code[T any](v value, otherwise int, choices map[int]T) T {
	number := otherwise
	if v.Exists() || otherwise == 0 {
		number = v.Int()
	}
	meaning, known := choices[number]
	if !known {
		v.Failf("is %d, and should be one of %v", number, slices.Sorted(maps.Keys(choices)))
	}
	return meaning
}
