package vmem

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Advice is only advice: where the kernel declines it, everything still works.

func preferHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }

// AvoidHugePages has the pages of a mapping brought in and given back one by one.
func AvoidHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_NOHUGEPAGE) }

// Discard hands the pages of b, which starts at a page of a mapped file, back to the
// OS. They come back when they are touched.
func Discard(b []byte) { _ = unix.Madvise(b, unix.MADV_DONTNEED) }

// forget hands back whole anonymous pages. They may be written again, and until then hold anything.
func forget(b []byte) { Discard(b) }

// Populate reads in the pages of b, which starts at a page of a mapped file. If
// the file has shrunk it returns ErrFault.
func Populate(b []byte) error {
	switch err := unix.Madvise(b, unix.MADV_POPULATE_READ); {
	case err == nil:
		return nil
	case errors.Is(err, unix.EFAULT):
		return ErrFault
	}
	return touch(b)
}
