//go:build !linux && !darwin

package tree

import "io/fs"

func changeOf(info fs.FileInfo) (changed int64, inode uint64) { return info.ModTime().UnixNano(), 0 }
