package atomicfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const prefix, suffix = ".quarry-", ".tmp"

// A temporary is a file that is being written. Where the OS allows, it has no name
// until it is whole, so that a killed process leaves nothing behind.
type temporary struct {
	*os.File
	path  string
	named bool // whether it is at path
}

// newTemporary sets the path even if it fails.
func newTemporary(folder string) (t *temporary, err error) {
	t = &temporary{path: filepath.Join(folder, fmt.Sprintf("%s%016x%s", prefix, rand.Uint64(), suffix))}
	if t.File = openUnnamed(folder, t.path); t.File == nil {
		if t.File, err = os.OpenFile(t.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return t, err
		}
		t.named = true
	}
	claim(t.File)
	return t, nil
}

func (t *temporary) moveTo(path string) error {
	if !t.named {
		if link(t.File, path) == nil {
			return nil
		}
		// A link cannot replace a file.
		if err := link(t.File, t.path); err != nil {
			return &os.PathError{Op: "link", Path: t.path, Err: err}
		}
		t.named = true
	}
	err := rename(t.File, path)
	t.named = err != nil
	return err
}

func (t *temporary) discard() {
	if t.Close(); t.named {
		os.Remove(t.path)
	}
}

// Sweep removes from a folder the temporary files of processes that were killed.
func Sweep(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		if !e.Type().IsRegular() || !strings.HasPrefix(e.Name(), prefix) || !strings.HasSuffix(e.Name(), suffix) {
			continue
		}
		// An empty file may be so new that its maker has yet to claim it.
		if info, err := e.Info(); err == nil && (info.Size() > 0 || time.Since(info.ModTime()) > time.Minute) {
			removeUnclaimed(filepath.Join(folder, e.Name()))
		}
	}
}
