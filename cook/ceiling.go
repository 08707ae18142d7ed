package cook

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// Ceilings bound what scenes cost without spawning them, which would take a prefab's time again for
// every scene that contains it. They count what is hidden, removed, shared or not picked.
type ceilings struct {
	d     *db.DB
	index *pak.Reader
	all   db.Cost // the memory of the whole pak
	known map[handle.ID]db.Cost
}

func newCeilings(d *db.DB, index *pak.Reader) *ceilings {
	c := &ceilings{d: d, index: index, known: map[handle.ID]db.Cost{}}
	for _, info := range d.List("", "") {
		if h, err := d.FindID(info.ID); err == nil {
			own := d.Costs(h)[0]
			c.all.CPUBytes, c.all.GPUBytes = c.all.CPUBytes+own.CPUBytes, c.all.GPUBytes+own.GPUBytes
		}
	}
	return c
}

// of returns at least the triangles of one use of an asset, and the memory of all that it keeps loaded.
func (c *ceilings) of(h handle.Handle) (db.Cost, error) {
	id := c.d.Identify(h).ID
	cost, known := c.known[id]
	if known {
		return cost, nil
	}
	cost = c.d.Costs(h)[0]
	for dep := range c.d.Scene().Children(h) {
		below, err := c.of(dep)
		if err != nil {
			return cost, err
		}
		cost.CPUBytes, cost.GPUBytes = min(cost.CPUBytes+below.CPUBytes, c.all.CPUBytes), min(cost.GPUBytes+below.GPUBytes, c.all.GPUBytes)
	}
	if c.d.Scene().Type(h) == asset.SceneType.ID() {
		var err error
		if cost.Triangles, err = c.triangles(h); err != nil {
			return cost, err
		}
	}
	c.known[id] = cost
	return cost, nil
}

// triangles adds up the meshes and prefabs of a scene whose dependencies are known.
func (c *ceilings) triangles(scene handle.Handle) (sum int64, err error) {
	stored, _ := c.index.FindID(c.d.Identify(scene).ID)
	draft, err := stored.Draft()
	if err != nil {
		return 0, err
	}
	columns := asset.SceneType.Record(draft).Columns(draft.Parts, draft.Deps)
	// No limit bounds the sum, since a pick counts as its whole scene. No true count comes near this.
	const countless = 1 << 61
	for _, a := range columns.Attachments() {
		sum = min(sum+c.known[a.Asset.ID].Triangles, countless)
	}
	for _, details := range columns.Details() {
		sum = min(sum+c.known[details.Prefab.ID].Triangles, countless)
	}
	return sum, nil
}
