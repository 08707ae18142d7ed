package inspector

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/quarry/quarry/db"
)

// A census is a recent survey of every asset, which all requests share.
type census struct {
	mu      sync.Mutex
	assets  []*counted // in order of name; never changed, only replaced
	expires time.Time
}

type counted struct {
	db.Info
	lower string // the name, for searches
}

// current returns the assets. A survey serves for ten times as long as it took, so that
// however many assets there are, the page leaves the game its CPU.
func (c *census) current(d *db.DB) []*counted {
	const shortest, share = 200 * time.Millisecond, 10
	c.mu.Lock()
	defer c.mu.Unlock()
	if start := time.Now(); start.After(c.expires) {
		infos := d.Survey()
		all := make([]counted, len(infos))
		c.assets = make([]*counted, len(infos))
		for i, info := range infos {
			info.Name = cmp.Or(info.Name, "(unnamed)")
			all[i], c.assets[i] = counted{info, strings.ToLower(info.Name)}, &all[i]
		}
		slices.SortFunc(c.assets, byName)
		c.expires = time.Now().Add(max(shortest, share*time.Since(start)))
	}
	return c.assets
}

func byName(a, b *counted) int {
	if order := strings.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return a.ID.Compare(b.ID)
}

// measures are the ways to size an asset.
var measures = map[string]func(*db.Info) int64{
	"memory":   func(a *db.Info) int64 { return a.CPUShare },
	"size":     func(a *db.Info) int64 { return a.Bytes },
	"download": func(a *db.Info) int64 { return a.DownloadBytes },
	"gpu": func(a *db.Info) int64 {
		if a.State != db.Ready {
			return 0
		}
		return a.GPUBytes
	},
}

// stateOf is an asset's state, with Ready told apart by whether anything holds it.
func stateOf(a *db.Info) string {
	switch {
	case a.State != db.Ready:
		return a.State.String()
	case a.Refs == 0:
		return "cached"
	}
	return "in use"
}
