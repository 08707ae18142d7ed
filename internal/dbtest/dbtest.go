// Package dbtest makes small assets, paks and databases for tests.
package dbtest

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/pak"
)

// Open returns a database with the paks mounted. When the test ends, its graph
// is checked and it is closed.
func Open(t testing.TB, o db.Options, paks ...string) *db.DB {
	t.Helper()
	o.Jobs.NoPin = true
	d, err := db.Open(o)
	require.NoError(t, err)
	t.Cleanup(func() {
		if d.Scene().Root() != 0 { // unless the test has closed it
			require.NoError(t, d.Scene().Check())
		}
		require.NoError(t, d.Close())
	})
	for _, path := range paks {
		require.NoError(t, d.Mount(path))
	}
	return d
}

// With returns a database that has the drafts, in an uncompressed pak.
func With(t testing.TB, drafts ...*asset.Draft) *db.DB {
	t.Helper()
	return Open(t, db.Options{}, Pak(t, pak.Raw, drafts...))
}

// Pak writes the drafts to a new pak, and returns its path.
func Pak(t testing.TB, codec pak.Codec, drafts ...*asset.Draft) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.pak")
	require.NoError(t, pak.WriteFile(path, codec, drafts...))
	return path
}

// Find returns the handle of an asset that must exist.
func Find(t testing.TB, d *db.DB, name string) handle.Handle {
	t.Helper()
	h, err := d.Find(name)
	require.NoError(t, err)
	return h
}

// Spawn returns a new instance of a scene that must be sound.
func Spawn(t testing.TB, d *db.DB, name string) handle.Handle {
	t.Helper()
	h, err := d.Spawn(name)
	require.NoError(t, err)
	return h
}

// Node returns the node with a name or path that must be unique below top.
func Node(t testing.TB, d *db.DB, top handle.Handle, nameOrPath string) handle.Handle {
	t.Helper()
	h, err := d.Scene().Find(top, nameOrPath)
	require.NoError(t, err)
	return h
}

// Text returns the assets of a scene, a material or any other text, the main one first.
func Text(t testing.TB, name, source string) []*asset.Draft {
	t.Helper()
	drafts, err := text.Read(asset.Named(name), []byte(source), nil, asset.Limits{})
	require.NoError(t, err)
	return drafts
}

// Data returns a Data asset that depends on the named ones.
func Data(name string, content []byte, deps ...string) *asset.Draft {
	d, record := asset.DataType.New()
	record.Bytes = d.AddPart(content)
	for _, dep := range deps {
		d.AddDep(asset.Named(dep))
	}
	return d.As(asset.Named(name))
}

// Bytes returns n bytes that depend on the seed, and that LZ4 can roughly halve.
func Bytes(seed uint64, n int) []byte {
	const run = 16
	random := rand.New(rand.NewPCG(seed, 0))
	b := make([]byte, n)
	for i := range b {
		if i/run%2 == 0 {
			b[i] = byte(random.Uint32())
		} else {
			b[i] = b[i-run]
		}
	}
	return b
}

// Material returns a default material.
func Material(name string) *asset.Draft {
	return asset.MaterialType.Draft(asset.DefaultMaterial()).As(asset.Named(name))
}

// Mesh returns a mesh that spans the box from -1 to 1. It has a submesh for each
// named material, with that name as its slot, or else one without a material.
func Mesh(t testing.TB, name string, materials ...string) *asset.Draft {
	t.Helper()
	m := asset.MeshData{Levels: []asset.Geometry{{
		Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: []float32{-1, -1, -1, 1, -1, 1, 1, 1, -1}}},
	}}}
	for _, material := range materials {
		m.Submeshes = append(m.Submeshes, asset.SubmeshData{Slot: material, Material: asset.Named(material)})
	}
	if materials == nil {
		m.Submeshes = make([]asset.SubmeshData, 1)
	}
	for range m.Submeshes {
		m.Levels[0].Indices = append(m.Levels[0].Indices, []uint32{0, 1, 2})
	}
	d, err := m.Draft()
	require.NoError(t, err)
	return d.As(asset.Named(name))
}
