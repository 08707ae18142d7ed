package cook

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/meshes"
	"github.com/quarry/quarry/profile"
)

// Mesh cooks a mesh that a program has made, as a build would, into an unnamed draft for a
// database's Create or Replace. Whatever the settings, it welds equal vertices and makes the
// normals and tangents that are missing; see docs/meshes.md. It does not change m, and may
// run on any goroutine.
func Mesh(m *asset.MeshData, s profile.Mesh) (*asset.Draft, error) {
	draft, err := m.Draft()
	if err != nil {
		return nil, err
	}
	return meshes.Cook(draft, meshes.Settings{Optimize: s.Optimize, Compact: s.Compact, Levels: s.Levels})
}
