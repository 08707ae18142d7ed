package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A sceneTree is a scene as it spawns, with its prefabs expanded.
type sceneTree struct {
	Name  string     `json:"name"`
	Nodes []treeNode `json:"nodes"` // depth-first, from the scene's root
	Costs costs      `json:"costs"`
}

type treeNode struct {
	Name   string   `json:"name"`
	Depth  int      `json:"depth"`
	Hidden bool     `json:"hidden,omitempty"`
	Prefab string   `json:"prefab,omitempty"` // the scene of which it is an instance's root
	Assets []string `json:"assets,omitempty"`
}

func treeOf(d *db.DB, scene string) (sceneTree, error) {
	d.SetStreaming(false) // the structure needs no bulk data
	root, err := d.Spawn(scene)
	if err != nil {
		return sceneTree{}, err
	}
	tree := sceneTree{Name: scene, Costs: sceneCosts(d, root)}
	g, depths := d.Scene(), map[handle.Handle]int{}
	for h := range g.Walk(root) {
		node := treeNode{Name: g.Name(h), Depth: depths[g.Parent(h)], Hidden: g.Hidden(h)}
		depths[h] = node.Depth + 1
		if top, prefab := g.Instance(h); top == h && h != root {
			node.Prefab = d.Identify(prefab).Name
		}
		for child := range g.Children(h) {
			if instance := db.Get(d, asset.MeshInstanceType, child); instance != nil {
				child = instance.Mesh
			}
			if !g.Has(child) {
				node.Assets = append(node.Assets, d.Identify(child).Name)
			}
		}
		tree.Nodes = append(tree.Nodes, node)
	}
	return tree, g.Destroy(root)
}

func (t sceneTree) write(w io.Writer) {
	const deepest = 40 // beyond this, a number stands in for the indentation
	fmt.Fprintln(w)
	for _, node := range t.Nodes {
		line := strings.Repeat("  ", min(node.Depth, deepest))
		if node.Depth > deepest {
			line += fmt.Sprintf("(depth %d) ", node.Depth)
		}
		switch {
		case node.Depth == 0:
			line += names.Printable(t.Name)
		case node.Prefab != "":
			line += strings.TrimSpace(names.Printable(node.Name) + " (prefab " + names.Printable(node.Prefab) + ")")
		default:
			line += names.Printable(cmp.Or(node.Name, "(unnamed)"))
		}
		if node.Hidden {
			line += " (hidden)"
		}
		for _, name := range node.Assets {
			line += "  [" + names.Printable(name) + "]"
		}
		fmt.Fprintln(w, line)
	}
	t.Costs.write(w)
}
