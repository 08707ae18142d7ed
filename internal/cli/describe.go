package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/facts"
)

// A description is what info says of one asset.
type description struct {
	listing
	Pak          string     `json:"pak"`
	Details      facts.List `json:"details"`
	Props        facts.List `json:"props"`
	Dependencies []string   `json:"dependencies"`
	Nodes        []treeNode `json:"nodes,omitempty"`
	Costs        costs      `json:"costs"`
}

func describe(d *db.DB, h handle.Handle) (*description, error) {
	info, _ := d.Info(h)
	a := &description{listing: listingOf(info), Pak: info.Pak, Details: facts.Of(d, h), Costs: d.Costs(h), Dependencies: []string{}}
	props, err := d.Props(h)
	if err != nil {
		return nil, err
	}
	a.Props = facts.Props(props)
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
	head := facts.List{}.With("name", a.Name).With("id", a.ID).With("type", a.Type).With("pak", a.Pak).With("data", sizes)
	slices.Concat(head, a.Details).With("props", a.Props).With("needs", a.Dependencies).Write(w)
	if a.Nodes != nil {
		sceneTree{a.Name, a.Nodes, a.Costs}.write(w)
	} else {
		a.Costs.write(w)
	}
}
