package promise

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

func v1(name string) string { return filepath.Join(root, "testdata", "v1", name) }

func holds(t *testing.T, list string, found facts) {
	t.Helper()
	assert.Equal(t, readFacts(t, v1("holds/"+list)), found)
}

func mountWhole(t *testing.T, paks ...string) *db.DB {
	t.Helper()
	checker := dbtest.Open(t, db.Options{}, paks...)
	require.NoError(t, checker.Verify())
	return dbtest.Open(t, db.Options{}, paks...)
}

func TestVersion1IsUnchanged(t *testing.T) {
	quarry(t, "manifest", "--verify", v1(""))
}

func TestVersion1Pak(t *testing.T) {
	d := mountWhole(t, v1("game.pak"))
	holds(t, "game.txt", describeAssets(t, d))
	dbtest.Spawn(t, d, "hall.scene")
	holds(t, "hall.txt", describeNodes(t, d))
}

func TestVersion1Patch(t *testing.T) {
	game, patched := readFacts(t, v1("holds/game.txt")), describeAssets(t, mountWhole(t, v1("game.pak"), v1("patch.pak")))
	var changes facts
	for _, fact := range game.without(patched) {
		changes.add("- %s", fact)
	}
	for _, fact := range patched.without(game) {
		changes.add("+ %s", fact)
	}
	holds(t, "patch.txt", changes)
}

func TestVersion1SavedGame(t *testing.T) {
	for _, game := range []string{v1("game.pak"), buildVersion1(t)} {
		d := mountWhole(t, game)
		restored, err := d.Restore(v1("save.pak"), d.Scene().Root())
		require.NoError(t, err)
		require.Empty(t, restored.Vanished)
		holds(t, "save.txt", describeNodes(t, d))
		flame := db.Get(d, asset.LightType, dbtest.Find(t, d, "flame")) // it was made at run time
		assert.Equal(t, asset.Light{Base: flame.Base, Color: [3]float32{1, 0.5, 0}, Intensity: 9}, *flame)
	}
}

func TestVersion1BlenderExport(t *testing.T) {
	d := mountWhole(t, v1("blender.pak"))
	dbtest.Spawn(t, d, "nursery.blend")
	holds(t, "blender.txt", append(describeAssets(t, d), describeNodes(t, d)...))
}

func readVersion1Profile(t *testing.T) profile.Profile {
	text, err := os.ReadFile(v1("console.profile"))
	require.NoError(t, err)
	p, err := profile.Parse("console.profile", text)
	require.NoError(t, err)
	return p
}

func buildVersion1(t *testing.T) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "game.pak")
	report, err := cook.Build(t.Context(), out, []string{v1("sources")}, cook.Options{Profile: new(readVersion1Profile(t))})
	require.NoError(t, err)
	require.Empty(t, report.Warnings)
	return out
}

// Encoders may improve, so of cooked meshes and textures this asks only what the sidecars do.
func TestVersion1Sources(t *testing.T) {
	d := mountWhole(t, buildVersion1(t))
	lasting := func(all facts) facts {
		return slices.DeleteFunc(all, func(fact string) bool {
			name, rest, _ := strings.Cut(fact, " ")
			cooked := strings.HasSuffix(name, ".png") || strings.HasPrefix(name, "models/")
			return strings.HasPrefix(name, "made/") || cooked && !strings.HasPrefix(rest, "is the")
		})
	}
	assert.Equal(t, lasting(readFacts(t, v1("holds/game.txt"))), lasting(describeAssets(t, d)))
	dbtest.Spawn(t, d, "hall.scene")
	holds(t, "hall.txt", describeNodes(t, d))

	assert.Equal(t, "0b9e7d52-3c1a-4f6e-9a77-5d2c8e41f0aa", d.Identify(dbtest.Find(t, d, "models/doll.glb")).ID.String())
	texture := func(name string) []any {
		t := db.Get(d, asset.TextureType, dbtest.Find(t, d, name))
		return []any{t.Format, int(t.Width), int(t.Mips), t.Flags}
	}
	assert.Equal(t, []any{asset.BC5, 16, 5, asset.NormalMap}, texture("textures/oak.png"))
	assert.Equal(t, []any{asset.RGBA8, 8, 1, asset.SRGB}, texture("models/doll.glb#texture/Checks"))
}

func TestVersion1Profile(t *testing.T) {
	want := profile.Desktop()
	want.Cooking.Texture.MaxSide, want.Cooking.Texture.AlphaCutoff, want.Cooking.Mesh.Levels = 2048, 0.5, 2
	want.Budget = profile.Budget{
		CPUMemory: 256 << 20, GPUMemory: 1 << 30, Triangles: 2e6, ReadRate: 200e6, Workers: 3,
		FrameTime: 8 * time.Millisecond, Quality: profile.MediumQuality,
	}
	assert.Equal(t, want, readVersion1Profile(t))
}

func TestANewerPakIsRefusedAsNewer(t *testing.T) {
	file, err := os.ReadFile(v1("game.pak"))
	require.NoError(t, err)
	binary.LittleEndian.PutUint32(file[8:], pak.FormatVersion+1)
	binary.LittleEndian.PutUint32(file[124:], crc32.ChecksumIEEE(file[:124]))
	err = dbtest.Open(t, db.Options{}).MountReader("next.pak", strings.NewReader(string(file)), int64(len(file)))
	assert.ErrorContains(t, err, "next.pak")
	assert.ErrorContains(t, err, "newer")
	assert.NotErrorIs(t, err, pak.ErrCorrupt)
}
