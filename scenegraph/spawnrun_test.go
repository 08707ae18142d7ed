package scenegraph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/serialize/pak"
)

// The scene is larger than a page of the pools, and each spawn after the first
// starts in slots that have been used before.
func TestRunsOfRowsSpawnAsSingleRowsDo(t *testing.T) {
	tree, random := shapes.New("random", 5000), rand.New(rand.NewPCG(5, 6))
	s := asset.NewScene()
	for i, parent := range tree.Parents {
		n := asset.Node{Parent: uint32(parent + 1), Key: shapes.Key(i), Local: tree.Locals[i]}
		switch random.IntN(300) {
		case 0:
			n.Flags = asset.Hidden
		case 1:
			n.Assets = []asset.Attachment{{Asset: asset.Named("rock.mesh")}}
		case 2:
			n.Detail().Tags = []string{"loot"}
		case 3:
			n.Kind, n.Detail().Prefab = asset.PrefabNode, asset.Named("empty.prefab")
		}
		s.Add(n)
	}
	level, err := s.Draft()
	require.NoError(t, err)
	empty, err := asset.NewScene().Draft()
	require.NoError(t, err)
	d := dbtest.Open(t, db.Options{}, dbtest.Pak(t, pak.Raw, append(library(t), level.As(asset.Named("level.scene")), empty.As(asset.Named("empty.prefab")))...))
	g := d.Scene()
	for range 3 {
		nodes := []handle.Handle{dbtest.Spawn(t, d, "level.scene")}
		children := map[handle.Handle][]handle.Handle{}
		for _, want := range s.Nodes[1:] {
			h, parent := g.Keyed(nodes[0], want.Key), nodes[want.Parent]
			nodes, children[parent] = append(nodes, h), append(children[parent], h)
			require.True(t, g.Local(h) == want.Local && g.Shown(h) == (g.Shown(parent) && want.Flags == 0))
			require.Equal(t, want.Details != nil && want.Details.Tags != nil, len(g.Tags(h)) > 0)
		}
		for row, h := range nodes {
			require.True(t, slices.Equal(children[h], slices.Collect(g.Children(h))[len(s.Nodes[row].Assets):]))
		}
		require.NoError(t, g.Check())
		require.NoError(t, g.Destroy(nodes[2]))
		d.Update()
		require.NoError(t, g.Check())
	}
}
