package cli

import "github.com/quarry/quarry/cook"

type checkCommand struct{ cookFlags }

func (*checkCommand) Help() string {
	return `It also fails a scene that needs more triangles or memory than the profile allows, and names the heaviest assets. Examples:

	quarry check assets
	quarry check assets/levels/hall.scene --profile low`
}

func (c *checkCommand) Run(in *invocation) error {
	options, err := c.options(in)
	if err != nil {
		return err
	}
	r, err := cook.Check(in.ctx, c.Sources, options)
	return c.reportCooking(in, r, err, "ok: "+count(r.Assets, "asset"))
}
