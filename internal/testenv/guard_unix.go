//go:build unix

package testenv

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/quarry/quarry/internal/raw"
)

// Guarded copies items to just before, or just after, a page that faults when touched.
func Guarded[T any](t *testing.T, items []T, atEnd bool) []T {
	t.Helper()
	page, size := os.Getpagesize(), len(raw.Bytes(items))
	m, err := unix.Mmap(-1, 0, raw.Align(size, page)+2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(m)) })
	require.NoError(t, unix.Mprotect(m[:page], unix.PROT_NONE))
	require.NoError(t, unix.Mprotect(m[len(m)-page:], unix.PROT_NONE))
	start := page
	if atEnd {
		start = len(m) - page - size
	}
	return append(raw.Slice[T](m[start : start+size])[:0], items...)
}
