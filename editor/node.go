package editor

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/simd"
)

// A Node is one row of a scene, apart from its place in the hierarchy. The editor copies
// every node that it is given or gives out, with all that it points to.
type Node struct {
	Name    string
	Local   simd.Transform
	Kind    asset.NodeKind
	Flags   asset.NodeFlags
	Target  asset.Key      // the key by which an override finds its node; zero to go by Name
	Assets  []Attachment   // attached in order, before the row's children
	Details *asset.Details // nil if there are none
}

// An Attachment is an asset under a node.
type Attachment struct {
	asset.Attachment
	// Inline, if not nil, takes the place of Asset: a light, a camera or a collider that is
	// written within the scene.
	Inline *asset.Draft
}

func nodeOf(row document.Node) Node {
	n := Node{Name: row.Name, Local: row.Local, Kind: row.Kind, Flags: row.Flags, Target: row.Target, Details: row.Details}
	for _, a := range row.Assets {
		n.Assets = append(n.Assets, Attachment(a))
	}
	return n
}

func (n Node) row() document.Node {
	row := document.Node{Name: n.Name, Local: n.Local, Kind: n.Kind, Flags: n.Flags, Target: n.Target, Details: n.Details}
	for _, a := range n.Assets {
		row.Assets = append(row.Assets, document.Attachment(a))
	}
	return row
}
