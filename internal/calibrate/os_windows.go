package calibrate

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func memory() (int64, error) {
	var status struct { // MEMORYSTATUSEX
		length, _ uint32
		physical  uint64
		_         [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	ok, _, err := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status)))
	if ok == 0 {
		return 0, err
	}
	return int64(status.physical), nil
}

func uncache(*os.File) error { return errors.New("that needs Linux or macOS") }
