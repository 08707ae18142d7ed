package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/console"
	"github.com/quarry/quarry/editor/inspector"
	"github.com/quarry/quarry/internal/home"
)

type inspectCommand struct {
	liveDBFlags
	Listen string   `placeholder:"[HOST]:PORT" help:"Where to serve. The default is a free port on the loopback interface."`
	Host   []string `placeholder:"NAME" help:"A name or an address by which other machines may reach the page. Whoever can connect then sees it. Repeatable."`
}

func (*inspectCommand) Help() string {
	return `It prints the page's address, and runs until it is interrupted. Without --scene it spawns the main scene; else the .scene files, or failing those the models, as many as fit the budget. Examples:

	quarry inspect game.pak
	quarry inspect assets --scene levels/hall.scene --listen :7070`
}

func (c *inspectCommand) Run(in *invocation) error {
	l, err := c.open(in)
	if err != nil {
		return err
	}
	defer l.Close()
	page := inspector.New(l.DB, inspector.Options{Title: c.title(), Hosts: c.Host})
	defer page.Close()
	url, err := page.Listen(c.Listen)
	if errors.Is(err, inspector.ErrNoHosts) {
		return usageError{fmt.Errorf("--listen: %w, with --host", err)}
	} else if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	l.discover()
	if err := c.spawn(in, l); err != nil {
		return err
	}
	if err := in.print(map[string]string{"url": url}, func(w io.Writer) { fmt.Fprintln(w, url) }); err != nil {
		return err
	}
	const shortest, share = 2 * time.Second, 50 // of the time between two looks for new files
	for nextLook := time.Now().Add(shortest); in.ctx.Err() == nil; <-l.ticks {
		if start := time.Now(); start.After(nextLook) {
			l.discover()
			nextLook = time.Now().Add(max(shortest, share*time.Since(start)))
		}
		l.frame(in.Stderr)
		page.Update()
	}
	return nil
}

func (c *inspectCommand) title() string {
	var titles []string
	for _, source := range c.Sources {
		titles = append(titles, filepath.Base(home.Resolve(source)))
	}
	return strings.Join(titles, ", ")
}

// discover finds the assets of a source folder, which the page shows only from then on.
func (l *liveDB) discover() {
	if l.folder != "" {
		for _, info := range l.List(l.folder, "") {
			_, _ = l.FindID(info.ID) // the editor reports what is wrong with a file
		}
	}
}

func (c *inspectCommand) spawn(in *invocation, l *liveDB) error {
	if c.Scene != nil {
		return c.spawnChosen(in, console.New(l.DB, console.Options{Editor: l.editor}))
	}
	scenes, err := c.defaultScenes(l)
	var troubles []error
	for i, scene := range scenes {
		in.progress.set(i, len(scenes), scene.Name)
		h, _ := l.Load(in.ctx, scene.ID.String()) // a frame reports what has failed
		if i > 0 && l.Metrics().Bytes > int64(c.Budget) {
			l.Release(h)
			in.say("", fmt.Errorf("the budget has room for %d of %s: choose others with --scene, or raise --budget", i, count(len(scenes), "scene")))
			break
		}
		if _, err := l.Spawn(scene.ID.String()); err != nil {
			troubles = append(troubles, err)
		}
		if l.Release(h); in.ctx.Err() != nil {
			return in.ctx.Err()
		}
	}
	in.say("", troubles...)
	return err
}

// defaultScenes returns the main asset if that is a scene, or else the levels, or else the models.
func (c *inspectCommand) defaultScenes(l *liveDB) (scenes []db.Info, err error) {
	main := l.file
	if l.editor == nil {
		main, err = (&pakFlags{Pak: c.Sources[len(c.Sources)-1], Base: c.Sources[:len(c.Sources)-1]}).mainAsset()
	}
	if main != "" {
		h, err := l.Find(main)
		if info, _ := l.Info(h); info.Type == asset.SceneType.Name() {
			scenes = append(scenes, info)
		} else {
			l.Acquire(h)
		}
		return scenes, err
	}
	scenes = l.List(l.folder, asset.SceneType.Name())
	levels := slices.DeleteFunc(slices.Clone(scenes), func(s db.Info) bool { return !strings.EqualFold(filepath.Ext(s.Name), ".scene") })
	if len(levels) > 0 {
		return levels, err
	}
	return scenes, err
}
