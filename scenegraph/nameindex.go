package scenegraph

import "strings"

// A nameIndex finds the items of a tree by name or by path, in time that does not depend on their number.
// Paths are numbered, and 0 is the empty one. A name that holds slashes is several steps.
type nameIndex[T any] struct {
	named map[string][]T
	paths map[pathStep]int
	at    [][]T // by path
}

type pathStep struct {
	from int
	name string
}

func newNameIndex[T any]() *nameIndex[T] {
	return &nameIndex[T]{map[string][]T{}, map[pathStep]int{}, make([][]T, 1)}
}

// add files an item, given its parent's path, and returns its own. One without a name shares its parent's.
func (x *nameIndex[T]) add(item T, name string, path int) int {
	if name == "" {
		return path
	}
	for part := range strings.SplitSeq(name, "/") {
		step := pathStep{path, part}
		if path = x.paths[step]; path == 0 {
			path, x.paths[step], x.at = len(x.at), len(x.at), append(x.at, nil)
		}
	}
	x.named[name], x.at[path] = append(x.named[name], item), append(x.at[path], item)
	return path
}

func (x *nameIndex[T]) atPath(steps string) []T {
	path := 0
	for part := range strings.SplitSeq(steps, "/") {
		if path = x.paths[pathStep{path, part}]; path == 0 {
			break
		}
	}
	return x.at[path]
}
