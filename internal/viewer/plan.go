//go:build gl && cgo

package viewer

import (
	"cmp"
	"math"
	"slices"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// opaque is the depth of a call that need not be sorted, and so goes first.
const opaque = math.MaxFloat32

// A plan is the draw calls of one frame. It keeps its memory from frame to frame.
type plan struct {
	db  *db.DB
	gpu *db.GPU

	seen   []call       // what is opaque, and then the rest from back to front
	unseen []call       // what is out of view, and may cast a shadow into it
	rows   [][4]float32 // as mesh.vert describes them

	list    scenegraph.DrawList
	picture db.Picture
	inView  map[handle.Handle]bool
	joints  []simd.Affine
}

// A call draws Count instances of one submesh, at one level of detail.
type call struct {
	db.Draw
	firstRow int
	morphs   int
	depth    float32 // from the eye
}

// see plans what a camera sees. The database chooses the levels of detail, and learns
// from this which assets matter most.
func (p *plan) see(v view, height int) {
	graph := p.db.Scene()
	graph.Cull(&p.list, v.matrix.Frustum())
	p.gpu.See(&p.picture, &p.list, db.Viewpoint{ViewProjection: v.matrix, Height: height})

	p.seen, p.unseen, p.rows = p.seen[:0], p.unseen[:0], p.rows[:0]
	for _, d := range p.picture.Draws {
		sorted := blended(materialOf(p.db, d.Material, d.Showing))
		for i := d.First; i < d.First+d.Count; i++ {
			c, instance := call{Draw: d, depth: opaque}, p.picture.Instances[i]
			if sorted {
				c.depth = graph.Bounds(instance).Center().Sub(v.eye).Length()
			}
			p.seen = p.add(p.seen, c, instance, p.picture.Worlds[i])
		}
	}
	slices.SortStableFunc(p.seen, func(a, b call) int { return cmp.Compare(b.depth, a.depth) })
}

// addCasters plans what the sun sees and the camera does not, at the least detail. It
// keeps these from GPU.See, which would count them as visible and spend the budgets on them.
func (p *plan) addCasters(sun simd.Frustum) {
	clear(p.inView)
	for _, instance := range p.picture.Instances {
		p.inView[instance] = true
	}
	p.db.Scene().Cull(&p.list, sun)
	for _, b := range p.list.Batches {
		m, _, showing := p.gpu.Mesh(b.Mesh, math.MaxInt)
		if showing != db.ShowingAsset || b.Submesh >= int(m.Record.Submeshes.Count) {
			continue
		}
		level := m.Record.Levels.In(m.Tables)[m.Level]
		c := call{Draw: db.Draw{
			Look: b.Look, Buffers: m, Indices: level.Ranges.In(m.Tables)[b.Submesh], IndexSize: int(level.IndexSize),
			Topology: m.Record.Submeshes.In(m.Tables)[b.Submesh].Topology,
		}}
		for i := b.First; i < b.First+b.Count; i++ {
			if instance := p.list.Instances[i]; !p.inView[instance] {
				p.unseen = p.add(p.unseen, c, instance, p.list.Worlds[i])
			}
		}
	}
}

// add appends the rows of an instance, and makes it part of the last call if it can be.
func (p *plan) add(calls []call, c call, instance handle.Handle, world simd.Affine) []call {
	graph := p.db.Scene()
	c.firstRow, c.Count = len(p.rows), 1
	weights := graph.Weights(instance)
	for morph, weight := range weights[:min(len(weights), int(c.Buffers.Record.Morphs.Count))] {
		if weight != 0 {
			p.rows, c.morphs = append(p.rows, [4]float32{float32(morph), weight}), c.morphs+1
		}
	}
	p.joints = append(p.joints[:0], world)
	if c.Skinned {
		p.joints[0] = graph.World(graph.Parent(instance))
		p.joints = graph.JointMatrices(p.joints, instance)
	}
	for _, matrix := range p.joints {
		p.rows = append(p.rows, matrix[:]...)
	}
	if n := len(calls); n > 0 && calls[n-1].takes(&c) {
		calls[n-1].Count++
		return calls
	}
	return append(calls, c)
}

// takes reports whether next differs from c only by its matrix.
func (c *call) takes(next *call) bool {
	return c.Look == next.Look && c.Buffers.Level == next.Buffers.Level && c.depth == next.depth && !c.Skinned && c.morphs+next.morphs == 0
}
