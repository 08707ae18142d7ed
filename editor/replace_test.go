package editor

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASaveYieldsToOneThatOvertakesIt(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, replace(root, "a.lua", nil, []byte("theirs")))
	require.ErrorIs(t, replace(root, "a.lua", []byte("base"), []byte("mine")), ErrConflict)
	data, err := root.ReadFile("a.lua")
	require.NoError(t, err)
	require.Equal(t, "theirs", string(data))
}
