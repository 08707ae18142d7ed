//go:build gl && cgo

package egl_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-gl/gl/v4.1-core/gl"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/testenv"
)

func TestOpenGivesACoreContext(t *testing.T) {
	for range 2 {
		context, err := egl.Open()
		if err != nil {
			testenv.Missing(t, "an OpenGL driver ("+err.Error()+")")
		}
		require.NoError(t, gl.InitWithProcAddrFunc(egl.ProcAddress))
		var major, minor, profile int32
		gl.GetIntegerv(gl.MAJOR_VERSION, &major)
		gl.GetIntegerv(gl.MINOR_VERSION, &minor)
		gl.GetIntegerv(gl.CONTEXT_PROFILE_MASK, &profile)
		require.GreaterOrEqual(t, 10*major+minor, int32(41))
		require.EqualValues(t, gl.CONTEXT_CORE_PROFILE_BIT, profile)
		context.Close()
		context.Close()
		require.Nil(t, gl.GetString(gl.VERSION), "a context is still current")
	}
}

func TestNoDriverSaysWhatToInstall(t *testing.T) {
	if os.Getenv("QUARRY_TEST_NO_DRIVER") != "" {
		_, err := egl.Open()
		fmt.Println(err)
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "QUARRY_TEST_NO_DRIVER=1", "__EGL_VENDOR_LIBRARY_FILENAMES="+filepath.Join(t.TempDir(), "none.json"))
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "install EGL and a driver")
}
