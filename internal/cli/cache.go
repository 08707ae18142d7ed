package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/names"
)

type cacheCommand struct {
	Action string     `arg:"" optional:"" enum:"show,prune,clear" default:"show" help:"show (the default); prune, down to the limit; or clear."`
	Limit  cacheLimit `name:"cache-limit" default:"10GiB" env:"QUARRY_CACHE_LIMIT" placeholder:"SIZE" help:"The most to keep (default 10GiB)."`
}

func (*cacheCommand) Help() string {
	return `The cache is $QUARRY_CACHE, or else in the user's cache folder. Examples:

	quarry cache
	quarry cache prune --cache-limit 2GiB`
}

type cacheResult struct {
	Dir            string `json:"dir"`
	Entries        int    `json:"entries"`
	Bytes          int64  `json:"bytes"`
	LimitBytes     int64  `json:"limit_bytes"`
	RemovedEntries int    `json:"removed_entries"`
	RemovedBytes   int64  `json:"removed_bytes"`
}

func (c *cacheCommand) Run(in *invocation) error {
	if in.Cache == nil {
		return errors.New("this program has no cache")
	}
	folder, err := in.Cache()
	if err != nil {
		return err
	}
	var left, removed cook.CacheSize
	switch c.Action {
	case "prune":
		left, removed, err = cook.PruneCache(folder, int64(c.Limit))
	case "clear":
		left, removed, err = cook.PruneCache(folder, 0)
	default:
		left, err = cook.MeasureCache(folder)
	}
	if err != nil {
		return about(folder, err)
	}
	return in.print(cacheResult{folder, left.Entries, left.Bytes, int64(c.Limit), removed.Entries, removed.Bytes}, func(w io.Writer) {
		if c.Action != "show" {
			fmt.Fprintf(w, "removed %s, %s\n", count(removed.Entries, "file"), size(removed.Bytes))
		}
		fmt.Fprintf(w, "%s: %s, %s of %s\n", names.Printable(folder), count(left.Entries, "file"), size(left.Bytes), size(int64(c.Limit)))
	})
}
