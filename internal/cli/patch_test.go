package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const rebuild = "build src --profile editor "

func TestPatchesGiveTheNewBuild(t *testing.T) {
	project(t)
	require.Equal(t, 0.0, decode[object](t, succeeds(t, rebuild+"--patch-of game.pak -o none.pak --json"))["assets"])

	require.NoError(t, os.Remove("src/beep.wav"))
	write(t, "src/red.material", `(material (base-color 0 1 0) (texture base-color "paint.png"))`)
	write(t, "src/a.lua", "return 1")
	require.Contains(t, succeeds(t, rebuild+"--patch-of game.pak -o p1.pak"), "2 assets and 1 removal")
	diff := decode[diffResult](t, succeeds(t, "diff game.pak p1.pak --json"))
	require.Equal(t, []string{"a.lua", "beep.wav", "red.material"}, []string{diff.Added[0].Name, diff.Removed[0].Name, diff.Changed[0].Name})
	require.Equal(t, []string{"record"}, diff.Changed[0].What)

	succeeds(t, "mv --root src src/paint.png src/art/coat.png")
	write(t, "src/beep.wav", beep)
	write(t, "src/a.lua", "return 2")
	succeeds(t, rebuild+"--patch-of game.pak --patch-of p1.pak -o p2.pak")
	require.Equal(t, `added    Audio           beep.wav
changed  Script          a.lua: 1 part (8 B -> 8 B)
changed  Material        red.material: dependency names
renamed  Texture         paint.png -> art/coat.png
1 added, 0 removed, 2 changed, 1 renamed
`, succeeds(t, "diff p1.pak p2.pak --base game.pak"))

	const stack = "p2.pak --base game.pak --base p1.pak "
	succeeds(t, rebuild+"-o full.pak")
	succeeds(t, "verify "+stack)
	require.Equal(t, succeeds(t, "ls full.pak --json"), succeeds(t, "ls "+stack+"--json"))
	require.Equal(t, "0 added, 0 removed, 0 changed, 0 renamed\n", succeeds(t, "diff full.pak "+stack))
	require.Equal(t, "hall.scene -> red.material -> art/coat.png\n", succeeds(t, "why "+stack+"art/coat.png"))
	fails(t, "info "+stack+"paint.png", failed, "has no asset")

	game := read(t, "game.pak")
	for line, message := range map[string]string{
		"ls p1.pak":                            "of game.pak that it was made against to be mounted below it: give that pak with --base",
		"why p2.pak a.lua --base game.pak":     "p2.pak is a patch, and needs the very build of p1.pak",
		"diff full.pak p1.pak":                 "of game.pak that it was made against: give that pak with --base",
		rebuild + "--patch-of p1.pak -o x.pak": "p1.pak is a patch, and needs the very build of game.pak",
		rebuild + "--patch-of full.pak --patch-of game.pak -o x.pak": "game.pak is not a patch of full.pak",
		rebuild + "--patch-of game.pak -o game.pak":                  "would overwrite its own base",
		rebuild + "--patch-of src/a.lua -o x.pak":                    "not a pak",
		"diff game.pak absent.pak":                                   "absent.pak",
		"diff src game.pak":                                          "not a pak",
		"why game.pak pant.png":                                      `did you mean "paint.png"`,
	} {
		r := quarry(t, strings.Fields(line)...)
		require.Equal(t, failed, r.status, line)
		require.Contains(t, r.stderr, message, line)
	}
	require.NoFileExists(t, "x.pak")
	require.Equal(t, game, read(t, "game.pak"))
}

func TestDiffNamesTheDependenciesGainedAndLost(t *testing.T) {
	project(t)
	write(t, "src/coat.png", read(t, "src/paint.png"))
	write(t, "src/red.material", strings.Replace(read(t, "src/red.material"), "paint", "coat", 1))
	succeeds(t, rebuild+"-o new.pak")
	require.Contains(t, succeeds(t, "diff game.pak new.pak"), "red.material: dependencies (+coat.png -paint.png)\n")
}

func TestWhy(t *testing.T) {
	project(t)
	require.Contains(t, succeeds(t, "why game.pak beep.wav"), "nothing refers to beep.wav")
	why := decode[whyResult](t, succeeds(t, "why game.pak tri.obj#mesh/Sail --limit 1 --json"))
	require.Equal(t, [][]string{{"hall.scene", "tri.obj#mesh/Sail"}}, why.Chains)
	require.Equal(t, []string{"hall.scene", "tri.obj"}, why.Users)
	require.Equal(t, 1, why.Omitted)
	write(t, "src/a.material", read(t, "src/red.material"))
	succeeds(t, rebuild+"-o game.pak")
	require.Equal(t, "hall.scene -> red.material -> paint.png\na.material -> paint.png\n", succeeds(t, "why game.pak paint.png"))
	fails(t, "why game.pak Sail", failed, `did you mean "tri.obj#mesh/Sail"`)
	fails(t, "why game.pak beep.wav --limit 0", badUsage, "--limit")
}
