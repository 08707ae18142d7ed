package calibrate

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func memory() (int64, error) {
	var info unix.Sysinfo_t
	if err := unix.Sysinfo(&info); err != nil {
		return 0, err
	}
	return withinCgroup(os.DirFS("/"), int64(uint64(info.Totalram)*uint64(info.Unit))), nil //nolint:unconvert // it has 32 bits on some machines
}

// withinCgroup lowers bytes to the limit of the process's container, if it has one.
func withinCgroup(root fs.FS, bytes int64) int64 {
	limits := []string{"sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes"}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		group, unified := strings.CutPrefix(strings.TrimSpace(line), "0::/")
		for ; unified && group != "." && group != "/"; group = path.Dir(group) {
			limits = append(limits, path.Join("sys/fs/cgroup", group, "memory.max"))
		}
	}
	for _, name := range limits {
		text, _ := fs.ReadFile(root, name)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit > 0 {
			bytes = min(bytes, limit)
		}
	}
	return bytes
}

// uncache has the next read of a file go to the disk.
func uncache(f *os.File) error {
	var system unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &system) == nil && system.Type == unix.TMPFS_MAGIC {
		return errors.New("that folder is in memory: name one on the disk with --disk")
	}
	return errors.Join(f.Sync(), unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED))
}
