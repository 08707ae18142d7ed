package db

import (
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/governor"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// A Viewpoint is where a scene is seen from.
type Viewpoint struct {
	ViewProjection simd.Mat4
	Height         int // of the viewport, in pixels; the default is 1080
}

// A Picture is what to draw. Keep one and pass it to See each frame: it then allocates
// only when it needs more room than ever before.
type Picture struct {
	Draws     []Draw // in the order of the list's batches, each from fine to coarse
	Worlds    []simd.Affine
	Instances []handle.Handle

	steps   []coarsening
	levels  []int32 // for each instance of a batch
	cursors []int   // for each level: a count, and then where the next instance goes
}

// A Draw is the instances of one submesh at one level of detail, for one instanced call.
// For a placeholder the worlds already fit it to the mesh's bounds, Submesh is 0, and
// Skinned is false.
type Draw struct {
	scenegraph.Look
	Buffers      gpu.Mesh // its Record describes the vertices
	Indices      asset.IndexRange
	IndexSize    int // 2 or 4 bytes
	Topology     asset.Topology
	Showing      Showing // never ShowingNothing
	First, Count int     // in the picture's Worlds and Instances
}

// A coarsening is a level of detail, as seen from the next finer one.
type coarsening struct {
	err   float32 // in the mesh's units, over the tolerance in pixels
	saves int64   // triangles
}

// See fills p with the draws of a list that was culled since the last Update. Each instance
// gets the coarsest level of detail whose error on screen is tolerable, and a mesh that
// is not on the GPU gets a placeholder. What See is shown also tells the next Update which
// assets matter most. The calls of one frame share the triangle budget.
func (g *GPU) See(p *Picture, list *scenegraph.DrawList, from Viewpoint) {
	p.Draws, p.Worlds, p.Instances = p.Draws[:0], p.Worlds[:0], p.Instances[:0]
	g.sighted = true
	lens := newLens(from)
	for i := range list.Batches {
		b := &list.Batches[i]
		worlds, instances := list.Worlds[b.First:][:b.Count], list.Instances[b.First:][:b.Count]
		finest, fit, showing := g.Mesh(b.Mesh, 0)
		record := g.meshes.Get(b.Mesh)
		if record == nil {
			continue
		}
		drawn := showing == ShowingAsset && b.Submesh < int(finest.Record.Submeshes.Count)
		if p.steps = p.steps[:0]; drawn {
			g.listSteps(p, finest, b)
		}
		pixels := g.choose(p, &lens, record, b.Skinned, worlds, instances)
		g.sight(g.db.entry(b.Mesh), pixels)
		if material := g.db.entry(b.Material); material != nil {
			for _, texture := range material.current.deps {
				g.sight(texture, pixels)
			}
		}
		switch {
		case drawn:
			g.addLevels(p, b.Look, finest.Level, worlds, instances)
		case showing != ShowingAsset && showing != ShowingNothing && b.Submesh == 0:
			g.addPlaceholders(p, Draw{Look: b.Look, Buffers: finest, Showing: showing}, fit, worlds, instances)
		}
	}
}

// listSteps finds the ways in which a batch can be drawn more coarsely than m.
func (g *GPU) listSteps(p *Picture, m gpu.Mesh, b *scenegraph.Batch) {
	triangles := trianglesOf(m, b.Submesh)
	g.triangles.Add(0, triangles*int64(b.Count))
	tolerance := max(g.options.Tolerance, 1.0/1024)
	var err float32
	for levels := m.Record.Levels.In(m.Tables); m.Level+1 < len(levels); {
		m.Level++
		if stated := levels[m.Level].Error; stated > 0 {
			err = max(err, stated)
		} else { // it may be unknown
			err = max(err, m.Record.Sphere.Radius*float32(m.Level)/256)
		}
		saves := max(triangles-trianglesOf(m, b.Submesh), 0)
		p.steps, triangles = append(p.steps, coarsening{err / tolerance, saves}), triangles-saves
	}
}

// choose gives each instance of a batch the number of steps that it takes, and returns
// the size on screen of the largest.
func (g *GPU) choose(p *Picture, l *lens, m *asset.Mesh, skinned bool, worlds []simd.Affine, instances []handle.Handle) (pixels float32) {
	p.levels, p.cursors = p.levels[:0], slices.Grow(p.cursors[:0], len(p.steps)+1)[:len(p.steps)+1]
	clear(p.cursors)
	lowest := 0
	if g.options.Tolerance < 0 {
		lowest = 1
	}
	for i := range worlds {
		var center simd.Vec3
		var scale float32
		if w := &worlds[i]; skinned {
			box := g.db.graph.Bounds(instances[i])
			center, scale = box.Center(), box.Extent().Length()/m.Bounds.Extent().Length()
		} else {
			x, y, z := w.Column(0), w.Column(1), w.Column(2)
			center, scale = w.Point(m.Sphere.Center), float32(math.Sqrt(float64(max(x.Dot(x), y.Dot(y), z.Dot(z)))))
		}
		magnified := scale * l.pixelsPerUnit(center, scale*m.Sphere.Radius)
		if size := 2 * m.Sphere.Radius * magnified; size > pixels {
			pixels = min(size, l.most)
		}
		level := int32(0)
		for _, step := range p.steps {
			rung := max(governor.Rung(step.err*magnified), lowest)
			if g.triangles.Add(rung, -step.saves); rung <= g.triangles.Rung {
				level++
			}
		}
		p.levels = append(p.levels, level)
		p.cursors[level]++
	}
	return pixels
}

// addLevels adds a draw for each level that choose has used.
func (g *GPU) addLevels(p *Picture, look scenegraph.Look, finest int, worlds []simd.Affine, instances []handle.Handle) {
	u, end := g.Upload(look.Mesh), len(p.Worlds)
	for steps, count := range p.cursors {
		if p.cursors[steps] = end; count > 0 {
			m, _ := gpu.MeshOf(u, finest+steps)
			g.add(p, Draw{Look: look, Buffers: m, First: end, Count: count})
			end += count
		}
	}
	p.Worlds, p.Instances = slices.Grow(p.Worlds, len(worlds))[:end], slices.Grow(p.Instances, len(worlds))[:end]
	for i, level := range p.levels {
		at := &p.cursors[level]
		p.Worlds[*at], p.Instances[*at] = worlds[i], instances[i]
		*at++
	}
}

func (g *GPU) addPlaceholders(p *Picture, d Draw, fit simd.Affine, worlds []simd.Affine, instances []handle.Handle) {
	d.First, d.Count = len(p.Worlds), len(worlds)
	for i, world := range worlds {
		if d.Skinned {
			fit = fitTo(g.db.graph.Bounds(instances[i]))
		}
		p.Worlds = append(p.Worlds, world.Mul(fit))
	}
	p.Instances = append(p.Instances, instances...)
	d.Mirrored, d.Skinned = d.Mirrored && !d.Skinned, false
	g.triangles.Add(0, trianglesOf(d.Buffers, 0)*int64(d.Count))
	g.add(p, d)
}

func (g *GPU) add(p *Picture, d Draw) {
	m := &d.Buffers
	level := &m.Record.Levels.In(m.Tables)[m.Level]
	d.Indices, d.IndexSize = level.Ranges.In(m.Tables)[d.Submesh], int(level.IndexSize)
	d.Topology = m.Record.Submeshes.In(m.Tables)[d.Submesh].Topology
	g.drawn += trianglesOf(*m, d.Submesh) * int64(d.Count)
	p.Draws = append(p.Draws, d)
}

func trianglesOf(m gpu.Mesh, submesh int) int64 {
	if m.Record.Submeshes.In(m.Tables)[submesh].Topology != asset.Triangles {
		return 0
	}
	return int64(m.Record.Levels.In(m.Tables)[m.Level].Ranges.In(m.Tables)[submesh].Count / 3)
}

// A lens measures things in pixels, for a perspective or a parallel projection.
type lens struct {
	forward      simd.Vec3 // with offset, the row that gives a point's w
	offset, tilt float32   // tilt is the length of forward
	focal        float32   // pixels for one unit, where w is 1
	most         float32   // the size beyond which nothing counts as more visible
}

func newLens(v Viewpoint) lens {
	m, height := &v.ViewProjection, float32(v.Height)
	if v.Height <= 0 {
		height = 1080
	}
	forward, up := simd.Vec3{X: m[3], Y: m[7], Z: m[11]}, simd.Vec3{X: m[1], Y: m[5], Z: m[9]}
	return lens{forward, m[15], forward.Length(), up.Length() * height / 2, 4 * height}
}

// pixelsPerUnit returns the magnification at the nearest point of a sphere.
func (l *lens) pixelsPerUnit(center simd.Vec3, radius float32) float32 {
	return l.focal / max(l.forward.Dot(center)+l.offset-l.tilt*radius, l.tilt*radius/16, 1e-9)
}
