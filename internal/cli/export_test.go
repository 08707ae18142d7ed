package cli

import (
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExport(t *testing.T) {
	project(t)
	exported := func(name, file string) string {
		result := decode[object](t, succeeds(t, "export game.pak "+name+" --json -o "+file))
		require.EqualValues(t, len(read(t, file)), result["bytes"])
		return read(t, file)
	}
	require.Equal(t, "v 10 0 0\nv 11 0 0\nv 10 1 0\nf 1 2 3\nv 0 0 0\nv -1 0 0\nv 0 1 0\nf 4 6 5\n", exported("hall.scene", "a.OBJ"))
	require.Equal(t, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", exported("tri.obj#mesh/Sail", "a.obj"))
	require.Equal(t, hall, exported("hall.scene", "a.scene"))
	require.Equal(t, beep, exported("beep.wav", "a.wav"))
	require.Contains(t, exported("red.material", "a.material"), `(texture base-color "paint.png")`)
	require.Contains(t, exported("paint.png", "a.pfm"), "PF\n8 4\n-")
	img, err := png.Decode(strings.NewReader(exported("paint.png", "a.png")))
	require.NoError(t, err)
	require.Equal(t, picture(), img)
}

func TestExportTakesTheMainAsset(t *testing.T) {
	project(t)
	write(t, "a.physmat", "(physics-material\n  (restitution 0.25)\n)\n")
	succeeds(t, "build a.physmat -o a.pak")
	succeeds(t, "export a.pak -o b.physmat")
	require.Equal(t, read(t, "a.physmat"), read(t, "b.physmat"))
}

func TestFailedExportLeavesTheFile(t *testing.T) {
	project(t)
	damage(t)
	write(t, "a.png", "old")
	fails(t, "export game.pak -o a.png", failed, "name the asset")
	fails(t, "export game.pak gone.png -o a.png", failed, `has no asset "gone.png"`)
	fails(t, "export game.pak beep.wav -o a.png", failed, "cannot be written as .png: use .wav")
	fails(t, "export bad.pak paint.png -o a.png", failed, "paint.png")
	fails(t, "export game.pak paint.png -o gone/a.png", failed, "cannot write gone/a.png")
	require.Equal(t, "old", read(t, "a.png"))
}
