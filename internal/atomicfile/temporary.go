package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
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
	in    space
	path  string
	named bool // whether it is at path
}

func newTemporary(in space, folder string) (t *temporary, err error) {
	t = &temporary{in: in, path: filepath.Join(folder, fmt.Sprintf("%s%016x%s", prefix, rand.Uint64(), suffix))}
	if t.File = openUnnamed(in, t.path); t.File == nil {
		if t.File, err = in.OpenFile(t.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, err
		}
		t.named = true
	}
	claim(t.File)
	return t, nil
}

// equals reports whether t is known to hold what the file at path does.
func (t *temporary) equals(path string) bool {
	old, err := t.in.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return false
	}
	defer old.Close()
	const piece = 1 << 18
	a, b := make([]byte, piece), make([]byte, piece)
	for offset := int64(0); ; offset += piece {
		m, errA := t.ReadAt(a, offset)
		n, errB := old.ReadAt(b, offset)
		if same := bytes.Equal(a[:m], b[:n]); !same || errA != nil || errB != nil {
			return same && errors.Is(errA, io.EOF) && errors.Is(errB, io.EOF)
		}
	}
}

func (t *temporary) moveTo(path string) error {
	if !t.named {
		if link(t.File, t.in, path) == nil {
			return nil
		}
		// A link cannot replace a file.
		if err := link(t.File, t.in, t.path); err != nil {
			return &os.PathError{Op: "link", Path: t.path, Err: err}
		}
		t.named = true
	}
	if err := readyToRename(t.File); err != nil {
		return err
	}
	err := t.in.Rename(t.path, path)
	t.named = err != nil
	return err
}

func (t *temporary) discard() {
	if t.Close(); t.named {
		_ = t.in.Remove(t.path) // or else a Sweep will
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
