//go:build gl && cgo

package opengl_test

import (
	"testing"
	"time"

	"github.com/go-gl/gl/v4.1-core/gl"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/opengl"
)

// paths runs a test with all that the driver has, and as on plain OpenGL 4.1.
func paths(t *testing.T, test func(*testing.T, opengl.Options)) {
	t.Run("modern", func(t *testing.T) { test(t, opengl.Options{Staging: 32 << 20}) })
	t.Run("plain", func(t *testing.T) { test(t, opengl.Options{Plain: true}) })
}

func start(t testing.TB, q *gpu.Queue, s gpu.Source, parts [][]byte) *gpu.Upload {
	u, err := q.Add(s)
	require.NoError(t, err)
	u.Supply(parts, nil)
	return u
}

// finish runs frames until u is whole or has failed, with a pause for workers after each.
func finish(t testing.TB, q *gpu.Queue, u *gpu.Upload, budget int64) {
	for u.State() == gpu.Uploading {
		require.NoError(t, q.Update(gpu.Budget{Bytes: budget, Time: time.Hour}))
		time.Sleep(200 * time.Microsecond)
	}
}

func integer(name uint32) (value int32) {
	gl.GetIntegerv(name, &value)
	return value
}
