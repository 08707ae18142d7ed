// Package meshes cooks Mesh drafts for the GPU. docs/meshes.md describes each step.
package meshes

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/meshopt"
)

// Version rises whenever the same draft and settings would give different bytes.
const Version = 3

// Settings say how far to go. The zero value is lossless: it welds vertices that
// are exactly equal, fills in missing normals and tangents, and makes skin
// weights sum to one.
type Settings struct {
	// Optimize orders triangles for the vertex cache and vertices for fetching,
	// and drops vertices that nothing uses.
	Optimize bool
	// Compact stores attributes in fewer bytes where the difference cannot be seen.
	Compact bool
	// Levels is the most levels of detail to have beyond the first. They replace
	// any that the mesh has; with 0 it keeps those.
	Levels int
	// TangentSets gives the UV set that each submesh's missing tangents follow,
	// which is that of its normal map. If it has none, or the mesh lacks it, that is set 0.
	TangentSets []int
	// Limits bounds the size that the mesh may reach as its vertices are split.
	Limits asset.Limits
}

// Cook returns a cooked copy of a Mesh draft, with its name, ID, properties,
// submeshes and dependencies. The first level keeps every primitive, with its
// winding. The bytes are the same on every machine. Cook does not change src,
// and may run on many goroutines at once.
func Cook(src *asset.Draft, s Settings) (*asset.Draft, error) {
	m, err := asset.ReadMesh(src)
	if err != nil {
		return nil, err
	}
	if err := cook(m, s); err != nil {
		return nil, err
	}
	d, err := m.Draft()
	if err != nil {
		return nil, err
	}
	d.Name, d.ID, d.Props = src.Name, src.ID, src.Props
	has := map[handle.ID]bool{{}: true}
	for _, dep := range d.Deps {
		has[dep.ID] = true
	}
	for _, dep := range src.Deps[len(m.Submeshes):] {
		if !has[dep.ID] {
			d.Deps, has[dep.ID] = append(d.Deps, dep), true
		}
	}
	return d, nil
}

func cook(m *asset.MeshData, s Settings) error {
	if s.Levels > 0 {
		m.Levels = m.Levels[:1]
	}
	levels := make([]*level, len(m.Levels))
	for i, g := range m.Levels {
		l := &level{Geometry: g, submeshes: m.Submeshes, tangentSets: s.TangentSets, limits: s.Limits}
		if err := l.check(); err != nil {
			return err
		}
		l.normalizeWeights()
		l.weld()
		if err := l.shade(); err != nil {
			return err
		}
		levels[i] = l
	}
	simpler, err := levels[0].simplify(s.Levels)
	if err != nil {
		return err
	}
	levels = append(levels, simpler...)
	if s.Compact {
		compact(levels)
	}
	m.Levels = nil
	for _, l := range levels {
		if s.Optimize {
			meshopt.OrderForCache(l.triangles(), len(l.Positions()))
			meshopt.OrderForFetch(&l.Geometry)
		}
		m.Levels = append(m.Levels, l.Geometry)
	}
	return nil
}

// widths holds the only width that cooking understands for some semantics.
var widths = [asset.Weights + 1]int{asset.Position: 3, asset.Normal: 3, asset.Tangent: 4}

// check refuses what a pak's own checks allow, but no loader gives.
func (l *level) check() error {
	for _, s := range l.Streams {
		if want := widths[s.Semantic]; s.Morph == 0 && want != 0 && s.Width != want {
			return fmt.Errorf("a %v needs %d numbers, and has %d", s.Semantic, want, s.Width)
		}
		if s.Semantic == asset.Position && finite.FirstNot(s.Values) >= 0 {
			return errors.New("a position is not a finite number")
		}
	}
	return nil
}
