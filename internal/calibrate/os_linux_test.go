package calibrate

import (
	"fmt"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestMemoryIsWhatTheKernelSays(t *testing.T) {
	text, err := os.ReadFile("/proc/meminfo")
	require.NoError(t, err)
	var kib int64
	_, err = fmt.Sscanf(string(text), "MemTotal: %d kB", &kib)
	require.NoError(t, err)
	bytes, err := memory()
	require.NoError(t, err)
	require.InEpsilon(t, withinCgroup(os.DirFS("/"), kib<<10), bytes, 0.01)
}

func TestAContainerLimitsTheMemory(t *testing.T) {
	root := fstest.MapFS{
		"proc/self/cgroup":             {Data: []byte("0::/a/b\n")},
		"sys/fs/cgroup/a/b/memory.max": {Data: []byte("max\n")},
		"sys/fs/cgroup/a/memory.max":   {Data: []byte("500\n")},
	}
	require.EqualValues(t, 500, withinCgroup(root, 1000))
	require.EqualValues(t, 400, withinCgroup(root, 400))
	require.EqualValues(t, 1000, withinCgroup(fstest.MapFS{}, 1000))
}
