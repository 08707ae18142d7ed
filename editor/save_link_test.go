package editor

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/wiring"
)

// The links are there when put begins, as if they had been made just after the save's own check.
func TestALinkMadeDuringASaveDoesNotLeadItOut(t *testing.T) {
	outside := t.TempDir()
	secret := filepath.Join(outside, "a.lua")
	require.NoError(t, os.WriteFile(secret, []byte("old"), 0o666))
	root, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer root.Close()
	if root.Symlink(outside, "door") != nil || root.Symlink(secret, "window.lua") != nil {
		t.Skip("this system makes no links")
	}
	for _, name := range []string{"window.lua", "door/a.lua", "door/new/b.lua"} {
		err := put(root, wiring.SourceFile{Path: name, Data: []byte("new")}, wiring.SourceFile{Path: name, Data: []byte("old")})
		require.ErrorContains(t, err, "path escapes", name)
	}
	require.NoDirExists(t, filepath.Join(outside, "new"))
	data, err := os.ReadFile(secret)
	require.NoError(t, err)
	require.Equal(t, "old", string(data))
}
