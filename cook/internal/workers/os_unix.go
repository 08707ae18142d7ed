//go:build unix

package workers

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// The pipes are not the standard streams, which a loader might print to.
const inFD, outFD = 3, 4

// connect also gives the child a process group of its own. So Ctrl-C reaches only the
// parent, and the programs that a loader starts can be ended along with it.
func connect(cmd *exec.Cmd, in, out *os.File) {
	cmd.ExtraFiles, cmd.Stdout = []*os.File{in, out}, cmd.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

func parentPipes() (in, out *os.File) {
	for _, fd := range [...]int{inFD, outFD} {
		var info syscall.Stat_t
		if syscall.Fstat(fd, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFIFO {
			return nil, nil // which fail when used
		}
		syscall.CloseOnExec(fd)
	}
	// Printing to a dead parent must not end the child before it has tidied up. Unlike Ignore, this is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return os.NewFile(inFD, "parent"), os.NewFile(outFD, "parent")
}

// kill must come before the child is waited for, while its number is still its own.
func kill(child *os.Process) { _ = syscall.Kill(-child.Pid, syscall.SIGKILL) }

func exit() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL) // fails unless this process leads a group
	os.Exit(0)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func residentByOS() (bytes int64, ok bool) {
	var mapped, pages int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, err := fmt.Sscan(string(statm), &mapped, &pages)
	return pages * int64(os.Getpagesize()), err == nil && pages > 0
}
