//go:build linux && (amd64 || arm64)

// Refusals times how soon quarry build turns down input that is just past a default limit:
//
//	make build && go run ./bench/refusals bin/quarry [PATTERN]
//
// It prints a line for each input whose name matches. It exits with status 1 if one
// is not refused in the name of its limit. docs/limits.md gives the method.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

const memoryCap = 2 << 30

func main() {
	log.SetFlags(0)
	keep := flag.String("keep", "", "leave the inputs in this `folder`")
	runs := flag.Int("runs", 3, "report the middle of so many runs")
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: refusals QUARRY [PATTERN]")
	}
	pattern, err := regexp.Compile(flag.Arg(1))
	if err == nil {
		err = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memoryCap, Max: memoryCap}) // which is inherited
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-28s %-9s %9s %8s %8s %8s\n", "input", "limit", "MB", "seconds", "CPU", "peak MB")
	failed := false
	for _, in := range inputs {
		if !pattern.MatchString(in.file) {
			continue
		}
		if err := in.report(flag.Arg(0), *keep, max(*runs, 1)); err != nil {
			log.Printf("%s: %.400v", in.file, err)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

// An input is a source that passes one limit, with any files that it refers to.
type input struct {
	file  string
	limit string // its name, or the number of a fixed one
	write func(*folder)
}

type cost struct {
	wall, cpu time.Duration
	peak      int64 // of the larger of the build and its converter
}

func (in input) report(quarry, keep string, runs int) error {
	scratch, err := os.MkdirTemp("", "refusals")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	f := &folder{path: filepath.Join(scratch, "sources")}
	if keep != "" {
		f.path = filepath.Join(keep, in.file)
	}
	f.err = os.MkdirAll(f.path, 0o777)
	f.next("%s", in.file)
	if in.write(f); f.close() != nil {
		return f.err
	}
	syscall.Sync()
	costs := make([]cost, runs)
	for i := range costs {
		if costs[i], err = in.refuse(quarry, f.path, filepath.Join(scratch, fmt.Sprint(i))); err != nil {
			return err
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	c := costs[runs/2]
	fmt.Printf("%-28s %-9s %9.3f %8.2f %8.2f %8d\n", in.file, in.limit, float64(f.size)/1e6, c.wall.Seconds(), c.cpu.Seconds(), c.peak/1e6)
	return nil
}

// refuse runs one build, with a new cache.
func (in input) refuse(quarry, sources, cache string) (cost, error) {
	cmd := exec.Command(quarry, "build", filepath.Join(sources, in.file), "-o", cache+".pak", "--memory-limit", "2GiB", "--time-limit", "30s")
	cmd.Env = append(os.Environ(), "QUARRY_CACHE="+cache)
	start := time.Now()
	said, err := cmd.CombinedOutput()
	wall := time.Since(start)
	if !errors.As(err, new(*exec.ExitError)) || !in.isNamedIn(string(said)) {
		return cost{}, errors.Join(fmt.Errorf("not refused for %s in %v: %s", in.limit, wall, said), err)
	}
	state := cmd.ProcessState
	return cost{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

func (in input) isNamedIn(message string) bool {
	return strings.Contains(message, "the "+in.limit+" limit") || strings.Contains(message, "more than "+in.limit+" deep")
}

// A folder writes files one after another, and keeps the first error. It holds
// little, since a child's peak memory starts from that of this process.
type folder struct {
	path string
	file *os.File
	out  bufio.Writer
	size int64
	err  error
}

// next starts another file.
func (f *folder) next(format string, args ...any) {
	if f.close() == nil {
		f.file, f.err = os.Create(filepath.Join(f.path, fmt.Sprintf(format, args...)))
		f.out.Reset(f.file)
	}
}

func (f *folder) close() error {
	if f.file != nil {
		f.err, f.file = errors.Join(f.err, f.out.Flush(), f.file.Close()), nil
	}
	return f.err
}

func (f *folder) put(format string, args ...any) { f.repeat(1, fmt.Sprintf(format, args...)) }

func (f *folder) repeat(n int, text string) {
	for f.size += int64(n * len(text)); n > 0; n-- {
		_, _ = f.out.WriteString(text) // Flush reports it
	}
}
