package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/quarry/quarry/internal/names"
)

type verifyCommand struct{ pakFlags }

func (*verifyCommand) Help() string {
	return `Examples:

	quarry verify game.pak
	quarry verify patch.pak --base game.pak`
}

type verifyResult struct {
	OK     bool     `json:"ok"`
	Assets int      `json:"assets"`
	Errors []string `json:"errors"`
}

func (c *verifyCommand) Run(in *invocation) error {
	var result verifyResult
	d, err := c.mount(in)
	if err == nil {
		defer d.Close()
		result.Assets, err = len(d.List("", "")), d.Verify()
	}
	result.OK, result.Errors = err == nil, messages(err)
	return errors.Join(err, in.print(result, func(w io.Writer) {
		if result.OK {
			fmt.Fprintf(w, "%s: ok, %s\n", names.Printable(c.Pak), count(result.Assets, "asset"))
		}
	}))
}
