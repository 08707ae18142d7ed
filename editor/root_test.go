package editor_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/editor"
)

// secret is in a file that nothing may read or write.
const secret = "-- the key is under the mat"

// newFencedProject returns a project that has links to a folder beside it, and to the secret there.
func newFencedProject(t *testing.T, files ...string) project {
	p := project{t, filepath.Join(t.TempDir(), "project")}
	p.write("../outside/secret.lua", secret)
	for i := 0; i < len(files); i += 2 {
		p.write(files[i], files[i+1])
	}
	p.symlink("../outside", "door")
	p.symlink("../outside/secret.lua", "window.lua")
	return p
}

func (p project) symlink(target, name string) {
	if err := os.Symlink(filepath.FromSlash(target), p.path(name)); err != nil {
		p.Skipf("this system makes no links: %v", err)
	}
	if _, err := os.Lstat(p.path(name)); err != nil {
		p.Skipf("this system only pretends to make links: %v", err)
	}
}

func (p project) expectOutsideUntouched() {
	p.Helper()
	for folder, count := range map[string]int{"..": 2, "../outside": 1} {
		entries, err := os.ReadDir(p.path(folder))
		require.NoError(p, err)
		require.Len(p, entries, count, folder)
	}
	require.Equal(p, secret, p.read("../outside/secret.lua"))
}

func TestNoEditLeavesTheRoot(t *testing.T) {
	t.Setenv("QUARRY_HOME", t.TempDir())
	p := newFencedProject(t, "clean.lua", "a", "edited.lua", "a", "lib/secret.lua", "a", "lib/new.lua", "a")
	e := p.mount(editor.Options{Poll: never})
	for _, name := range []string{"../outside/secret.lua", p.path("../outside/secret.lua"), "door/secret.lua", "window.lua"} {
		_, err := e.EditFile(name)
		assert.Error(t, err, name)
	}

	clean := e.file("clean.lua")
	for _, name := range []string{"edited.lua", "lib/secret.lua", "lib/new.lua"} {
		f := e.file(name)
		e.do("edit", func(tx *editor.Tx) { tx.SetBytes(f, []byte("b")) })
	}
	for name, target := range map[string]string{"clean.lua": "../outside/secret.lua", "edited.lua": "../outside/secret.lua", "lib": "../outside"} {
		require.NoError(t, os.RemoveAll(p.path(name)))
		p.symlink(target, name)
	}
	e.reload()
	assert.Equal(t, "a", string(clean.Bytes()))
	saved, err := e.ForceSave()
	assert.Empty(t, saved)
	assert.ErrorContains(t, err, "edited.lua: path escapes")
	p.expectOutsideUntouched()
}
