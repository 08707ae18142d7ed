package jsontree

import (
	"bytes"
	"iter"
)

// An object is searched in order if it has no more members than this, and no key that is longer or is escaped.
const fewMembers, shortKey = 24, 64

// Get returns a member of an object, in constant time. If the key is there twice, the last counts.
func (v Value) Get(key string) Value {
	if !v.Exists() {
		return v
	}
	found, members := Value{v.tree, v.at, true, key}, 0
	for at, end := v.inside(Object); at < end; at = v.tree.tokens[at+1].next {
		t := v.tree.tokens[at]
		name := v.tree.text[t.start+1 : t.end-1]
		if members++; members > fewMembers || len(name) > shortKey || bytes.IndexByte(name, '\\') >= 0 {
			if at, known := v.index()[key]; known {
				return Value{tree: v.tree, at: at}
			}
			break
		}
		if string(name) == key {
			found = Value{tree: v.tree, at: at + 1}
		}
	}
	return found
}

// index returns the token of each member of an object.
func (v Value) index() map[string]uint32 {
	index := v.tree.indexes[v.at]
	if index == nil {
		index = map[string]uint32{}
		for key, member := range v.written() {
			index[key] = member.at
		}
		v.tree.indexes[v.at] = index
	}
	return index
}

// Members yields the keys and values of an object, in the order of the text.
// If a key is there twice, it yields only the last.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for key, member := range v.written() {
			if v.Get(key) == member && !yield(key, member) {
				return
			}
		}
	}
}

// written yields every member of an object.
func (v Value) written() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for at, end := v.inside(Object); at < end; at = v.tree.tokens[at+1].next {
			if !yield(string(Value{tree: v.tree, at: at}.unquote()), Value{tree: v.tree, at: at + 1}) {
				return
			}
		}
	}
}
