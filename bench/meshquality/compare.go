//go:build peers

package main

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/meshopt"
	"github.com/quarry/quarry/simd"
)

// A pair is one figure, for Quarry and for meshoptimizer.
type pair struct{ quarry, peer float64 }

func (p *pair) add(quarry, peer float64) { p.quarry, p.peer = p.quarry+quarry, p.peer+peer }

// ratio is 0 if nothing was measured.
func (p pair) ratio() float64 {
	if p.peer == 0 {
		return 0
	}
	return p.quarry / p.peer
}

// errors sums the deviations of every level that was compared.
type errors struct{ rms, greatest, triangles pair }

// A result sums the figures of a model's submeshes.
type result struct {
	triangles          int
	misses16, misses32 pair
	whole, shape       errors // with every attribute, and with positions alone
}

// leastTriangles is the smallest submesh that is simplified.
const leastTriangles = 256

func (r *result) measure(streams []asset.Stream, indices []uint32) {
	g := welded(streams, indices)
	vertices := len(g.Positions())
	ours, theirs := slices.Clone(g.Indices[0]), peerOrder(g.Indices[0], vertices)
	meshopt.OrderForCache([][]uint32{ours}, vertices)
	r.triangles += len(indices) / 3
	r.misses16.add(misses(ours, vertices, 16), misses(theirs, vertices, 16))
	r.misses32.add(misses(ours, vertices, 32), misses(theirs, vertices, 32))
	if len(indices)/3 >= leastTriangles {
		r.whole.measure(g)
		r.shape.measure(welded([]asset.Stream{*g.Stream(asset.Position, 0)}, g.Indices[0]))
	}
}

func welded(streams []asset.Stream, indices []uint32) *asset.Geometry {
	g := &asset.Geometry{Streams: streams, Indices: [][]uint32{indices}}
	meshopt.OrderForFetch(g)
	class, first := meshopt.Weld(g.Streams...)
	return &asset.Geometry{Streams: meshopt.Gather(g.Streams, first), Indices: [][]uint32{meshopt.Renumber(g.Indices[0], class)}}
}

// measure aims at a half, a quarter and an eighth of the triangles. Where either
// side stops short, both are compared at that count, and that is the last level.
func (e *errors) measure(g *asset.Geometry) {
	positions, indices := g.Positions(), g.Indices[0]
	full, simplifier := newSurface(positions, indices), meshopt.NewSimplifier(g, g.Indices)
	tolerance := meshopt.Tolerance * diagonalPerSide(full.box)
	last := len(indices) / 3
	for _, target := range []int{last / 2, last / 4, last / 8} {
		theirs := peerSimplify(positions, indices, target, tolerance)
		count := simplifier.Reduce(len(theirs) / 3)
		if count > last*9/10 {
			break
		}
		if last = count; count > len(theirs)/3 {
			theirs = peerSimplify(positions, indices, count, tolerance)
		}
		var ours []uint32
		for _, t := range simplifier.Triangles(0) {
			ours = append(ours, t[:]...)
		}
		ourRMS, ourGreatest := deviation(full, newSurface(positions, ours))
		theirRMS, theirGreatest := deviation(full, newSurface(positions, theirs))
		const noise = 1e-6 // what float32 distances are good to
		e.rms.add(max(ourRMS, noise), max(theirRMS, noise))
		e.greatest.add(max(ourGreatest, noise), max(theirGreatest, noise))
	}
	e.triangles.add(float64(meshopt.NewSimplifier(g, g.Indices).Reduce(len(indices)/24)),
		float64(len(peerSimplify(positions, indices, len(indices)/24, tolerance))/3))
}

func diagonalPerSide(box simd.Box) float64 {
	e := box.Extent()
	return float64(e.Length() / max(e.X, e.Y, e.Z))
}
