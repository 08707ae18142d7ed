package tree

import (
	"io/fs"
	"os"
	"time"
)

// A Stamp is what the file system says of a file without reading it. The zero Stamp is
// that of a file which is not there.
type Stamp struct {
	Mode              fs.FileMode
	Size              int64
	Modified, Changed int64 // in Unix nanoseconds; programs can set the first, but not the second
	Inode             uint64
}

// StampOf returns the stamp of the file at a path of the OS.
func StampOf(path string) Stamp {
	info, _ := os.Stat(path)
	return stampOf(info)
}

func stampOf(info fs.FileInfo) Stamp {
	if info == nil {
		return Stamp{}
	} else if info.IsDir() {
		return Stamp{Mode: fs.ModeDir} // its listing is what counts
	}
	s := Stamp{Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()}
	s.Changed, s.Inode = changeOf(info)
	return s
}

// Settled reports whether a file time is so far before now that any later write must give
// another. File systems count in ticks of up to 16 ms, or else in whole seconds, up to two.
func Settled(fileTime int64, now time.Time) bool {
	tick := 40 * time.Millisecond
	if fileTime%int64(time.Second) == 0 {
		tick += 2 * time.Second
	}
	return now.Sub(time.Unix(0, fileTime)) > tick
}
