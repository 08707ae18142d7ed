// Package opengl is a [github.com/quarry/quarry/gpu.Device] for OpenGL 4.1 core and
// later. It works in the engine's own context, and leaves that context's state as it was.
//
// It needs cgo and the gl build tag, and is empty without them:
//
//	go build -tags gl
package opengl
