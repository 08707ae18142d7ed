//go:build !unix

package workers

import (
	"os"
	"os/exec"
)

func connect(cmd *exec.Cmd, in, out *os.File) { cmd.Stdin, cmd.Stdout = in, out }

func parentPipes() (in, out *os.File) {
	out, os.Stdout = os.Stdout, os.Stderr // a loader might print
	return os.Stdin, out
}

func kill(child *os.Process) { _ = child.Kill() }

func exit() { os.Exit(0) }

func residentByOS() (bytes int64, ok bool) { return 0, false }
