package atomicfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// claim has nothing to do: that a file is open is claim enough.
func claim(*os.File) bool { return true }

// removeUnclaimed asks for the file alone, since one that an [os.Root] has opened could be removed.
func removeUnclaimed(path string) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return
	}
	const unshared = 0
	if h, err := windows.CreateFile(name, windows.GENERIC_READ, unshared, nil, windows.OPEN_EXISTING, 0, 0); err == nil {
		_ = windows.CloseHandle(h)
		os.Remove(path)
	}
}

func readyToRename(f *os.File) error { return f.Close() }

// isHeld reports whether a rename has failed because its target is open or read-only.
func isHeld(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
