package main

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/quarry/quarry/blender"
)

// A release is the content of one system's archive.
type release struct {
	os, arch string
	version  string
	time     time.Time       // of the commit, which every file is given
	files    map[string]file // by their paths within the archive's one folder
}

type file struct {
	data []byte // for a symbolic link, its target
	mode fs.FileMode
}

const (
	plain      fs.FileMode = 0o644
	executable fs.FileMode = 0o755
	link                   = fs.ModeSymlink | 0o777
)

func newRelease(system string, library bool) (*release, error) {
	r := &release{files: map[string]file{}}
	r.os, r.arch, _ = strings.Cut(system, "/")
	scratch, err := os.MkdirTemp("", "quarry-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := r.addProgram(scratch); err != nil {
		return nil, err
	}
	if library {
		if _, err := r.run(true, "make", "lib", "LIB="+filepath.ToSlash(scratch)); err != nil {
			return nil, fmt.Errorf("%w\n(-lib=false leaves the C library out)", err)
		}
	}
	var addon bytes.Buffer
	err = blender.WriteZip(&addon)
	r.files["quarry-blender.zip"] = file{addon.Bytes(), plain}
	return r, errors.Join(err, r.add(".", scratch), r.addNotices(library),
		r.add("LICENSE", "LICENSE"), r.add("README.md", "README.md"), r.add("docs", "docs"),
		r.add("completions/quarry.bash", "internal/cli/shells/quarry.bash"),
		r.add("completions/quarry.fish", "internal/cli/shells/quarry.fish"),
		r.add("completions/_quarry", "internal/cli/shells/quarry.zsh"))
}

func (r *release) name() string {
	return strings.Join([]string{"quarry", r.version, r.os, r.arch}, "_")
}

// addProgram builds quarry into a folder, and takes the version and the time from what Go has stamped it with.
func (r *release) addProgram(folder string) error {
	program := filepath.Join(folder, "quarry")
	if r.os == "windows" {
		program += ".exe"
	}
	stamp := "-buildvcs=auto"
	if exec.Command("git", "status").Run() != nil {
		stamp = "-buildvcs=false"
	}
	if _, err := r.run(false, "go", "build", "-trimpath", stamp, "-ldflags=-s", "-o", program, "./cmd/quarry"); err != nil {
		return err
	}
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return err
	}
	r.version, r.time = cmp.Or(strings.Trim(info.Main.Version, "()"), "devel"), time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			r.time, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return err
}

// run returns the output of a command, in which Go builds for r whatever the user's own settings.
func (r *release) run(cgo bool, name string, args ...string) (string, error) {
	command := exec.Command(name, args...)
	command.Env = append(os.Environ(), "GOOS="+r.os, "GOARCH="+r.arch, "GOAMD64=v1", "GOARM64=v8.0",
		"GOFLAGS=-mod=readonly -buildvcs=false", "GOWORK=off", "CGO_ENABLED=0")
	if cgo {
		command.Env = append(command.Env, "CGO_ENABLED=1")
	}
	var complaints strings.Builder
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, args[0], err, complaints.String())
	}
	return strings.TrimSpace(string(out)), nil
}

// add takes a file, or all but the dot files of a folder. Of their modes, only the kind is kept.
func (r *release) add(name, from string) error {
	return filepath.WalkDir(from, func(at string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || strings.HasPrefix(e.Name(), ".") {
			return err
		}
		within := path.Join(name, filepath.ToSlash(strings.TrimPrefix(at, from)))
		if e.Type() == fs.ModeSymlink {
			target, err := os.Readlink(at)
			r.files[within] = file{[]byte(target), link}
			return err
		}
		f := file{mode: plain}
		if strings.TrimSuffix(within, ".exe") == "quarry" {
			f.mode = executable
		}
		f.data, err = os.ReadFile(at)
		r.files[within] = f
		return err
	})
}
