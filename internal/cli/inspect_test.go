package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

func TestLs(t *testing.T) {
	project(t)
	require.Contains(t, succeeds(t, "ls game.pak"), "Texture              128 B  paint.png\n")
	assets := decode[[]object](t, succeeds(t, "ls game.pak --json"))
	require.Len(t, assets, 6)
	require.Subset(t, assets[2], object{"name": "paint.png", "id": asset.Named("paint.png").ID.String(), "type": "Texture", "bytes": 128.0})
	require.Equal(t, "[]\n", quarry(t, "ls", "--json", dbtest.Pak(t, pak.Raw)).stdout)
}

func TestInfo(t *testing.T) {
	project(t)
	require.Contains(t, succeeds(t, "info game.pak"), `
hall.scene
  left
    (prefab tri.obj)
      Sail  [tri.obj#mesh/Sail]
  right (hidden)  [tri.obj#mesh/Sail]
`)
	require.Subset(t, decode[object](t, succeeds(t, "info game.pak --json")), object{"assets": 6.0, "pak": "game.pak"})
	for name, want := range map[string]string{
		"PAINT.png": "RGBA8", "tri.obj#mesh/Sail": "vertices 3, triangles 1", "red.material": "slot base-color, texture paint.png",
		"beep.wav": "8000", "hall.scene": "right (hidden)", asset.Named("beep.wav").ID.String(): "pcm16",
	} {
		require.Contains(t, succeeds(t, "info game.pak "+name), want)
		require.Contains(t, decode[object](t, succeeds(t, "info game.pak --json "+name)), "details")
	}
	fails(t, "info game.pak pant.png", failed, `did you mean "paint.png"?`)
}

func TestTotalsCountSharedDataOnce(t *testing.T) {
	project(t)
	write(t, "src/copy.png", read(t, "src/paint.png"))
	succeeds(t, "build src -o twice.pak --profile editor")
	want := decode[pakSummary](t, succeeds(t, "info game.pak --json")).Types["Texture"]
	require.Equal(t, int64(128), want.GPUBytes)
	want.Assets++
	require.Equal(t, want, decode[pakSummary](t, succeeds(t, "info twice.pak --json")).Types["Texture"])
}

func TestVerify(t *testing.T) {
	project(t)
	require.Equal(t, "game.pak: ok, 6 assets\n", succeeds(t, "verify game.pak"))
	damage(t)
	fails(t, "verify bad.pak", failed, "paint.png")
	require.Subset(t, decode[object](t, quarry(t, "verify", "bad.pak", "--json").stdout), object{"ok": false})

	require.NoError(t, pak.WriteFile("loose.pak", pak.Raw, dbtest.Data("a.txt", nil, "paint.png")))
	fails(t, "verify loose.pak", failed, "a.txt -> paint.png")
	succeeds(t, "verify loose.pak --base game.pak")
}

func TestAPatchNeedsItsBase(t *testing.T) {
	project(t)
	succeeds(t, "build src/tri.obj -o a,b.pak")
	base, err := pak.Open("a,b.pak", pak.Options{})
	require.NoError(t, err)
	defer base.Close()
	require.NoError(t, pak.Create("patch.pak", func(w *pak.Writer) error {
		w.SetBase(pak.Base{Hash: base.Hash(), Name: "a,b.pak"}, nil)
		return w.Add(pak.Encode(dbtest.Data("new.txt", nil), pak.Raw))
	}))
	for _, command := range []string{"ls", "info", "verify", "export -o a.obj"} {
		fails(t, command+" patch.pak", failed, "a,b.pak")
		succeeds(t, command+" patch.pak --base a,b.pak")
	}
	succeeds(t, "run a,b.pak patch.pak")
}
