//go:build peers

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

func textContests() []contest {
	return []contest{{name: "text/100000", peer: "json", setup: func() (*match, error) { return textMatch(100_000) }}}
}

// A jsonNode is a node in the form that suits encoding/json best: one element of
// a flat, unindented array, with fixed-size fields.
type jsonNode struct {
	Name     string     `json:"name"`
	Parent   uint32     `json:"parent"`
	Position [3]float32 `json:"position"`
	Rotation [4]float32 `json:"rotation"`
	Scale    [3]float32 `json:"scale"`
}

// textMatch times canonical text to a checked draft, keys included, against
// decoding the same nodes from JSON into structs.
func textMatch(nodes int) (*match, error) {
	scene := textScene(nodes)
	var asText bytes.Buffer
	if err := text.WriteScene(&asText, scene, text.WriteOptions{}); err != nil {
		return nil, err
	}
	asJSON, err := json.Marshal(jsonNodes(scene))
	if err != nil {
		return nil, err
	}
	var drafts []*asset.Draft
	var decoded []jsonNode
	var ourErr, theirErr error
	return &match{
		ours: func() { drafts, ourErr = text.Read(asset.Named("bench.scene"), asText.Bytes(), nil, asset.Limits{}) },
		theirs: func() {
			decoded = make([]jsonNode, 0, nodes)
			theirErr = json.Unmarshal(asJSON, &decoded)
		},
		check: func() error {
			if err := errors.Join(ourErr, theirErr); err != nil {
				return err
			}
			return sameNodes(drafts[0], decoded)
		},
	}, nil
}

// textScene returns a tree with four children to a node, depth first, in which
// every number is random and so takes all its digits.
func textScene(nodes int) *asset.SceneData {
	random := rand.New(rand.NewPCG(1, 2))
	vector := func(least, most float32) simd.Vec3 {
		number := func() float32 { return least + (most-least)*random.Float32() }
		return simd.Vec3{X: number(), Y: number(), Z: number()}
	}
	scene := asset.NewScene()
	var grow func(parent uint32, i int)
	grow = func(parent uint32, i int) {
		local := simd.Transform{Position: vector(-100, 100), Rotation: simd.AxisAngle(vector(-1, 1), 360*random.Float64()), Scale: vector(0.5, 2)}
		row := scene.Add(asset.Node{Parent: parent, Name: fmt.Sprintf("node%d", i), Local: local})
		for child := 4*i + 1; child <= 4*i+4 && child < nodes; child++ {
			grow(row, child)
		}
	}
	grow(0, 0)
	return scene
}

func jsonNodes(scene *asset.SceneData) []jsonNode {
	var nodes []jsonNode
	for _, n := range scene.Nodes[1:] {
		p, q, s := n.Local.Position, n.Local.Rotation, n.Local.Scale
		nodes = append(nodes, jsonNode{n.Name, n.Parent, [3]float32{p.X, p.Y, p.Z}, [4]float32{q.X, q.Y, q.Z, q.W}, [3]float32{s.X, s.Y, s.Z}})
	}
	return nodes
}

func sameNodes(d *asset.Draft, theirs []jsonNode) error {
	scene, err := asset.ReadScene(d)
	if err != nil {
		return err
	}
	ours := jsonNodes(scene)
	if len(ours) != len(theirs) {
		return fmt.Errorf("%d nodes from text and %d from JSON", len(ours), len(theirs))
	}
	for i := range ours {
		if ours[i] != theirs[i] {
			return fmt.Errorf("node %d is %v from text and %v from JSON", i, ours[i], theirs[i])
		}
	}
	return nil
}
