package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/pakset"
	"github.com/quarry/quarry/serialize/pak"
)

type whyCommand struct {
	pakFlags
	Asset string `arg:"" help:"A name or a UUID."`
	Limit int    `default:"20" placeholder:"N" help:"Show at most this many chains (default 20)."`
}

func (*whyCommand) Help() string {
	return `It shows a shortest chain from each asset that nothing refers to, and one through each direct user. Examples:

	quarry why game.pak textures/oak.png
	quarry why patch.pak --base game.pak "models/table.glb#mesh/Top" --limit 100`
}

type whyResult struct {
	Asset   string     `json:"asset"`
	Users   []string   `json:"users"`
	Roots   []string   `json:"roots"`
	Chains  [][]string `json:"chains"`
	Omitted int        `json:"omitted"`
}

func (c *whyCommand) Run(in *invocation) error {
	if c.Limit < 1 {
		return usageError{errors.New("--limit: it must be at least 1")}
	}
	d, err := c.mount(in)
	if err != nil {
		return err
	}
	defer d.Close()
	h, err := find(d, c.Asset)
	if err != nil {
		return err
	}
	paks, err := pakset.Open(c.paths(), pak.Options{})
	if err != nil {
		return err
	}
	defer paks.Close()
	target := d.Identify(h)
	why := pakset.Why(paks, target, c.Limit)
	result := whyResult{target.Name, namesOf(why.Users), namesOf(why.Roots), [][]string{}, why.Omitted}
	for _, chain := range why.Chains {
		result.Chains = append(result.Chains, namesOf(chain))
	}
	return in.print(result, result.write)
}

func (r whyResult) write(w io.Writer) {
	if len(r.Users) == 0 {
		fmt.Fprintf(w, "nothing refers to %s: it is there because its file or folder was built\n", names.Printable(r.Asset))
	}
	for _, chain := range r.Chains {
		fmt.Fprintln(w, printableList(chain, " -> "))
	}
	if r.Omitted > 0 {
		fmt.Fprintf(w, "and more, for %s and %s in all: raise --limit to see them\n", count(len(r.Roots), "root"), count(len(r.Users), "direct user"))
	}
}

// namesOf returns the name of each asset, or its ID if it has none. It never returns nil.
func namesOf(deps []asset.Dep) []string {
	list := make([]string, len(deps))
	for i, dep := range deps {
		if list[i] = dep.Name; dep.Name == "" {
			list[i] = dep.ID.String()
		}
	}
	return list
}

func printableList(list []string, separator string) string {
	printable := make([]string, len(list))
	for i, name := range list {
		printable[i] = names.Printable(name)
	}
	return strings.Join(printable, separator)
}
