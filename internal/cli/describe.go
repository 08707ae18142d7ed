package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
)

// A description is what info says of one asset.
type description struct {
	listing
	Pak          string     `json:"pak"`
	Details      facts      `json:"details"`
	Props        facts      `json:"props"`
	Dependencies []string   `json:"dependencies"`
	Nodes        []treeNode `json:"nodes,omitempty"`
	Costs        costs      `json:"costs"`
}

func describe(d *db.DB, h handle.Handle) (*description, error) {
	info, _ := d.Info(h)
	a := &description{listing: listingOf(info), Pak: info.Pak, Details: detailsOf(d, h), Costs: d.Costs(h), Dependencies: []string{}}
	props, err := d.Props(h)
	if err != nil {
		return nil, err
	}
	for _, prop := range props {
		a.Props = append(a.Props, fact{prop.Name, prop.Value})
	}
	for dep := range d.Scene().Children(h) {
		a.Dependencies = append(a.Dependencies, d.Identify(dep).Name)
	}
	slices.Sort(a.Dependencies)
	a.Dependencies = slices.Compact(a.Dependencies)
	if info.Type == asset.SceneType.Name() {
		var tree sceneTree
		tree, err = treeOf(d, info.Name)
		a.Nodes, a.Costs = tree.Nodes, tree.Costs
	}
	return a, err
}

func (a *description) write(w io.Writer) {
	sizes := fmt.Sprintf("%s, stored in %s", size(a.Bytes), size(a.StoredBytes))
	head := facts{{"name", a.Name}, {"id", a.ID}, {"type", a.Type}, {"pak", a.Pak}, {"data", sizes}}
	slices.Concat(head, a.Details, facts{{"props", a.Props}, {"needs", a.Dependencies}}).write(w)
	if a.Nodes != nil {
		sceneTree{a.Name, a.Nodes, a.Costs}.write(w)
	} else {
		a.Costs.write(w)
	}
}
