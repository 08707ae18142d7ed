package editor

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASaveYieldsToOneThatOvertakesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.lua")
	require.NoError(t, replace(path, nil, []byte("theirs")))
	require.ErrorIs(t, replace(path, []byte("base"), []byte("mine")), ErrConflict)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "theirs", string(data))
}
