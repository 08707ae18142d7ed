package cli

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/names"
)

type buildCommand struct {
	Output string `short:"o" required:"" placeholder:"OUT.pak" help:"The pak to write. On failure it is untouched."`
	cookFlags
	PatchOf []string `sep:"none" placeholder:"BASE.pak" help:"Write only what differs from this pak. Repeat it for the patches that it has so far, in order."`
	farmFlags
}

func (*buildCommand) Help() string {
	return `Examples:

	quarry build assets -o game.pak
	quarry build assets --patch-of game.pak -o patch.pak
	quarry build assets/levels/hall.scene --root assets --profile low -o hall.pak`
}

func (c *buildCommand) Run(in *invocation) error {
	if c.Output == "" {
		return usageError{errors.New("--output: the name is empty")}
	}
	options, err := c.options(in)
	if err != nil {
		return err
	}
	options.PatchOf = c.PatchOf
	leave, err := c.join(in.ctx, &options)
	if err != nil {
		return err
	}
	r, err := cook.Build(in.ctx, c.Output, c.Sources, options)
	leave(&r)
	return c.reportCooking(in, r, err, fmt.Sprintf("%s: %s, %s,", names.Printable(c.Output), count(r.Assets, "asset")+removals(r.Removed), size(r.Bytes)))
}
