package cli

import (
	"fmt"
	"io"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

type lsCommand struct{ pakFlags }

func (*lsCommand) Help() string {
	return `Examples:

	quarry ls game.pak
	quarry ls patch.pak --base game.pak --json`
}

// A listing is what ls says of an asset.
type listing struct {
	Name        string    `json:"name"`
	ID          handle.ID `json:"id"`
	Type        string    `json:"type"`
	Bytes       int64     `json:"bytes"`
	StoredBytes int64     `json:"stored_bytes"`
	GPUBytes    int64     `json:"gpu_bytes"`
}

func listingOf(info db.Info) listing {
	return listing{info.Name, info.ID, info.Type, info.Bytes, info.DownloadBytes, info.GPUBytes}
}

func (c *lsCommand) Run(in *invocation) error {
	d, err := c.mount(in)
	if err != nil {
		return err
	}
	defer d.Close()
	assets := []listing{}
	for _, info := range d.List("", "") {
		assets = append(assets, listingOf(info))
	}
	return in.print(assets, func(w io.Writer) {
		for _, a := range assets {
			fmt.Fprintf(w, "%-15s %10s  %s\n", names.Printable(a.Type), size(a.Bytes), names.Printable(a.Name))
		}
	})
}
