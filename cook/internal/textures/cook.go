// Package textures cooks a texture for the GPU: it gives it a colour space, mips and a
// format that suit the way in which materials use it.
package textures

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
)

//go:generate go run -C ../../../internal/kernel/gen ./textures -out ../../../cook/internal/textures/avx2_amd64.s

// Version changes whenever [Cook] gives other bytes for the same input.
const Version = 2

// A splitter calls body on ranges that cover 0 to n, perhaps at once, and returns when all are done.
type splitter = func(n int, body func(lo, hi int))

// Cook returns src, which it does not change, cooked for a use. The result has src's name,
// ID and properties, and shares the mips that stay the same. Its bytes depend neither on
// the machine nor on how parallel splits the work. If parallel is nil, all of the work is
// done on the calling goroutine.
//
// Mips that src has are kept, and only missing ones are made. A source that is already
// block-compressed keeps its blocks and gains no mips, unless s names another format.
func Cook(src *asset.Draft, u Usage, s Settings, parallel func(n int, body func(lo, hi int))) (*asset.Draft, error) {
	t, err := check(src, s)
	if err != nil {
		return nil, fmt.Errorf("texture %s: %w", src.Dep(), err)
	}
	if parallel == nil {
		parallel = func(n int, body func(lo, hi int)) { body(0, n) }
	}
	p := newPlan(t, src.Parts, u, s)
	if err := s.Limits.CheckBytes(p.size()); err != nil {
		return nil, fmt.Errorf("texture %s: its size in %v: %w", src.Dep(), p.out.Format, err)
	}
	out := asset.TextureType.Draft(p.out)
	out.Name, out.ID, out.Props, out.Deps = src.Name, src.ID, src.Props, slices.Clip(src.Deps)
	for mip := p.skip; mip < p.skip+int(p.out.Mips); mip++ {
		if p.keepsMip(mip) {
			out.AddPart(src.Parts[mip])
		} else {
			out.AddPart(make([]byte, p.out.Format.Size(t.MipSize(mip))*int64(t.Layers)))
		}
	}
	if !p.keepsMip(p.skip + len(out.Parts) - 1) {
		for layer := range int(t.Layers) {
			p.cookLayer(out.Parts, layer, parallel)
		}
	}
	return out, nil
}

var registry = asset.NewRegistry()

// check returns src's record if src and s are fit to cook.
func check(src *asset.Draft, s Settings) (asset.Texture, error) {
	if src.Type != asset.TextureType.Name() {
		return asset.Texture{}, fmt.Errorf("it is a %s", src.Type)
	}
	if err := registry.Check(src); err != nil {
		return asset.Texture{}, err
	}
	if err := s.Check(); err != nil {
		return asset.Texture{}, err
	}
	scratch := *src // Record may replace the draft's record with a longer one
	t := *asset.TextureType.Record(&scratch)
	return t, s.checkFormat(t.Format)
}

// keepsMip reports whether a mip of the source's chain goes into the result as it is.
func (p *plan) keepsMip(mip int) bool { return mip < int(p.src.Mips) && p.out.Format == p.src.Format }

// cookLayer fills one layer of each of the parts that is not the source's own.
func (p *plan) cookLayer(parts [][]byte, layer int, parallel splitter) {
	var (
		level    plane
		coverage float64
	)
	own, end := int(p.src.Mips), p.skip+len(parts)
	for mip := min(p.skip, own-1); mip < end; mip++ {
		var given pixels.Image
		if mip < own {
			given = p.source(mip, layer).RGBA()
			level = planeOf(given, &p.space)
		} else {
			if mip == own && p.test != nil {
				coverage = p.test.coverage(level)
			}
			level = level.halve(parallel)
		}
		if mip < p.skip || p.keepsMip(mip) {
			continue
		}
		size := int(p.out.Format.Size(level.width, level.height))
		dst := pixels.Image{Format: p.out.Format, Width: level.width, Height: level.height, Data: parts[mip-p.skip][layer*size:][:size]}
		switch {
		case given.Format == asset.RGBA8 && pixels.RGBAFormat(dst.Format) == asset.RGBA8 && !p.space.normals:
			storeBytes(dst, given, p.space.opaque, parallel)
		case mip >= own && p.test != nil:
			storePlane(dst, level, &p.space, p.test.remapFor(level, coverage), parallel)
		default:
			storePlane(dst, level, &p.space, nil, parallel)
		}
	}
}
