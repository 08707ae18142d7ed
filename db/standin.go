package db

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// standIns are a type's two placeholders on the GPU: for loading, and for a failure.
type standIns [2]struct {
	layout gpu.Layout
	parts  [][]byte
	upload *gpu.Upload
}

func newStandIns(info *asset.TypeInfo) (s standIns) {
	for i := range s {
		draft := info.Placeholder(i == 1)
		s[i].layout, s[i].parts = gpu.Builtin()[info.Name](draft.Record, draft.Tables), draft.Parts
	}
	return s
}

// tend keeps the placeholders on the device for as long as they may be needed.
func (s *standIns) tend(q *gpu.Queue, needed bool) {
	for i := range s {
		switch p := &s[i]; {
		case !needed && p.upload != nil:
			p.upload.Release()
			p.upload = nil
		case !needed:
		case p.upload == nil:
			p.upload, _ = q.Add(gpu.Source{Name: "a placeholder", Layout: p.layout}) // its layout is sound
			p.upload.SetPriority(math.MaxInt)
			p.upload.Supply(p.parts, nil)
		case p.upload.State() == gpu.NeedsData:
			p.upload.Supply(p.parts, nil)
		case p.upload.State() == gpu.Failed:
			p.upload.Retry()
		}
	}
}

// cost returns the bytes that the placeholders take on a queue's device.
func (s *standIns) cost(q *gpu.Queue) (bytes int64) {
	for i := range s {
		bytes += q.Cost(&s[i].layout, gpu.Range{})
	}
	return bytes
}

// of returns the placeholder of an asset that cannot be drawn, which may be nil, and why.
func (s *standIns) of(e *entry) (*gpu.Upload, Showing) {
	if e == nil || e.state() == Failed || e.resident != nil && e.resident.err != nil {
		return s[1].upload, ShowingFailure
	}
	return s[0].upload, ShowingLoading
}

// Showing says whether what is to be drawn is the asset or a placeholder.
type Showing uint8

// What can be shown.
const (
	ShowingAsset   Showing = iota // at some level of detail
	ShowingLoading                // a grey texture, or a box
	ShowingFailure                // magenta checks, or an octahedron
	ShowingNothing                // not even a placeholder is on the device yet, or that is lost
)

// Texture returns what to sample for a texture: as much of it as has been uploaded, or
// else a placeholder, which is a plain 2D texture in sRGB. In place of a normal map or
// other data, an engine does better to sample nothing unless it is ShowingAsset.
func (g *GPU) Texture(h handle.Handle) (gpu.Texture, Showing) {
	if u := g.Upload(h); u != nil {
		if t, ok := gpu.TextureOf(u); ok {
			return t, ShowingAsset
		}
	}
	if u, showing := g.textureStandIns.of(g.db.entry(h)); u != nil {
		if t, ok := gpu.TextureOf(u); ok {
			return t, showing
		}
	}
	return gpu.Texture{}, ShowingNothing
}

// Mesh returns what to draw a mesh with: the uploaded level of detail that is nearest to
// the given one, or else a placeholder with positions, normals and one submesh. The
// vertices go through fit before the world matrix; it is the identity for the mesh itself,
// and takes a placeholder to the mesh's bounds. [GPU.See] does all this for a scene.
func (g *GPU) Mesh(h handle.Handle, level int) (m gpu.Mesh, fit simd.Affine, showing Showing) {
	fit = simd.Identity().Affine()
	if u := g.Upload(h); u != nil {
		if m, ok := gpu.MeshOf(u, level); ok {
			return m, fit, ShowingAsset
		}
	}
	if record := g.meshes.Get(h); record != nil {
		fit = fitTo(record.Bounds)
	}
	if u, showing := g.meshStandIns.of(g.db.entry(h)); u != nil {
		if m, ok := gpu.MeshOf(u, 0); ok {
			return m, fit, showing
		}
	}
	return gpu.Mesh{}, fit, ShowingNothing
}

// fitTo returns the matrix that takes the box from -1 to 1 to b. A flat box gets a
// little depth, so that normals can still be transformed.
func fitTo(b simd.Box) simd.Affine {
	if b.Empty() {
		b = simd.Box{}
	}
	least := max(b.Extent().Length()/1024, 1e-6)
	c, e := b.Center(), b.Extent().Max(simd.Vec3{X: least, Y: least, Z: least})
	return simd.Affine{{e.X, 0, 0, c.X}, {0, e.Y, 0, c.Y}, {0, 0, e.Z, c.Z}}
}
