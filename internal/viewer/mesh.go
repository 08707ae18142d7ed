//go:build gl && cgo

package viewer

import (
	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/opengl"
)

const uvSets = 4

// inputs are those of mesh.vert, by location, with their values where a mesh lacks them.
var inputs = [...]struct {
	semantic asset.Semantic
	set      int
	absent   float32
}{
	{asset.Position, 0, 0}, {asset.Normal, 0, 0}, {asset.Tangent, 0, 0}, {asset.Color, 0, 1},
	{asset.UV, 0, 0}, {asset.UV, 1, 0}, {asset.UV, 2, 0}, {asset.UV, 3, 0},
	{asset.Joints, 0, 0}, {asset.Joints, 1, 0}, {asset.Weights, 0, 0}, {asset.Weights, 1, 0},
}

var components = [...]struct {
	kind       uint32
	normalised bool
}{
	asset.Float32: {gl.FLOAT, false}, asset.Float16: {gl.HALF_FLOAT, false},
	asset.Unorm16: {gl.UNSIGNED_SHORT, true}, asset.Snorm16: {gl.SHORT, true}, asset.Uint16: {gl.UNSIGNED_SHORT, false},
	asset.Unorm8: {gl.UNSIGNED_BYTE, true}, asset.Snorm8: {gl.BYTE, true}, asset.Uint8: {gl.UNSIGNED_BYTE, false},
}

var modes = [...]uint32{asset.Triangles: gl.TRIANGLES, asset.Lines: gl.LINES, asset.Points: gl.POINTS}

// setMesh points the shader at one level of a mesh. Its vertices are used as they were cooked.
func (r *renderer) setMesh(p *program, m gpu.Mesh, skinned bool) {
	gl.BindBuffer(gl.ARRAY_BUFFER, opengl.Name(m.Vertices))
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, opengl.Name(m.Indices))
	var influences [2]int32
	for i, in := range inputs {
		location := uint32(i)
		a, ok := m.Record.Attribute(m.Tables, in.semantic, in.set)
		if !ok {
			gl.DisableVertexAttribArray(location)
			gl.VertexAttrib4f(location, in.absent, in.absent, in.absent, in.absent)
			continue
		}
		c := components[a.Component]
		gl.EnableVertexAttribArray(location)
		gl.VertexAttribPointerWithOffset(location, int32(a.Width), c.kind, c.normalised, int32(m.Record.Stride), uintptr(a.Offset))
		if skinned && in.semantic == asset.Weights {
			influences[in.set] = int32(a.Width)
		}
	}
	gl.Uniform2iv(p.at("influences"), 1, &influences[0])

	bindTexture(deltasUnit, gl.TEXTURE_BUFFER, r.deltas)
	gl.TexBuffer(gl.TEXTURE_BUFFER, gl.RGB32F, opengl.Name(m.Deltas))
	p.setInt("vertexCount", int(m.Record.Levels.In(m.Tables)[m.Level].VertexCount))
	p.setInt("deltasPerVertex", int(m.Record.MorphWidth/3))
}

// drawMesh makes one call, with the material that is set.
func (r *renderer) drawMesh(p *program, c *call) {
	r.setMesh(p, c.Buffers, c.Skinned)
	p.setInt("firstRow", c.firstRow)
	p.setInt("morphs", c.morphs)
	front, index := uint32(gl.CCW), uint32(gl.UNSIGNED_INT)
	if c.Mirrored {
		front = gl.CW
	}
	if c.IndexSize == 2 {
		index = gl.UNSIGNED_SHORT
	}
	gl.FrontFace(front)
	if c.Count == 1 {
		gl.DrawElementsWithOffset(modes[c.Topology], int32(c.Indices.Count), index, uintptr(c.Indices.First)*uintptr(c.IndexSize))
		return
	}
	// DrawElementsInstanced takes its offset as a pointer, and Go aborts if it finds a small one on a stack.
	command := [5]uint32{c.Indices.Count, uint32(c.Count), c.Indices.First}
	gl.BufferData(gl.DRAW_INDIRECT_BUFFER, 4*len(command), gl.Ptr(&command[0]), gl.STREAM_DRAW)
	gl.DrawElementsIndirect(modes[c.Topology], index, nil)
}
