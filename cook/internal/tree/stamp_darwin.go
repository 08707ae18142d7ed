package tree

import (
	"io/fs"
	"syscall"
)

func changeOf(info fs.FileInfo) (changed int64, inode uint64) {
	s := info.Sys().(*syscall.Stat_t)
	return s.Ctimespec.Nano(), s.Ino
}
