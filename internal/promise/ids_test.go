package promise

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
)

// The values here were worked out in Python, by the formulas in docs/compatibility.md.

func TestIDsOfAssets(t *testing.T) {
	for name, id := range map[string]string{
		"level.glb":                 "e0411b10-9bd5-5eb9-8a09-c96c8b8083f2",
		`Models\Table.GLB#mesh/Top`: "282853e7-94e5-5cd5-949d-599c367c1c06",
		"Straße/CAFE\u0301.png":     "5b92f0ec-2bb4-59fb-a711-bde888362883",
		"a.glb#node/Tu\u0308r.2":    "74349f2a-0a7c-508b-938a-c515a6ac1396",
	} {
		assert.Equal(t, id, asset.Named(name).ID.String(), name)
	}
}

func TestKeysAndIDsOfNodes(t *testing.T) {
	assert.Equal(t, asset.Key(0xce9141052a4e8d1a), asset.KeyOf("node/Door"))
	assert.Equal(t, asset.Key(0xe996578c4fb79d21), asset.KeyOf("node/Tu\u0308r"))

	d := dbtest.With(t, slices.Concat(
		dbtest.Text(t, "hall.scene", `(scene (transform "table" (transform "leg") (transform "leg") (prefab "lamp.prefab")))`),
		dbtest.Text(t, "lamp.prefab", `(prefab (transform "bulb"))`))...)
	var nodes []string
	g := d.Scene()
	for node := range g.Walk(dbtest.Spawn(t, d, "hall.scene")) {
		nodes = append(nodes, fmt.Sprintf("%016x %v", uint64(g.Key(node)), g.ID(node)))
	}
	assert.Equal(t, []string{
		"0000000000000000 ce6d4148-b362-571c-9764-88df90ecd490",
		"000d320a06dfd331 18f96387-9bba-5eaa-baf8-787daf9292d4",
		"6f554c0f25fc86f7 112d343e-3b51-57d9-bb4a-d892c5de88e3",
		"ecf1873651734fc5 f629c7fd-76d4-5375-ac17-fb7d4a02a128",
		"e9f1bb2aa44bba55 586e3eb0-06eb-585f-86e0-6be97509ab3c",
		"9a95a0ad855eb339 44233c95-c10a-51d0-959b-42418c4682cc",
	}, nodes)
	assert.Equal(t, "d73c3a03-7644-584c-82cb-b058daf4fded", g.ID(dbtest.Spawn(t, d, "hall.scene")).String())
}
