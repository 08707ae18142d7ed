package inspector

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A tile is an asset, a folder, a file with several assets, or all in one of those that
// is too small to show.
type tile struct {
	Label  string    `json:"label"`
	Prefix string    `json:"prefix,omitempty"` // of the names in a folder or a file
	ID     handle.ID `json:"id,omitzero"`
	Type   string    `json:"type"` // that has the most bytes
	Assets int       `json:"assets"`
	Bytes  int64     `json:"bytes"`
	Tiles  []tile    `json:"tiles,omitempty"` // the largest first
}

type treemap struct {
	Root  tile             `json:"root"`
	Types map[string]int64 `json:"types"`
}

// A tiler groups assets by the steps of their names.
type tiler struct {
	measure  func(*db.Info) int64
	smallest int64
}

func (in *Inspector) treemap(r *http.Request) (any, error) {
	const finest, depth = 2000, 3 // a tile is at least one part in finest of the whole
	t := tiler{measure: measures[r.FormValue("measure")]}
	if t.measure == nil {
		return nil, badRequest{fmt.Errorf("there is no measure %q", r.FormValue("measure"))}
	}
	var assets []*counted
	prefix, typeName := r.FormValue("prefix"), r.FormValue("type")
	for _, a := range in.census.current(in.d) {
		if t.measure(&a.Info) > 0 && strings.HasPrefix(a.Name, prefix) && (typeName == "" || a.Type == typeName) {
			assets = append(assets, a)
		}
	}
	root, types := t.sum(assets)
	t.smallest = root.Bytes / finest
	root.Tiles = t.divide(assets, prefix, depth)
	return treemap{root, types}, nil
}

func (t tiler) sum(assets []*counted) (whole tile, types map[string]int64) {
	types = map[string]int64{}
	for _, a := range assets {
		types[a.Type] += t.measure(&a.Info)
	}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		if whole.Bytes += types[name]; types[name] > types[whole.Type] {
			whole.Type = name
		}
	}
	whole.Assets = len(assets)
	return whole, types
}

// divide returns the tiles of assets that are in order of name, and all have the prefix.
func (t tiler) divide(assets []*counted, prefix string, depth int) (tiles []tile) {
	var small []*counted
	for len(assets) > 0 {
		group, bytes := t.firstGroup(assets, prefix)
		if assets = assets[len(group):]; bytes < t.smallest {
			small = append(small, group...)
			continue
		}
		part, _ := t.sum(group)
		if label := group[0].Name; len(group) == 1 {
			part.Label, part.ID = names.Printable(label[len(prefix):]), group[0].ID
		} else {
			part.Prefix = sharedSteps(label, group[len(group)-1].Name)
			if part.Label = names.Printable(part.Prefix[len(prefix):]); depth > 1 {
				part.Tiles = t.divide(group, part.Prefix, depth-1)
			}
		}
		tiles = append(tiles, part)
	}
	if small != nil {
		rest, _ := t.sum(small)
		tiles = append(tiles, rest)
	}
	slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return tiles
}

// firstGroup returns the assets that share the first one's next step after the prefix.
func (t tiler) firstGroup(assets []*counted, prefix string) (group []*counted, bytes int64) {
	first := assets[0]
	end := strings.IndexAny(first.Name[len(prefix):], separators)
	if end < 0 {
		return assets[:1], t.measure(&first.Info)
	}
	n := 0
	for step := first.Name[:len(prefix)+end+1]; n < len(assets) && strings.HasPrefix(assets[n].Name, step); n++ {
		bytes += t.measure(&assets[n].Info)
	}
	return assets[:n], bytes
}

// separators end a folder, and a file before the label of one of its assets.
const separators = "/#"

// sharedSteps returns the whole steps that two names begin with.
func sharedSteps(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:strings.LastIndexAny(a[:n], separators)+1]
}
