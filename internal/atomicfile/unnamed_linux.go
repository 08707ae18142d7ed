package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

const descriptors = "/proc/self/fd/"

var canLink = sync.OnceValue(func() bool { return unix.Access(descriptors, unix.X_OK) == nil })

// openUnnamed returns a file that can be linked at path but is in no folder yet, or nil.
func openUnnamed(in space, path string) *os.File {
	if !canLink() {
		return nil
	}
	folder, err := folderOf(in, path)
	if err != nil {
		return nil
	}
	defer folder.Close()
	fd, err := unix.Openat(int(folder.Fd()), ".", unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), path)
}

func link(f *os.File, in space, path string) error {
	folder, err := folderOf(in, path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return unix.Linkat(unix.AT_FDCWD, descriptors+strconv.Itoa(int(f.Fd())), int(folder.Fd()), filepath.Base(path), unix.AT_SYMLINK_FOLLOW)
}

// folderOf opens the folder that path is in, which need not be readable.
func folderOf(in space, path string) (*os.File, error) {
	return in.OpenFile(filepath.Dir(path), unix.O_PATH|unix.O_DIRECTORY, 0)
}
