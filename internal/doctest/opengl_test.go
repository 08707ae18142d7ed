//go:build gl && cgo

package doctest

import "testing"

func TestGoWithOpenGL(t *testing.T) {
	checkGo(t, loadLibrary(t, "gl", "github.com/go-gl/gl/v4.1-core/gl", "github.com/go-gl/glfw/v3.3/glfw"), true)
}
