package cook_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

func TestPakIsCookedAgainInPlace(t *testing.T) {
	project := files{
		"a.scene": `(scene (transform "t" (mesh "m.gltf#mesh/Top" (material "z.material"))))`,
		"m.gltf":  table, "n.png": picture(2), "z.material": `(material (texture normal "n.png"))`,
	}
	out, _, err := build(t, project.write(t), cook.Options{Profile: new(profile.Editor())}, "a.scene")
	require.NoError(t, err)
	r, err := cook.Build(t.Context(), out, []string{out}, cook.Options{})
	require.NoError(t, err)
	again, direct := open(t, out, r), project.build(t, cook.Options{}, "a.scene")
	require.Equal(t, 1, again.Converted)
	require.Equal(t, direct.Hash(), again.Hash())
	main, _ := again.Main()
	require.Equal(t, "a.scene", main.Dep().Name)
}

func TestPaksOverlayAndCarryUnknownTypes(t *testing.T) {
	foreign := &asset.Draft{Name: "level.nav", Type: "NavMesh", Version: 3, Record: append(make([]byte, 8), "12345678"...), Parts: [][]byte{{1, 2}}}
	lower := dbtest.Pak(t, pak.Raw, foreign, dbtest.Data("a.txt", []byte("lower")), dbtest.Data("b.txt", []byte("lower")))
	upper := dbtest.Pak(t, pak.LZ4, dbtest.Data("a.txt", []byte("upper"), "needed.txt"))
	root := files{"b.txt": "file", "needed.txt": "found"}.write(t)
	out := filepath.Join(t.TempDir(), "out.pak")
	r, err := cook.Build(t.Context(), out, []string{filepath.Join(root, "b.txt"), lower, upper}, cook.Options{})
	require.NoError(t, err)
	b := open(t, out, r)
	for name, want := range map[string]string{"a.txt": "upper", "b.txt": "file", "needed.txt": "found", "level.nav": "\x01\x02"} {
		require.Equal(t, want, string(b.draft(name).Parts[0]))
	}
	carried := b.draft("level.nav")
	require.Equal(t, []any{"NavMesh", uint32(3), foreign.Record}, []any{carried.Type, carried.Version, carried.Record})
}

func TestPatchNeedsItsBase(t *testing.T) {
	base := dbtest.Pak(t, pak.Raw, dbtest.Data("kept.txt", nil), dbtest.Data("removed.txt", nil))
	folder := t.TempDir()
	patch, out := filepath.Join(folder, "patch.pak"), filepath.Join(folder, "out.pak")
	require.NoError(t, pak.Create(patch, func(w *pak.Writer) error {
		w.SetBase(pak.Base{Hash: open(t, base, cook.Report{}).Hash(), Name: "base.pak"}, []handle.ID{asset.Named("removed.txt").ID})
		return w.Add(pak.Encode(dbtest.Data("added.txt", nil), pak.Raw))
	}))
	_, err := cook.Build(t.Context(), out, []string{patch}, cook.Options{})
	require.ErrorContains(t, err, "patch.pak is a patch of base.pak")
	r, err := cook.Build(t.Context(), out, []string{base, patch}, cook.Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"added.txt", "kept.txt"}, open(t, out, r).names())
}

func TestDamagedSourcePak(t *testing.T) {
	path := dbtest.Pak(t, pak.Raw, dbtest.Data("a.txt", dbtest.Bytes(1, 500)))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[200]++
	for _, damaged := range [][]byte{data, data[:300]} {
		require.NoError(t, os.WriteFile(path, damaged, 0o666))
		r, err := cook.Check(t.Context(), []string{path}, cook.Options{})
		require.ErrorIs(t, err, pak.ErrCorrupt)
		require.ErrorContains(t, err, "test.pak")
		require.Equal(t, 1, r.Failed)
	}
}
