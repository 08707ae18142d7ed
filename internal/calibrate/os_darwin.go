package calibrate

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func memory() (int64, error) {
	bytes, err := unix.SysctlUint64("hw.memsize")
	return int64(bytes), err
}

// uncache keeps what is written to a file out of the cache.
func uncache(f *os.File) error {
	_, err := unix.FcntlInt(f.Fd(), unix.F_NOCACHE, 1)
	return errors.Join(err, f.Sync())
}
