package scenegraph

import (
	"strings"

	"github.com/quarry/quarry/asset"
)

// selectSubtree returns the scene that has only one node of s under its root, with
// all that lies below that node. The selector is its path, unique name or label.
func selectSubtree(s *asset.SceneData, selector string) (asset.SceneColumns, error) {
	top, err := selectRow(s, selector)
	if err != nil {
		return asset.SceneColumns{}, err
	}
	part := asset.NewScene()
	part.Clips = s.Clips
	rows := map[uint32]uint32{}
	for row := top; int(row) < len(s.Nodes); row++ {
		n := s.Nodes[row]
		if parent, inside := rows[n.Parent]; inside || row == top {
			n.Parent = parent
			rows[row] = part.Add(n)
		}
	}
	for _, m := range s.Moves {
		if moved := (asset.Move{Node: rows[m.Node], Parent: rows[m.Parent]}); moved.Node != 0 && moved.Parent != 0 {
			part.Moves = append(part.Moves, moved)
		}
	}
	d, err := part.Draft()
	if err != nil {
		return asset.SceneColumns{}, err
	}
	return asset.SceneType.Record(d).Columns(d.Parts, d.Deps), nil
}

func selectRow(s *asset.SceneData, selector string) (uint32, error) {
	var byPath, byName, byLabel []uint32
	label := asset.KeyOf("node/" + selector)
	matched := make([]int, len(s.Nodes)) // how much of the selector each row's path spells, or -1
	for row := uint32(1); int(row) < len(s.Nodes); row++ {
		n := &s.Nodes[row]
		at := matched[n.Parent]
		if matched[row] = -1; n.Kind != asset.TransformNode {
			continue
		}
		switch {
		case at < 0:
		case n.Name == "":
			matched[row] = at
		case selector[at:] == n.Name:
			byPath = append(byPath, row)
		case strings.HasPrefix(selector[at:], n.Name+"/"):
			matched[row] = at + len(n.Name) + 1
		}
		if n.Name == selector {
			byName = append(byName, row)
		}
		if n.Key == label {
			byLabel = append(byLabel, row)
		}
	}
	for _, found := range [...][]uint32{byLabel, byPath, byName} {
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return 0, &LookupError{Kind: "node", Name: selector, Matches: max(len(byPath), len(byName))}
}
