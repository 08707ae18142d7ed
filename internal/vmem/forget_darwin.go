package vmem

import "golang.org/x/sys/unix"

// forget hands back whole anonymous pages. They may be written again, and until then hold anything.
func forget(b []byte) { _ = unix.Madvise(b, unix.MADV_FREE) }
