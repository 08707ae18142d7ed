package convert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/meshes"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

// A step is the costly processing of one type of asset.
type step struct {
	inputs []any // plain data: all that decides the result, other than the draft
	run    func(*asset.Draft) (*asset.Draft, error)
}

// demands are what materials ask of a texture or a mesh.
type demands struct {
	texture     textures.Usage
	tangentSets []int
}

// stepFor returns how to process an asset, or nil if it is stored as it is.
func (c *conversion) stepFor(ctx context.Context, typeName string, s profile.Cooking, use demands) *step {
	switch typeName {
	case asset.TextureType.Name():
		t := s.Texture
		settings := textures.Settings{
			Mips: t.Mips, Compression: textures.Compression(t.Compression), MaxSide: t.MaxSide, Format: t.Format,
			ColorSpace: textures.ColorSpace(t.ColorSpace), NormalMap: t.NormalMap, AlphaCutoff: t.AlphaCutoff, Limits: c.project.Limits,
		}
		return &step{[]any{textures.Version, settings, use.texture}, func(d *asset.Draft) (*asset.Draft, error) {
			return textures.Cook(d, use.texture, settings, func(n int, body func(lo, hi int)) { c.crew.split(ctx, n, body) })
		}}
	case asset.MeshType.Name():
		settings := meshes.Settings{
			Optimize: s.Mesh.Optimize, Compact: s.Mesh.Compact, Levels: s.Mesh.Levels, TangentSets: use.tangentSets, Limits: c.project.Limits,
		}
		return &step{[]any{meshes.Version, settings}, func(d *asset.Draft) (*asset.Draft, error) { return meshes.Cook(d, settings) }}
	}
	return nil
}

// encode processes and compresses one asset.
func (c *conversion) encode(ctx context.Context, d *asset.Draft, s profile.Cooking, use demands) (*pak.Encoded, error) {
	codec := pak.Raw
	if s.LZ4 {
		codec = pak.LZ4
	}
	step := c.stepFor(ctx, d.Type, s, use)
	if step == nil {
		return pak.Encode(d, codec), nil
	}
	bare, actual := withStandIns(d)
	k, ran := keyOf(bare, step.inputs, codec), false
	shared, err := c.memo.get(k, func() (*pak.Encoded, error) {
		if e := cache.GetAsset(ctx, c.steps, k); e != nil {
			return e, nil
		}
		ran = true
		cooked, err := step.run(bare)
		if err = cmp.Or(err, ctx.Err()); err != nil { // once cancelled, a step skips its work
			return nil, err
		}
		e := pak.Encode(cooked, codec)
		e.Head.Name, e.Head.ID, e.Head.Props = "", handle.ID{}, nil // the key does not cover them
		cache.PutAsset(ctx, c.steps, k, e)
		return e, nil
	})
	if err != nil {
		return nil, err
	}
	if !ran {
		c.stepHits.Add(1)
	}
	e := *shared
	e.Head.As(d.Dep()).Props = d.Props
	e.Head.Deps = slices.Clone(e.Head.Deps)
	for i, standIn := range e.Head.Deps {
		e.Head.Deps[i] = actual[standIn]
	}
	return &e, nil
}

// withStandIns returns a copy of d whose dependencies are merely numbered, and what
// each number stands for. So equal meshes are equal drafts, whatever their materials.
func withStandIns(d *asset.Draft) (bare *asset.Draft, actual map[asset.Dep]asset.Dep) {
	bare, actual = new(*d), map[asset.Dep]asset.Dep{}
	bare.Deps = slices.Clone(d.Deps)
	standIns := map[asset.Dep]asset.Dep{{}: {}}
	for i, dep := range d.Deps {
		if _, known := standIns[dep]; !known {
			standIns[dep] = asset.Named(strconv.Itoa(i))
		}
		bare.Deps[i], actual[standIns[dep]] = standIns[dep], dep
	}
	return bare, actual
}

// keyOf identifies the result of a step: it covers all but the draft's name and properties.
func keyOf(d *asset.Draft, inputs []any, codec pak.Codec) key {
	h := sha256.New()
	h.Write(wire.Marshal("step", Version, pak.FormatVersion, d.Type, d.Version, d.Deps, codec))
	for _, field := range append([][]byte{wire.Marshal(inputs...), d.Record, d.Tables}, d.Parts...) {
		h.Write(wire.Marshal(len(field)))
		h.Write(field)
	}
	return key(h.Sum(nil))
}
