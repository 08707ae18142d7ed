package db

import (
	"cmp"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// Detail picks a level of detail for every mesh, and a finest mip for every texture.
// An asset with fewer uses its coarsest. The zero value is full detail.
type Detail struct{ Mesh, Texture int }

// A Bill is the cost of a scene, which is the sum of its items.
type Bill struct {
	Cost
	Items []BillItem // in order of name
}

// A BillItem is one asset's share of a scene: its work for each use, and the memory that no
// item before it has too.
type BillItem struct {
	Asset handle.Handle // zero for the default material
	// Uses counts the instances of a mesh that are not hidden, the submeshes that those
	// draw with a material, or the transforms that have a collider.
	Uses int
	Cost
}

// Bill adds up a transform and all below it, as if all were in view, with every asset that
// they keep loaded. It loads nothing. Only the owner may call it.
func (d *DB) Bill(top handle.Handle, at Detail) (b Bill) {
	uses, plain := d.countUses(top)
	if plain > 0 {
		m := asset.DefaultMaterial()
		b.add(0, plain, Cost{Shader: materialScore(&m, &version{})})
	}
	p, waiting := d.newPricer(), false
	for _, e := range slices.SortedFunc(maps.Keys(uses), func(x, y *entry) int { return cmp.Or(cmp.Compare(x.Name, y.Name), x.ID.Compare(y.ID)) }) {
		layout, level := p.layout(e), at.Mesh
		if e.info.ID == asset.TextureType.ID() {
			level = at.Texture
		}
		c := p.price(e, &layout, level)
		b.add(e.handle, uses[e], c)
		waiting = waiting || layout.Levels > 0 && !c.OnGPU
	}
	b.OnGPU = b.GPUBytes > 0 && !waiting
	return b
}

func (b *Bill) add(h handle.Handle, uses int, c Cost) {
	n := int64(uses)
	c.Vertices, c.Triangles, c.Shader, c.Collider = n*c.Vertices, n*c.Triangles, n*c.Shader, n*c.Collider
	b.Items = append(b.Items, BillItem{h, uses, c})
	b.Cost = Cost{
		Vertices: b.Vertices + c.Vertices, Triangles: b.Triangles + c.Triangles,
		Shader: b.Shader + c.Shader, Collider: b.Collider + c.Collider,
		GPUBytes: b.GPUBytes + c.GPUBytes, TextureBytes: b.TextureBytes + c.TextureBytes,
		CPUBytes: b.CPUBytes + c.CPUBytes, DownloadBytes: b.DownloadBytes + c.DownloadBytes,
	}
}

// countUses finds every asset that a subtree keeps loaded. Plain counts the uses of the default material.
func (d *DB) countUses(top handle.Handle) (uses map[*entry]int, plain int) {
	g, instances, meshes := d.graph, View(d, asset.MeshInstanceType), View(d, asset.MeshType)
	uses = map[*entry]int{}
	var keep func(*entry)
	keep = func(e *entry) {
		if _, known := uses[e]; e != nil && !known {
			uses[e] = 0
			for dep := range e.current.dependencies {
				keep(dep)
			}
		}
	}
	for node := range g.Walk(top) {
		if root, scene := g.Instance(node); root == node {
			keep(d.entry(scene))
		}
		for child := range g.Children(node) {
			if e := d.entry(child); e != nil {
				if keep(e); e.info.ID == asset.ColliderType.ID() {
					uses[e]++
				}
			}
			instance := instances.Get(child)
			if instance == nil {
				continue
			}
			for h := range g.Children(child) {
				keep(d.entry(h))
			}
			if !g.Shown(node) {
				continue
			}
			uses[d.entry(instance.Mesh)]++
			for submesh := range int(meshes.Get(instance.Mesh).Submeshes.Count) {
				if material := d.entry(g.Material(child, submesh)); material != nil {
					uses[material]++
				} else {
					plain++
				}
			}
		}
	}
	return uses, plain
}
