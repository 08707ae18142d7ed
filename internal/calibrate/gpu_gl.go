//go:build gl && cgo

package calibrate

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/glprogram"
)

// An instance is a grid of lit triangles of 8 pixels each, and every other one is in front.
const (
	cells = 128 // a side
	side  = 4 * cells

	vertexShader = `#version 410 core
layout(location = 0) in vec2 position;
out vec3 normal;
void main() {
	normal = vec3(position, 1);
	gl_Position = vec4(position, (gl_InstanceID & 1) * 0.5, 1);
}`
	fragmentShader = `#version 410 core
in vec3 normal;
out vec4 color;
void main() { color = vec4(vec3(normalize(normal).z), 1); }`
)

// measureGPU draws in a context of its own, whose objects end with it.
func measureGPU(m *Machine) error {
	context, err := egl.Open()
	if err != nil {
		return err
	}
	defer context.Close()
	if err := gl.InitWithProcAddrFunc(egl.ProcAddress); err != nil {
		return fmt.Errorf("the driver lacks %w", err)
	}
	m.GPU, m.GPUMemory = gl.GoStr(gl.GetString(gl.RENDERER)), videoMemory()
	glprogram.Use(vertexShader, fragmentShader)
	useTarget()
	rate := triangleRate(useGrid())

	var centre [4]byte
	gl.ReadPixels(side/2, side/2, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(&centre[0]))
	if gl.GetError() != gl.NO_ERROR || centre[0] < 250 {
		return errors.New("the driver did not draw the test picture")
	}
	m.TriangleRate = rate
	return nil
}

// triangleRate doubles the instances until a picture takes long enough to time, and returns the best of a few.
func triangleRate(indices int32) (best int64) {
	const long, mostInstances = 50 * time.Millisecond, 1 << 20
	for instances, samples := int32(2), 0; samples < 4; {
		start := time.Now()
		gl.Clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
		gl.DrawElementsInstanced(gl.TRIANGLES, indices, gl.UNSIGNED_SHORT, nil, instances)
		gl.Finish()
		took := time.Since(start)
		if took < long && instances < mostInstances {
			instances *= 2
			continue
		}
		best, samples = max(best, int64(float64(indices/3)*float64(instances)/took.Seconds())), samples+1
	}
	return best
}

// videoMemory asks in the two ways that drivers offer. One that knows neither leaves the zero.
func videoMemory() int64 {
	const dedicatedNVX, freeForTexturesATI = 0x9047, 0x87FC
	var kib [4]int32
	if gl.GetIntegerv(dedicatedNVX, &kib[0]); kib[0] == 0 {
		gl.GetIntegerv(freeForTexturesATI, &kib[0])
	}
	gl.GetError()
	return int64(max(kib[0], 0)) << 10
}

func useTarget() {
	var name uint32
	gl.GenFramebuffers(1, &name)
	gl.BindFramebuffer(gl.FRAMEBUFFER, name)
	for attachment, format := range map[uint32]uint32{gl.COLOR_ATTACHMENT0: gl.RGBA8, gl.DEPTH_ATTACHMENT: gl.DEPTH_COMPONENT24} {
		gl.GenRenderbuffers(1, &name)
		gl.BindRenderbuffer(gl.RENDERBUFFER, name)
		gl.RenderbufferStorage(gl.RENDERBUFFER, format, side, side)
		gl.FramebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, name)
	}
	gl.Viewport(0, 0, side, side)
	gl.Enable(gl.DEPTH_TEST)
	gl.DepthFunc(gl.LEQUAL)
}

// useGrid returns the number of its indices.
func useGrid() int32 {
	const row = cells + 1
	var positions []float32
	var indices []uint16
	for i := range uint16(row * row) {
		x, y := i%row, i/row
		if positions = append(positions, 2*float32(x)/cells-1, 2*float32(y)/cells-1); x < cells && y < cells {
			indices = append(indices, i, i+1, i+row, i+1, i+row+1, i+row)
		}
	}
	var name uint32
	gl.GenVertexArrays(1, &name)
	gl.BindVertexArray(name)
	gl.GenBuffers(1, &name)
	gl.BindBuffer(gl.ARRAY_BUFFER, name)
	gl.BufferData(gl.ARRAY_BUFFER, 4*len(positions), gl.Ptr(positions), gl.STATIC_DRAW)
	gl.VertexAttribPointerWithOffset(0, 2, gl.FLOAT, false, 0, 0)
	gl.EnableVertexAttribArray(0)
	gl.GenBuffers(1, &name)
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, name)
	gl.BufferData(gl.ELEMENT_ARRAY_BUFFER, 2*len(indices), gl.Ptr(indices), gl.STATIC_DRAW)
	return int32(len(indices))
}
