package fbx

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/loaders/internal/polygon"
	"github.com/quarry/quarry/simd"
)

// smooth makes normals from the smoothing layer, if there is one. The corners of
// a fan share the mean of their polygons' normals, weighted by angle.
func (s *surface) smooth() {
	found := elements(s.Object, smoothLayer)
	if len(found) == 0 {
		return
	}
	stream := s.addStream(asset.Stream{Semantic: asset.Normal, Width: 3})
	fans, positions, normals := s.fans(found[0]), vectors(s.streams[0].Values), vectors(stream)
	sums := make([]simd.Vec3, len(s.corners))
	var shares []simd.Vec3
	for p, first := range s.starts[:len(s.starts)-1] {
		shares = polygon.AppendShares(shares[:0], positions[first:s.starts[p+1]])
		for i, share := range shares {
			if fan := fans.root(first + i); s.space.mirrored {
				sums[fan] = sums[fan].Sub(share)
			} else {
				sums[fan] = sums[fan].Add(share)
			}
		}
	}
	for corner := range normals {
		normals[corner] = sums[fans.root(corner)].Normalize()
	}
}

// fans joins the corners that meet at the ends of each smooth edge. The layer gives
// a set of groups, one to a bit, for each polygon (3ds Max) or each edge (Maya): an
// edge is smooth if its two sides have a group in common.
func (s *surface) fans(element *tree.Node) forest {
	type side struct {
		low, high int // its corners, in the order of their control points
		groups    int64
	}
	fans, seen := newForest(len(s.corners)), map[[2]uint32]side{}
	item, groups := s.mapping(element), element.Child(smoothLayer.values).Ints()
	for p := range len(s.starts) - 1 {
		for corner := s.starts[p]; corner < s.starts[p+1]; corner++ {
			i := item(p, corner)
			if i < 0 || i >= int64(len(groups)) || groups[i] == 0 {
				continue
			}
			edge, this := s.edge(p, corner), side{corner, s.next(p, corner), groups[i]}
			if s.corners[corner] != edge[0] {
				this.low, this.high = this.high, this.low
			}
			if other := seen[edge]; other.groups&this.groups != 0 {
				fans.join(this.low, other.low)
				fans.join(this.high, other.high)
			}
			seen[edge] = this
		}
	}
	return fans
}

// A forest holds disjoint sets of numbers, as the parent of each.
type forest []int

func newForest(size int) forest {
	f := make(forest, size)
	for i := range f {
		f[i] = i
	}
	return f
}

func (f forest) root(i int) int {
	for ; f[i] != i; i = f[i] {
		f[i] = f[f[i]]
	}
	return i
}

func (f forest) join(a, b int) { f[f.root(a)] = f.root(b) }
