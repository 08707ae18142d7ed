// Package gltest gives tests a real OpenGL driver, and looks into it. It needs cgo and the tag gl.
package gltest
