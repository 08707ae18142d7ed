package affinity

import (
	"math/bits"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// CPUs are numbered within the process's processor group.
var (
	kernel32                       = windows.NewLazySystemDLL("kernel32.dll")
	getProcessAffinityMask         = kernel32.NewProc("GetProcessAffinityMask")
	getCurrentProcessorNumber      = kernel32.NewProc("GetCurrentProcessorNumber")
	getLogicalProcessorInformation = kernel32.NewProc("GetLogicalProcessorInformation")
	setThreadAffinityMask          = kernel32.NewProc("SetThreadAffinityMask")
	switchToThread                 = kernel32.NewProc("SwitchToThread")
)

// allowed lists the CPUs that the process may use.
func allowed() []int {
	var process, system uintptr
	ok, _, _ := getProcessAffinityMask.Call(uintptr(windows.CurrentProcess()),
		uintptr(unsafe.Pointer(&process)), uintptr(unsafe.Pointer(&system)))
	var ids []int
	for ; ok != 0 && process != 0; process &= process - 1 {
		ids = append(ids, bits.TrailingZeros(uint(process)))
	}
	return ids
}

// current returns the CPU that runs the caller.
func current() int {
	id, _, _ := getCurrentProcessorNumber.Call()
	return int(id)
}

// leadsProcess is false because the process has a mask of its own.
func leadsProcess() bool { return false }

// cores returns a mask of CPUs for each core.
var cores = sync.OnceValue(func() (masks []uintptr) {
	const relationProcessorCore = 0
	info := make([]struct { // SYSTEM_LOGICAL_PROCESSOR_INFORMATION
		mask     uintptr
		relation uint32
		_        [2]uint64
	}, 1024)
	size := uint32(len(info)) * uint32(unsafe.Sizeof(info[0]))
	ok, _, _ := getLogicalProcessorInformation.Call(uintptr(unsafe.Pointer(&info[0])), uintptr(unsafe.Pointer(&size)))
	for _, entry := range info {
		if ok != 0 && entry.mask != 0 && entry.relation == relationProcessorCore {
			masks = append(masks, entry.mask)
		}
	}
	return masks
})

// coreOf names a CPU's core by the first CPU on it.
func coreOf(id int) int {
	for _, mask := range cores() {
		if mask&(1<<id) != 0 {
			return bits.TrailingZeros(uint(mask))
		}
	}
	return id
}

type thread struct {
	handle windows.Handle
	old    uintptr
}

// bind confines the calling thread to one CPU. It returns nil if it failed.
func bind(cpu int) *thread {
	handle, err := windows.OpenThread(windows.THREAD_SET_INFORMATION|windows.THREAD_QUERY_INFORMATION,
		false, windows.GetCurrentThreadId())
	if err != nil {
		return nil
	}
	t := &thread{handle: handle}
	if t.old = t.swap(1 << cpu); t.old == 0 {
		_ = windows.CloseHandle(handle)
		return nil
	}
	return t
}

// swap returns the thread's former mask, or zero if it failed.
func (t *thread) swap(mask uintptr) uintptr {
	old, _, _ := setThreadAffinityMask.Call(uintptr(t.handle), mask)
	return old
}

func (t *thread) move(cpu int) bool { return t.swap(1<<cpu) != 0 }

func (t *thread) restore() bool {
	defer windows.CloseHandle(t.handle)
	return t.swap(t.old) != 0
}

// Yield lets any other thread that wants the caller's CPU have it.
func Yield() { _, _, _ = switchToThread.Call() }
