package blend_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders/blend"
	"github.com/quarry/quarry/loaders/blend/internal/blendtest"
)

// The tests with a real Blender are in package blender.

var empty = string(blendtest.New("BLENDER-v304").Bytes())

func load(content string) error {
	_, _, err := loadtest.Files{"hall.blend": []byte(content)}.Project(blend.Loader).Load("hall.blend")
	return err
}

func TestAFileOfAnotherKindNeedsNoBlender(t *testing.T) {
	assert.EqualError(t, load("glTF"), "hall.blend: not a .blend file: it lacks Blender's signature")
}

func TestBackupsAreNotClaimed(t *testing.T) {
	loader, err := loadtest.Files{"hall.blend1": []byte("BLENDER-v304")}.Project(blend.Loader).LoaderFor("hall.blend1")
	require.NoError(t, err)
	assert.Nil(t, loader)
}

func TestWithoutBlender(t *testing.T) {
	t.Setenv("QUARRY_BLENDER", filepath.Join(t.TempDir(), "absent"))
	err := load(empty)
	assert.ErrorContains(t, err, "hall.blend: QUARRY_BLENDER: ")
	assert.ErrorContains(t, err, "(ignore ...)")
}

func TestACrashGivesBlendersLastWordsAndLeavesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	program, temporary := filepath.Join(t.TempDir(), "blender"), t.TempDir()
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho out of memory >&2; exit 3\n"), 0o777))
	t.Setenv("QUARRY_BLENDER", program)
	t.Setenv("TMPDIR", temporary)
	assert.EqualError(t, load(empty), "hall.blend: its export by Blender failed (exit status 3): out of memory")
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}
