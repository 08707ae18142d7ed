//go:build gl && cgo

package viewer

import (
	"errors"
	"fmt"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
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

	programs     map[variant]*program
	samplers     *samplerCache
	shadow       *shadowMap
	rows, deltas uint32 // buffer textures
	rowBuffer    uint32

	lighting lighting
	plan     plan
}

// A variant is a fragment shader that is compiled for one set of maps.
type variant struct {
	shader string
	maps   uint
}

const surfaceShader, shadowShader = "surface.frag", "shadow.frag"

func newRenderer(d *db.DB, g *db.GPU) *renderer {
	r := &renderer{
		db: d, gpu: g, programs: map[variant]*program{}, samplers: newSamplerCache(), shadow: newShadowMap(),
		rows: generate(gl.GenTextures), deltas: generate(gl.GenTextures), rowBuffer: generate(gl.GenBuffers),
		plan: plan{db: d, gpu: g, inView: map[handle.Handle]bool{}},
	}
	gl.BindBuffer(gl.TEXTURE_BUFFER, r.rowBuffer)
	bindTexture(rowsUnit, gl.TEXTURE_BUFFER, r.rows)
	gl.TexBuffer(gl.TEXTURE_BUFFER, gl.RGBA32F, r.rowBuffer)
	gl.BindBuffer(gl.DRAW_INDIRECT_BUFFER, generate(gl.GenBuffers))
	gl.BindVertexArray(generate(gl.GenVertexArrays))
	gl.BlendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE)
	gl.DepthFunc(gl.LEQUAL)
	gl.PolygonOffset(1.5, 1)
	gl.PointSize(3)
	return r
}

// draw renders the sun's shadows, and then the scene, as the plan has seen it from v.
func (r *renderer) draw(c *canvas, v view) (err error) {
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
		gl.Enable(gl.POLYGON_OFFSET_FILL)
		err = errors.Join(r.pass(shadowShader, v, r.plan.seen), r.pass(shadowShader, v, r.plan.unseen))
		gl.Disable(gl.POLYGON_OFFSET_FILL)
	}
	c.begin(background)
	err = errors.Join(err, r.pass(surfaceShader, v, r.plan.seen))
	c.end()
	gl.Disable(gl.DEPTH_TEST)
	return err
}

// pass makes some calls with one shader.
func (r *renderer) pass(shader string, v view, calls []call) (err error) {
	var p *program
	var last *call
	for i := range calls {
		c := &calls[i]
		m, slots := materialOf(r.db, c.Material, c.Showing), mapSlots[:]
		if shader == shadowShader {
			if slots = nil; blended(m) {
				continue
			} else if m.Alpha == asset.Mask {
				slots = alphaSlots
			}
		}
		if last == nil || c.Material != last.Material || c.Showing != last.Showing {
			maps := r.bindMaps(c.Material, m, slots)
			if p, err = r.use(variant{shader, maps.bound}, v, p); err != nil {
				return err
			}
			maps.set(p)
			setMaterial(p, m)
			enable(gl.CULL_FACE, shader == surfaceShader && m.Flags&asset.DoubleSided == 0) // either side casts a shadow
		}
		r.drawMesh(p, c)
		last = c
	}
	return nil
}

// use changes from the current program, if need be, and gives the new one what is the same for the whole pass.
func (r *renderer) use(key variant, v view, current *program) (p *program, err error) {
	if p = r.programs[key]; p == nil {
		if p, err = link(fmt.Sprintf("#define BOUND %d\n", key.maps), "mesh.vert", "material.glsl", key.shader); err != nil {
			return nil, err
		}
		r.programs[key] = p
	}
	if p == current {
		return p, nil
	}
	gl.UseProgram(p.name)
	p.setInt("rows", rowsUnit)
	p.setInt("deltas", deltasUnit)
	if key.shader == shadowShader {
		p.setMat4("viewProjection", r.shadow.matrix)
	} else {
		v.set(p)
		r.lighting.set(p)
		r.shadow.set(p)
	}
	return p, nil
}
