package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/editor/console"
	"github.com/quarry/quarry/internal/home"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

// liveDBFlags are what console and inspect have in common.
type liveDBFlags struct {
	Sources []string      `arg:"" name:"src" help:"Paks, the lowest first; and at most one source folder or file, which lies over them and is reloaded as it changes."`
	Scene   []string      `sep:"none" placeholder:"SCENE" help:"A scene to spawn. Repeatable."`
	Budget  profile.Bytes `default:"512MiB" placeholder:"SIZE" help:"The memory for bulk data (default 512MiB)."`
	Root    string        `placeholder:"DIR" help:"What names are relative to, as for build."`
	Profile string        `default:"editor" placeholder:"NAME|FILE" help:"How sources are cooked: editor (the default), desktop, low, or a .profile file."`
	machineFlags
}

// A liveDB is a database that runs by the clock, as a game's does.
type liveDB struct {
	*db.DB
	editor       *editor.Editor // nil if there are only paks
	folder, file string         // whichever the editor was given, as it is named in its project
	ticks        <-chan time.Time
	framed       time.Time
}

func (f *liveDBFlags) open(in *invocation) (*liveDB, error) {
	if f.Budget == 0 {
		return nil, usageError{errors.New("--budget: it must be more than nothing")}
	}
	l := &liveDB{ticks: time.Tick(time.Second / 60), framed: time.Now()}
	var paks []string
	var source string
	for _, path := range f.Sources {
		switch is, err := isPak(path); {
		case err != nil:
			return nil, about(path, err)
		case is:
			paks = append(paks, path)
		case source != "":
			return nil, usageError{fmt.Errorf("%s and %s are both sources: give one folder that holds them", names.Printable(source), names.Printable(path))}
		default:
			source = path
		}
	}
	options := db.Options{Budget: int64(f.Budget)}
	options.Jobs.NoPin = true
	var err error
	if l.DB, err = in.mount(options, paks); err != nil || source == "" {
		return l, err
	}
	if err = f.mountSource(in, l, source); err != nil {
		l.Close()
	}
	return l, err
}

func (f *liveDBFlags) mountSource(in *invocation, l *liveDB, source string) error {
	cooking, err := (&cookFlags{Root: f.Root, Profile: f.Profile, machineFlags: f.machineFlags}).options(in)
	if err != nil {
		return err
	}
	if l.editor, err = editor.Mount(l.DB, source, editor.Options{Cook: cooking, Link: true}); err != nil {
		return err
	}
	folder, file := source, ""
	if info, err := os.Stat(source); err == nil && !info.IsDir() {
		folder, file = filepath.Split(source)
	}
	name, err := filepath.Rel(home.Resolve(l.editor.Root()), filepath.Join(home.Resolve(folder), file))
	switch {
	case err != nil || !filepath.IsLocal(name):
		return about(source, fmt.Errorf("it is outside the root %s", names.Printable(l.editor.Root())))
	case file == "":
		l.folder = filepath.ToSlash(name)
	default:
		l.file = filepath.ToSlash(name)
		_, err = l.Find(l.file)
	}
	return err
}

// spawnChosen spawns the scenes that the flags name.
func (f *liveDBFlags) spawnChosen(in *invocation, c *console.Console) error {
	if f.Scene == nil {
		return nil
	}
	return c.Run(in.ctx, io.Discard, append([]string{"spawn"}, f.Scene...)...)
}

// isPak goes by a file's extension, or else by how it starts.
func isPak(path string) (bool, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(pak.Magic))))
	return string(start) == pak.Magic || strings.EqualFold(filepath.Ext(path), ".pak"), err
}

// frame updates the database, and writes the news of its sources and its loads.
func (l *liveDB) frame(news io.Writer) {
	now := time.Now()
	l.Animator().Advance(float32(now.Sub(l.framed).Seconds()))
	l.framed = now
	l.Update()
	var problems []error
	for _, event := range l.Events() {
		if info, _ := l.Info(event.Asset); event.Kind == db.AssetFailed {
			problems = append(problems, info.Err)
		}
	}
	if l.editor != nil {
		for _, event := range l.editor.Events() {
			switch event.Kind {
			case editor.Failed:
				problems = append(problems, event.Err)
			case editor.Warned:
				problems = append(problems, fmt.Errorf("warning: %w", event.Err))
			case editor.Changed, editor.Mended:
				fmt.Fprintln(news, event.Kind, names.Printable(event.Name))
			}
		}
	}
	writeErrors(news, "", problems...)
}

func (l *liveDB) Close() (err error) {
	if l.editor != nil {
		err = l.editor.Close()
	}
	return errors.Join(err, l.DB.Close())
}
