//go:build unix || windows

package pak

import (
	"os"

	"github.com/edsrzf/mmap-go"
)

// mapFile returns nil for a file that cannot be mapped, which is then read instead.
func mapFile(f *os.File, size int64) []byte {
	m, err := mmap.MapRegion(f, int(size), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil
	}
	return m
}

func unmap(mapping []byte) error {
	if mapping == nil {
		return nil
	}
	return (*mmap.MMap)(&mapping).Unmap()
}
