package meshes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/meshopt"
)

// A level is one level of detail while it is cooked.
type level struct {
	asset.Geometry
	submeshes   []asset.SubmeshData
	tangentSets []int
	limits      asset.Limits
}

func row(s *asset.Stream, v uint32) []float32 { return s.Values[int(v)*s.Width:][:s.Width] }

// sequence returns the numbers from 0 to n-1.
func sequence(n int) []uint32 {
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}

// triangles returns the index list of each submesh, in place, but nil for lines and points.
func (l *level) triangles() [][]uint32 {
	lists := make([][]uint32, len(l.Indices))
	for i, s := range l.submeshes {
		if s.Topology == asset.Triangles {
			lists[i] = l.Indices[i]
		}
	}
	return lists
}

func (l *level) hasTriangles() bool {
	return slices.ContainsFunc(l.submeshes, func(s asset.SubmeshData) bool { return s.Topology == asset.Triangles })
}

func (l *level) weld() {
	class, first := meshopt.Weld(l.Streams...)
	if len(first) == len(class) {
		return
	}
	l.Streams = meshopt.Gather(l.Streams, first)
	for i, list := range l.Indices {
		l.Indices[i] = meshopt.Renumber(list, class)
	}
}

// compareStreams gives the order of a level's streams, but for their sets.
func compareStreams(s, t asset.Stream) int {
	return cmp.Or(cmp.Compare(s.Morph, t.Morph), cmp.Compare(s.Semantic, t.Semantic))
}

// need returns a stream of the mesh itself, which it first adds, as zeros, if the
// level lacks it. Adding one moves the others.
func (l *level) need(semantic asset.Semantic) *asset.Stream {
	if s := l.Stream(semantic, 0); s != nil {
		return s
	}
	s := l.zeros(semantic, 0, widths[semantic])
	at := slices.IndexFunc(l.Streams, func(t asset.Stream) bool { return compareStreams(t, s) > 0 })
	if at < 0 {
		at = len(l.Streams)
	}
	l.Streams = slices.Insert(l.Streams, at, s)
	return &l.Streams[at]
}

func (l *level) zeros(semantic asset.Semantic, morph, width int) asset.Stream {
	return asset.Stream{Semantic: semantic, Morph: morph, Width: width, Values: make([]float32, width*len(l.Positions()))}
}

// morphs reports whether the morphs have deltas for a semantic. Either all have, or none.
func (l *level) morphs(semantic asset.Semantic) bool {
	return slices.ContainsFunc(l.Streams, func(s asset.Stream) bool { return s.Morph > 0 && s.Semantic == semantic })
}

// needMorphNormals follows each morph's deltas of position with deltas of the normal, if there are none.
func (l *level) needMorphNormals() {
	if l.morphs(asset.Normal) {
		return
	}
	var streams []asset.Stream
	for _, s := range l.Streams {
		if streams = append(streams, s); s.Morph > 0 {
			streams = append(streams, l.zeros(asset.Normal, s.Morph, 3))
		}
	}
	l.Streams = streams
}

// gather replaces the vertices with the given ones, which are more, if the limits allow that.
func (l *level) gather(vertices []uint32, what asset.Semantic) error {
	var size int64
	for _, stream := range l.Streams {
		size += 4 * int64(stream.Width) * int64(len(vertices))
	}
	if err := l.limits.CheckBytes(size); err != nil {
		return fmt.Errorf("the mesh's vertices, once each has its %v: %w", what, err)
	}
	if len(vertices) > len(l.Positions()) {
		l.Streams = meshopt.Gather(l.Streams, vertices)
	}
	return nil
}

// A splitter gives corners values of their own for one attribute. The first
// value that a vertex is given stays with it, and each other one goes to a copy.
type splitter struct {
	level    *level
	semantic asset.Semantic
	same     func(a, b [4]float32) bool

	origin []uint32     // for each vertex, the one that it is a copy of, or itself
	values [][4]float32 // zero for a vertex that has been given none
	next   []uint32     // a ring through a vertex and its copies, the newest first
}

func (l *level) split(semantic asset.Semantic, same func(a, b [4]float32) bool) *splitter {
	origin := sequence(len(l.Positions()))
	return &splitter{l, semantic, same, origin, make([][4]float32, len(origin)), slices.Clone(origin)}
}

// give points an index at a vertex that has the value.
func (s *splitter) give(index *uint32, value [4]float32) {
	v := *index
	if s.values[v] == [4]float32{} {
		s.values[v] = value
		return
	}
	const patience = 8 // the tip of a cone has any number of copies, and welding finds what this misses
	for tries, w := 0, v; tries < patience && (tries == 0 || w != v); tries, w = tries+1, s.next[w] {
		if s.same(s.values[w], value) {
			*index = w
			return
		}
	}
	*index = uint32(len(s.origin))
	s.origin, s.values, s.next = append(s.origin, v), append(s.values, value), append(s.next, s.next[v])
	s.next[v] = *index
}

// apply makes the copies and stores the values.
func (s *splitter) apply() error {
	if err := s.level.gather(s.origin, s.semantic); err != nil {
		return err
	}
	stream := s.level.Stream(s.semantic, 0)
	for v, value := range s.values {
		if value != [4]float32{} {
			copy(row(stream, uint32(v)), value[:])
		}
	}
	return nil
}
