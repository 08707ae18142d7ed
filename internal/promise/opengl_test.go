//go:build gl && cgo

package promise

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/compiled"
)

func TestOpenGL(t *testing.T) {
	pkg, err := compiled.Load(t, "gl").Import(compiled.Module + "/gpu/opengl")
	require.NoError(t, err)
	keep(t, "opengl.txt", goFacts(pkg))
}
