//go:build !linux

package vmem

func preferHugePages([]byte) {}

// AvoidHugePages has the pages of a mapping brought in and given back one by one.
func AvoidHugePages([]byte) {}

// Discard lets the OS have the pages of b, which starts at a page of a mapped file.
// Here it takes a file's clean pages by itself, when it needs them.
func Discard([]byte) {}

// Populate reads in the pages of b, which starts at a page of a mapped file. If
// the file has shrunk it returns ErrFault.
func Populate(b []byte) error { return touch(b) }
