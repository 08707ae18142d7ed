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
}

func (*buildCommand) Help() string {
	return `Examples:

	quarry build assets -o game.pak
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
	r, err := cook.Build(in.ctx, c.Output, c.Sources, options)
	return in.reportCooking(r, err, fmt.Sprintf("%s: %s, %s,", names.Printable(c.Output), count(r.Assets, "asset"), size(r.Bytes)))
}
