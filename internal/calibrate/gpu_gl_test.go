//go:build gl && cgo

package calibrate

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/gltest"
)

func TestTheDriverDrawsTheTestPicture(t *testing.T) {
	gltest.Context(t).Close()
	var m Machine
	require.NoError(t, measureGPU(&m))
	require.NotEmpty(t, m.GPU)
	require.Positive(t, m.TriangleRate)
}
