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

type thread struct {
	id  int
	old unix.CPUSet
}

// bind confines the calling thread to one CPU. It returns nil if it failed.
func bind(cpu int) *thread {
	t := &thread{id: unix.Gettid()}
	if unix.SchedGetaffinity(t.id, &t.old) != nil || !t.move(cpu) {
		return nil
	}
	return t
}

func (t *thread) move(cpu int) bool {
	var one unix.CPUSet
	one.Set(cpu)
	return unix.SchedSetaffinity(t.id, &one) == nil
}

func (t *thread) restore() bool { return unix.SchedSetaffinity(t.id, &t.old) == nil }

// Yield lets any other thread that wants the caller's CPU have it.
func Yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
