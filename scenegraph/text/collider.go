package text

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/scenegraph/text/internal/hull"
	"github.com/quarry/quarry/serialize/sexpr"
	"github.com/quarry/quarry/simd"
)

var shapes = sexpr.NewKeywords("box", "sphere", "capsule", "hull", "mesh")

// colliderFields returns the measures that c's shape has.
func colliderFields(c *asset.Collider) fields {
	radius := field{"radius", floatsOf(&c.Radius)}
	switch c.Shape {
	case asset.BoxCollider:
		return fields{{"extent", floatsOf(&c.Extent)}}
	case asset.SphereCollider:
		return fields{radius}
	case asset.CapsuleCollider:
		return fields{radius, {"half-height", floatsOf(&c.HalfHeight)}}
	}
	return nil
}

func defaultCollider(shape asset.ColliderShape) *asset.Collider {
	c := &asset.Collider{Shape: shape}
	for _, f := range colliderFields(c) {
		for i := range f.numbers {
			f.numbers[i] = 0.5
		}
	}
	return c
}

func (p *parser) collider() *asset.Draft {
	start := p.Pos()
	d, c := asset.ColliderType.New()
	*c = *defaultCollider(asset.ColliderShape(p.Choice(shapes)))
	measures := colliderFields(c)
	keywords := measures.keywords("material")
	if measures == nil {
		keywords = surfaceKeywords
	}
	var written, borrowed surface
	for keyword := range p.Forms(keywords) {
		switch keyword {
		case "material":
			c.Material = d.AddDep(p.reference(""))
		case "from":
			borrowed = p.meshSurface()
		case "vertex":
			var v simd.Vec3
			p.Floats(&v.X, &v.Y, &v.Z)
			written.vertices = append(written.vertices, v)
		case "triangle":
			for range 3 {
				written.indices = append(written.indices, uint32(p.Int(0, math.MaxUint32)))
			}
		default:
			p.numbers(measures.named(keyword))
		}
	}
	p.FailAt(start, measures.checkNotNegative())
	if measures == nil && p.Err() == nil {
		p.FailAt(start, storeSurface(d, c, written, borrowed))
	}
	return d
}

var surfaceKeywords = sexpr.NewKeywords("from", "material", "vertex...", "triangle...")

// A surface is the geometry of a hull or a mesh collider.
type surface struct {
	vertices []simd.Vec3
	indices  []uint32
}

// meshSurface reads a reference to a mesh, and returns its triangles, joined
// wherever their corners coincide.
func (p *parser) meshSurface() (s surface) {
	d := p.load("mesh")
	if d == nil {
		return s
	}
	mesh, err := asset.ReadMesh(d)
	if err != nil {
		p.Failf("%w: refer to one mesh, as FILE#mesh/NAME", err)
		return s
	}
	positions, numbers := mesh.Levels[0].Positions(), map[simd.Vec3]uint32{}
	for i, indices := range mesh.Levels[0].Indices {
		if mesh.Submeshes[i].Topology != asset.Triangles {
			continue
		}
		for _, index := range indices[:len(indices)/3*3] {
			v := positions[index]
			if _, known := numbers[v]; !known {
				numbers[v], s.vertices = uint32(len(s.vertices)), append(s.vertices, v)
			}
			s.indices = append(s.indices, numbers[v])
		}
	}
	if len(s.indices) == 0 {
		p.Failf("%v has no triangles", d.Dep())
	}
	return s
}

// storeSurface completes a hull or a mesh collider from what its text gave.
func storeSurface(d *asset.Draft, c *asset.Collider, written, borrowed surface) (err error) {
	s := written
	switch {
	case borrowed.vertices != nil && len(written.vertices)+len(written.indices) > 0:
		return errors.New("a collider takes either (from) or its own vertices and triangles, not both")
	case borrowed.vertices != nil:
		s = borrowed
	case written.vertices == nil || (written.indices == nil && c.Shape == asset.MeshCollider):
		return fmt.Errorf(`a %s collider needs a mesh, as (from "FILE#mesh/NAME")`, shapes.Word(int(c.Shape)))
	}
	if c.Shape == asset.HullCollider && written.indices == nil {
		if s.vertices, s.indices, err = hull.Of(s.vertices); err != nil {
			return fmt.Errorf("%w: use a box or a mesh collider", err)
		}
	}
	c.VertexCount, c.Vertices = uint32(len(s.vertices)), d.AddPart(raw.Bytes(s.vertices))
	c.TriangleCount, c.Indices = uint32(len(s.indices)/3), d.AddPart(raw.Bytes(s.indices))
	return builtin.Check(d)
}

func (w printer) collider(d *asset.Draft) {
	c := asset.ColliderType.Record(d)
	measures := colliderFields(c)
	if err := measures.checkNotNegative(); err != nil {
		w.Failf("%w", err)
	}
	w.Open("collider")
	w.Word(shapes.Word(int(c.Shape)))
	w.fields(measures, colliderFields(defaultCollider(c.Shape)))
	w.link("material", c.Material.In(d.Deps))
	if measures == nil {
		if c.TriangleCount == 0 {
			w.Failf("the collider has no triangles")
		}
		for _, v := range raw.Slice[simd.Vec3](c.Vertices.In(d.Parts)) {
			w.floats("vertex", v.X, v.Y, v.Z)
		}
		for triangle := range slices.Chunk(raw.Slice[uint32](c.Indices.In(d.Parts)), 3) {
			w.ints("triangle", triangle...)
		}
	}
	w.Close()
}
