//go:build gl && cgo

package db_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/gltest"
)

func init() {
	drivers["OpenGL"] = openGL(opengl.Options{Staging: 1 << 20})
	drivers["OpenGL 4.1"] = openGL(opengl.Options{Plain: true})
}

func openGL(o opengl.Options) driver {
	return func(t testing.TB) *card {
		context := gltest.Context(t)
		d, err := opengl.New(egl.ProcAddress, o)
		require.NoError(t, err)
		return &card{stagingDevice: d, Reader: gltest.Reader{}, lose: context.Close, own: gltest.Reader{}.Objects()}
	}
}
