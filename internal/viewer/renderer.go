//go:build gl && cgo

package viewer

import (
	"errors"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

var background = [3]float32{0.028, 0.032, 0.042}

// A renderer draws a database's scene. Its OpenGL objects last as long as the context.
type renderer struct {
	db    *db.DB
	gpu   *db.GPU
	whole simd.Sphere // the scene
	stops float64     // of exposure

	surface, depth *program
	samplers       *samplerCache
	shadow         *shadowMap
	rows, deltas   uint32 // buffer textures
	rowBuffer      uint32

	lighting lighting
	plan     plan
}

func newRenderer(d *db.DB, g *db.GPU) (*renderer, error) {
	surface, err1 := link("mesh.vert", "material.glsl", "surface.frag")
	depth, err2 := link("mesh.vert", "material.glsl", "shadow.frag")
	r := &renderer{
		db: d, gpu: g, surface: surface, depth: depth, samplers: newSamplerCache(), shadow: newShadowMap(),
		rows: generate(gl.GenTextures), deltas: generate(gl.GenTextures), rowBuffer: generate(gl.GenBuffers),
		plan: plan{db: d, gpu: g, inView: map[handle.Handle]bool{}},
	}
	gl.BindBuffer(gl.TEXTURE_BUFFER, r.rowBuffer)
	bindTexture(rowsUnit, gl.TEXTURE_BUFFER, r.rows)
	gl.TexBuffer(gl.TEXTURE_BUFFER, gl.RGBA32F, r.rowBuffer)
	gl.BindVertexArray(generate(gl.GenVertexArrays))
	gl.BlendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE)
	gl.DepthFunc(gl.LEQUAL)
	gl.PolygonOffset(1.5, 1)
	gl.PointSize(3)
	return r, errors.Join(err1, err2)
}

// draw renders the sun's shadows, and then the scene, as the plan has seen it from v.
func (r *renderer) draw(c *canvas, v view) {
	r.lighting.gather(r.db, r.whole, v.focus, r.stops)
	toSun, sunny := r.lighting.sun()
	if r.shadow.texel = 0; sunny {
		r.shadow.aim(toSun, r.whole, v.focus)
		r.plan.addCasters(r.shadow.matrix.Frustum())
	}
	if rows := r.plan.rows; len(rows) > 0 {
		gl.BindBuffer(gl.TEXTURE_BUFFER, r.rowBuffer)
		gl.BufferData(gl.TEXTURE_BUFFER, 16*len(rows), gl.Ptr(&rows[0][0]), gl.STREAM_DRAW)
	}

	gl.Enable(gl.DEPTH_TEST)
	if sunny {
		r.shadow.begin()
		gl.UseProgram(r.depth.name)
		gl.Enable(gl.POLYGON_OFFSET_FILL)
		r.pass(r.depth, r.shadow.matrix, r.plan.seen)
		r.pass(r.depth, r.shadow.matrix, r.plan.unseen)
		gl.Disable(gl.POLYGON_OFFSET_FILL)
	}
	c.begin(background)
	gl.UseProgram(r.surface.name)
	v.set(r.surface)
	r.lighting.set(r.surface)
	r.shadow.set(r.surface)
	r.pass(r.surface, v.matrix, r.plan.seen)
	c.end()
	gl.Disable(gl.DEPTH_TEST)
}

// pass makes some calls with the program that is in use.
func (r *renderer) pass(p *program, viewProjection simd.Mat4, calls []call) {
	p.setInt("rows", rowsUnit)
	p.setInt("deltas", deltasUnit)
	p.setMat4("viewProjection", viewProjection)
	var last *call
	for i := range calls {
		c := &calls[i]
		m := materialOf(r.db, c.Material, c.Showing)
		if p == r.depth && blended(m) {
			continue
		}
		if last == nil || c.Material != last.Material || c.Showing != last.Showing {
			r.setMaterial(p, c.Material, m)
		}
		if p == r.depth { // a wall casts a shadow from either side
			gl.Disable(gl.CULL_FACE)
		}
		r.drawMesh(p, c)
		last = c
	}
}
