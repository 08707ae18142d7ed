package db

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/handle"
)

// A Cost is what an asset or a scene asks of a device. docs/budgets.md has the formulas.
type Cost struct {
	// The work, which counts for each use.
	Vertices  int64 `json:"vertices"`
	Triangles int64 `json:"triangles"`
	Shader    int64 `json:"shader_score"`   // of materials and their shaders
	Collider  int64 `json:"collider_score"` // of colliders

	// The memory, which counts once. GPU bytes are in the device's formats if there is one.
	GPUBytes      int64 `json:"gpu_bytes"`
	TextureBytes  int64 `json:"texture_bytes"`  // the textures' part of GPUBytes
	CPUBytes      int64 `json:"cpu_bytes"`      // the bulk data that stays once uploads are done
	DownloadBytes int64 `json:"download_bytes"` // as stored

	OnGPU bool `json:"-"` // whether there are GPUBytes, and all of them can be drawn now
}

// Costs returns the cost of an asset, without its dependencies, at each level of detail or
// mip, the finest first. The memory of a level includes the coarser ones, which are kept
// with it. Other types have one level, and a stale handle none. Costs loads nothing.
// Only the owner may call it.
func (d *DB) Costs(h handle.Handle) (costs []Cost) {
	if e := d.entry(h); e != nil {
		p := d.newPricer()
		layout := p.layout(e)
		for level := range max(layout.Levels, 1) {
			p.forget()
			costs = append(costs, p.price(e, &layout, level))
		}
	}
	return costs
}

// A pricer finds costs. The data that it has counted for one asset is free for the next.
type pricer struct {
	*DB
	describers gpu.Describers

	uploaded     map[gpu.Key]bool
	kept, stored map[blobKey]bool
}

func (d *DB) newPricer() *pricer {
	p := &pricer{d, gpu.Builtin(), map[gpu.Key]bool{}, map[blobKey]bool{}, map[blobKey]bool{}}
	if d.gpu != nil {
		p.describers = d.gpu.options.Describers
	}
	return p
}

func (p *pricer) forget() {
	clear(p.uploaded)
	clear(p.kept)
	clear(p.stored)
}

// layout has no levels unless the database would upload the asset.
func (p *pricer) layout(e *entry) gpu.Layout {
	if describe := p.describers[e.info.Name]; describe != nil {
		return describe(p.store.Record(e.header), e.current.shape.Tables)
	}
	return gpu.Layout{}
}

// price returns the cost of one use of an asset, at the nearest level that it has.
func (p *pricer) price(e *entry, layout *gpu.Layout, level int) (c Cost) {
	level = max(min(level, layout.Levels-1), 0)
	p.addWork(&c, e, level)
	if layout.Levels > 0 {
		p.addUpload(&c, e, layout, gpu.Range{First: level})
	}
	if layout.Levels == 0 || e.runtime() || e.keepParts {
		for i, size := range e.current.shape.PartSizes {
			c.CPUBytes += once(p.kept, e, i, size)
			c.DownloadBytes += p.download(e, i)
		}
	}
	if layout.Levels == 0 && e.info.Storage == asset.GPUBacked { // the engine uploads it
		c.GPUBytes = c.CPUBytes
	}
	return c
}

func (p *pricer) addWork(c *Cost, e *entry, level int) {
	switch tables := e.current.shape.Tables; e.info.ID {
	case asset.MeshType.ID():
		m := gpu.Mesh{Record: Get(p.DB, asset.MeshType, e.handle), Tables: tables}
		m.Level = min(level, int(m.Record.Levels.Count)-1)
		c.Vertices = int64(m.Record.Levels.In(tables)[m.Level].VertexCount)
		for submesh := range int(m.Record.Submeshes.Count) {
			c.Triangles += trianglesOf(m, submesh)
		}
	case asset.MaterialType.ID():
		c.Shader = materialScore(Get(p.DB, asset.MaterialType, e.handle), e.current)
	case asset.ShaderType.ID():
		c.Shader = codeScore(e.current)
	case asset.ColliderType.ID():
		c.Collider = colliderScore(Get(p.DB, asset.ColliderType, e.handle))
	}
}

func (p *pricer) addUpload(c *Cost, e *entry, layout *gpu.Layout, levels gpu.Range) {
	r, sizes := e.resident, e.current.shape.PartSizes
	c.OnGPU = r != nil && r.version == e.current && r.upload.Current() && r.upload.Has(levels.First)
	key := e.current.gpuKey()
	if p.uploaded[key] {
		return
	}
	p.uploaded[key] = key != gpu.Key{}
	for part := range layout.Parts(levels) {
		if i := int(part) - 1; i >= 0 && i < len(sizes) {
			c.GPUBytes += sizes[i]
			c.DownloadBytes += p.download(e, i)
		}
	}
	if p.gpu != nil {
		c.GPUBytes = p.gpu.queue.Cost(layout, levels)
	}
	if e.info.ID == asset.TextureType.ID() {
		c.TextureBytes = c.GPUBytes
	}
}

func (p *pricer) download(e *entry, part int) int64 {
	if e.runtime() {
		return 0
	}
	return once(p.stored, e, part, e.current.source.Parts()[part].Stored)
}

// once returns the bytes of a part, or zero if its content has been counted.
func once(counted map[blobKey]bool, e *entry, part int, bytes int64) int64 {
	if e.runtime() {
		return bytes
	}
	stored := e.current.source.Parts()[part]
	key := blobKey{stored.Hash, stored.Size}
	if counted[key] {
		return 0
	}
	counted[key] = true
	return bytes
}
