package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/names"
)

type watchCommand struct {
	Dir     string        `arg:"" name:"dir" help:"A project's folder, or one within it."`
	Root    string        `placeholder:"DIR" help:"What names are relative to. The default is the nearest folder upward with a quarry.project file, or else DIR."`
	Profile string        `default:"editor" placeholder:"NAME|FILE" help:"editor (the default), desktop, low, or a .profile file."`
	Jobs    uint16        `short:"j" placeholder:"N" help:"How many conversions run at once. The default is one for each CPU."`
	Poll    time.Duration `placeholder:"TIME" help:"Look at the files this often, in place of listening for events."`
	machineFlags
}

func (*watchCommand) Help() string {
	return `It runs until it is interrupted. Games that follow it get each file as it is saved, and the unsaved changes of Blender and of editors. Examples:

	quarry watch assets
	quarry watch assets --profile desktop --poll 1s`
}

func (c *watchCommand) Run(in *invocation) error {
	options, err := c.options(in)
	if err != nil {
		return err
	}
	log := in.startLog()
	var cooked, failures atomic.Int64
	var caughtUp atomic.Bool
	options.Report = func(e editor.Event) {
		switch e.Kind {
		case editor.Warned:
			log.warn(e.Err)
		case editor.Failed:
			failures.Add(1)
			log.say("", e.Err)
		default:
			if cooked.Add(1); caughtUp.Load() {
				log.say("cooked ", errors.New(names.Printable(e.Name)))
			}
		}
	}
	hub, err := editor.Serve(c.Dir, options)
	if err != nil {
		return err
	}
	result := struct {
		Root    string `json:"root"`
		Address string `json:"address"`
	}{hub.Root(), hub.Address()}
	err = in.print(result, func(w io.Writer) { fmt.Fprintf(w, "serving %s at %s\n", names.Printable(result.Root), result.Address) })
	if err == nil {
		hub.CookAll(in.ctx)
		if caughtUp.Store(true); in.ctx.Err() == nil {
			log.say("", fmt.Errorf("%s cooked and %d failed; watching for changes", count(int(cooked.Load()), "source"), failures.Load()))
		}
		<-in.ctx.Done()
	}
	return errors.Join(err, hub.Close())
}

func (c *watchCommand) options(in *invocation) (editor.HubOptions, error) {
	if c.Poll < 0 {
		return editor.HubOptions{}, usageError{errors.New("--poll: it must be more than nothing")}
	}
	if info, err := os.Stat(c.Dir); err == nil && !info.IsDir() {
		return editor.HubOptions{}, about(c.Dir, errors.New("it is not a folder"))
	}
	o, err := (&cookFlags{Root: c.Root, Profile: c.Profile, Jobs: c.Jobs, machineFlags: c.machineFlags}).options(in)
	return editor.HubOptions{Cook: o, Poll: c.Poll}, err
}
