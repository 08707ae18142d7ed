package atomicfile

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFileThatIsOpenIsKept(t *testing.T) {
	path := oldFile(t)
	f, err := os.Open(path)
	require.NoError(t, err)
	defer f.Close()
	require.ErrorContains(t, Update(path, writeNew), path+" cannot be replaced while")
	require.ErrorContains(t, writeIn(path, writeNew), path+" cannot be replaced while")
	holds(t, path, "old")
}
