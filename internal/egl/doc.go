// Package egl makes an OpenGL context that needs no display, for tests and screenshots.
// It is empty without cgo and the gl build tag, and works only on Linux.
package egl
