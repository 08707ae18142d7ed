package affinity

import (
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// allowed lists the CPUs that the calling thread may use.
func allowed() []int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return nil
	}
	var ids []int
	for id, n := 0, set.Count(); len(ids) < n; id++ {
		if set.IsSet(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// current returns the CPU that runs the caller, or -1.
func current() int {
	var id uint32
	if _, _, errno := unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&id)), 0, 0); errno != 0 {
		return -1
	}
	return int(id)
}

// leadsProcess reports whether the caller is on the main thread, whose ID is the
// process's.
func leadsProcess() bool { return unix.Gettid() == unix.Getpid() }

// coreOf names a CPU's core by the first CPU on it.
func coreOf(id int) int {
	list, err := os.ReadFile("/sys/devices/system/cpu/cpu" + strconv.Itoa(id) + "/topology/thread_siblings_list")
	if end := strings.IndexAny(string(list), ",-\n"); err == nil && end > 0 {
		if first, err := strconv.Atoi(string(list[:end])); err == nil {
			return first
		}
	}
	return id
}

// bind confines the calling thread to one CPU. It returns the function that undoes
// this, or nil if it failed.
func bind(id int) (restore func() bool) {
	var old, one unix.CPUSet
	one.Set(id)
	if unix.SchedGetaffinity(0, &old) != nil || unix.SchedSetaffinity(0, &one) != nil {
		return nil
	}
	return func() bool { return unix.SchedSetaffinity(0, &old) == nil }
}
