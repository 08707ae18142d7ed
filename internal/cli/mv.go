package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/quarry/quarry/cook"
)

type mvCommand struct {
	Old    string `arg:"" help:"A file or a folder. If it has been renamed already, its former path."`
	New    string `arg:"" help:"Its new path, or a folder to move it into."`
	Root   string `placeholder:"DIR" help:"The project's root. The default is the nearest folder upward with a quarry.project file; else the one that has been built; else the current folder."`
	DryRun bool   `short:"n" help:"Show what would be done, and do nothing."`
	Moved  bool   `help:"Take NEW for what OLD was, although OLD is gone and nothing refers to it."`
}

func (*mvCommand) Help() string {
	return `It pins IDs in sidecars and rewrites Quarry's text files, all or nothing. It never overwrites, and refuses to break a path in a model or a shader. Examples:

	quarry mv models/table.glb models/furniture/desk.glb
	quarry mv --root assets assets/kit assets/dungeon --dry-run`
}

type mvResult struct {
	rename
	Root      string   `json:"root"`
	Already   bool     `json:"already_moved"`
	DryRun    bool     `json:"dry_run"`
	Pinned    []string `json:"pinned"`
	Rewritten []string `json:"rewritten"`
	Warnings  []string `json:"warnings"`
}

func (c *mvCommand) Run(in *invocation) error {
	if c.Old == "" || c.New == "" {
		return usageError{errors.New("a path is empty")}
	}
	options := cook.MoveOptions{Options: in.treeOptions(c.Root), DryRun: c.DryRun, Moved: c.Moved}
	if in.Cache != nil {
		options.Cache, _ = in.Cache() // it only helps to guess the root
	}
	r, err := cook.Move(in.ctx, c.Old, c.New, options)
	if err != nil {
		return err
	}
	in.say("warning: ", r.Warnings...)
	result := mvResult{rename{r.Old, r.New}, r.Root, r.Already, c.DryRun, orEmpty(r.Pinned), orEmpty(r.Rewritten), messages(r.Warnings...)}
	return in.print(result, func(w io.Writer) {
		writeRenames(w, "moved", []rename{result.rename})
		writeLabelled(w, "pinned", r.Pinned)
		writeLabelled(w, "rewrote", r.Rewritten)
		if c.DryRun {
			fmt.Fprintln(w, "this was a dry run: nothing has changed")
		}
	})
}
