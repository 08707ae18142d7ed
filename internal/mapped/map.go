//go:build unix || windows

package mapped

import (
	"math"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/quarry/quarry/internal/vmem"
)

// mapFile returns nil for a file that cannot be mapped, which is then read instead.
func mapFile(f *os.File, size int64) []byte {
	if size > math.MaxInt {
		return nil
	}
	m, err := mmap.MapRegion(f, int(size), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil
	}
	vmem.AvoidHugePages(m) // or one small part would keep 2 MiB of its neighbours resident
	return m
}

func unmap(mapping []byte) error {
	if mapping == nil {
		return nil
	}
	return (*mmap.MMap)(&mapping).Unmap()
}
