package console_test

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/console"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

// A game runs a frame after each command, as an engine would.
type game struct {
	*testing.T
	*console.Console
	d *db.DB
}

func (g game) exec(line string) (string, error) {
	var out strings.Builder
	err := g.Exec(g.Context(), &out, line)
	g.d.Update()
	return out.String(), err
}

// says runs a line that must succeed, and checks the start of its output.
func (g game) says(line, want string) {
	g.Helper()
	out, err := g.exec(line)
	require.NoError(g, err, line)
	require.Equal(g, want, out[:min(len(out), len(want))], line)
}

func (g game) refuses(line, want string) {
	g.Helper()
	_, err := g.exec(line)
	require.ErrorContains(g, err, want, line)
}

func (g game) info(name string) db.Info {
	g.Helper()
	info, _ := g.d.Info(dbtest.Find(g, g.d, name))
	return info
}

func sized(name string, kib int, deps ...string) *asset.Draft {
	return dbtest.Data(name, dbtest.Bytes(uint64(len(name)), kib<<10), deps...)
}

func shipped(t *testing.T, o console.Options) game {
	d := dbtest.Open(t, db.Options{Jobs: jobs.Options{Workers: 4}}, dbtest.Pak(t, pak.Raw,
		dbtest.Text(t, "hall.scene", `(scene (transform "table" (mesh "models/table.mesh")))`)[0],
		dbtest.Mesh(t, "models/table.mesh", "models/oak.material"), dbtest.Material("models/oak.material"),
		sized("data/a.bin", 16, "data/deep/b.bin"), sized("data/deep/b.bin", 32), sized(`Bob's "old" map.bin`, 64), sized("bell\a.bin", 1)))
	return game{t, console.New(d, o), d}
}

func TestLoadAndUnload(t *testing.T) {
	g := shipped(t, console.Options{})
	g.says(`LOAD data\A.bin`, "loaded data/a.bin: read 48.0 KiB in ")
	g.says("load data/a.bin", "loaded data/a.bin: read 0 B in ")
	g.says("list state:used", ""+
		"Data            ready         1   16.0 KiB  data/a.bin\n"+
		"Data            ready         1   32.0 KiB  data/deep/b.bin\n"+
		"2 assets, 48.0 KiB; 48.0 KiB in memory\n")
	g.refuses("unload data/deep/b.bin", "data/deep/b.bin is in use")
	g.says("unload data/a.bin", "unloaded data/a.bin\n")
	assert.Equal(t, db.Evicted, g.info("data/a.bin").State)
	g.says("unload data/a.bin", "data/a.bin is not loaded\n")
	g.says("why data/deep/b.bin", "nothing holds data/deep/b.bin, which is only cached\n")
	g.says("gc", "evicting 1 asset, 32.0 KiB\n")
	assert.Zero(t, g.d.Metrics().Bytes)

	g.refuses("load b.bin data/a.bin", `there is no asset "b.bin": did you mean "data/deep/b.bin"?`)
	assert.Equal(t, db.Ready, g.info("data/a.bin").State, "a bad name does not stop the rest")
}

func TestTheGamesReferencesAreLeftAlone(t *testing.T) {
	g := shipped(t, console.Options{})
	g.d.Acquire(dbtest.Find(t, g.d, "data/a.bin"))
	g.refuses("unload data/a.bin", "is in use")
	g.says("load data/a.bin", "loaded")
	g.says("why data/deep/b.bin", "data/deep/b.bin is held by\n  data/a.bin\n    this console\n    the game's code, with 1 reference\n")
	g.says("unload data/a.bin", "let go of data/a.bin, which something else still holds\n")

	g.says("load data/a.bin hall.scene", "loaded")
	g.says("spawn hall.scene", "spawned hall.scene: 2 nodes\n")
	g.says("preload", "preloading 7 assets")
	g.Close()
	g.says("list state:used", "Data            ready         1   16.0 KiB  data/a.bin\nData            ready         1   32.0 KiB  data/deep/b.bin\n2 assets")
	assert.Zero(t, g.d.Scene().Len())
}

func TestWhyReachesTheScene(t *testing.T) {
	g := shipped(t, console.Options{})
	g.refuses("spawn data/a.bin", "not a scene")
	g.says("spawn hall.scene", "spawned")
	g.says("why models/oak.material", `models/oak.material is held by
  models/table.mesh
    node hall.scene › table
    hall.scene
      node hall.scene
`)
	g.says("unload hall.scene", "unloaded hall.scene\n")
	assert.Zero(t, g.info("models/oak.material").Refs)
}

func TestSettings(t *testing.T) {
	g := shipped(t, console.Options{})
	g.says("thread count", "threads 4 of 4\n")
	g.says("threads 1", "threads 1 of 4\n")
	assert.Equal(t, 1, g.d.Jobs().Streamers())
	g.says("threads all", "threads 4 of 4\n")

	g.says("streaming OFF", "streaming off\n")
	g.says("preload data", "preloading 2 assets, 48.0 KiB\n")
	assert.Equal(t, db.Loading, g.info("data/a.bin").State)
	g.says("streaming on", "streaming on\n")
	g.says("wait", "2 ready, 0 failed\n")
	g.says("list state:cached", "Data            ready         0   16.0 KiB  data/a.bin\n")

	g.says("cache size 40 KiB", "cache size 40.0 KiB, with 48.0 KiB in memory\n")
	assert.EqualValues(t, 1, g.d.Metrics().Evictions)
	g.says("cache 0", "cache size 0 B")
	g.says("cache", "cache size 0 B, with 0 B in memory\n")
}

func TestListAndInfo(t *testing.T) {
	g := shipped(t, console.Options{MaxRows: 1})
	g.says("list Data/ *.BIN", "Data            not loaded    0   16.0 KiB  data/a.bin\nand 1 more: add a word to see fewer\n2 assets, 48.0 KiB; 0 B in memory\n")
	g.says("list type:MESH", "Mesh  ")
	g.says("list deep/", "0 assets")
	g.says("list bell", `Data            not loaded    0    1.0 KiB  "bell\a.bin"`+"\n")
	for line, want := range map[string]string{
		"info":                        `(?m)^assets +0 ready, 0 loading, 0 failed\n(?s).*^streaming +on$`,
		"info models/table.mesh":      `(?ms)^state +not loaded, with 0 references$.*^levels +vertices 3, triangles 1.*^needs +models/oak.material$`,
		`info 'Bob''s "old" map.bin'`: `data +64.0 KiB`,
		"info " + g.info("hall.scene").ID.String(): `name +hall.scene`,
	} {
		out, err := g.exec(line)
		require.NoError(t, err)
		assert.Regexp(t, want, out)
	}
}

func TestReloadAllPicksUpANewBuild(t *testing.T) {
	path := dbtest.Pak(t, pak.Raw, sized("a.bin", 1))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[strings.Index(string(data), string(sized("a.bin", 1).Parts[0]))] ^= 1
	require.NoError(t, os.WriteFile(path, data, 0o666))
	d := dbtest.Open(t, db.Options{NoMap: true}, path)
	g := game{t, console.New(d, console.Options{}), d}
	g.refuses("load a.bin", "damaged pak")
	g.says("preload", "preloading 1 asset")
	g.refuses("wait", "damaged pak")
	g.refuses("reload a.bin", "nothing holds a.bin")

	d.Acquire(dbtest.Find(t, d, "a.bin"))
	require.NoError(t, pak.WriteFile(path, pak.Raw, sized("a.bin", 2)))
	g.says("reload all", "reloading 1 asset\n")
	g.says("wait", "1 ready, 0 failed\n")
	assert.EqualValues(t, 2048, g.info("a.bin").CPUBytes)
}

func TestMistakes(t *testing.T) {
	g := shipped(t, console.Options{})
	for line, want := range map[string]string{
		"lod a":            `there is no command "lod": did you mean "load"?`,
		`""`:               `there is no command ""`,
		"load":             "usage: load ASSET...",
		"why my file.png":  "usage: why ASSET (put quotes around",
		`load "my file`:    "a quote is not closed",
		`load ""`:          `there is no asset ""`,
		"preload nowhere":  `there is no asset "nowhere"`,
		"cache size -1":    `"-1" is not a size such as 64MiB`,
		"streaming maybe":  `streaming is on or off, not "maybe"`,
		"threads 0":        "a number from 1 up",
		"list type:textur": `did you mean "texture"?`,
		"list state:redy":  `did you mean "ready"?`,
		"hot reload on":    "needs a source folder",
		"help me":          `there is no command "me"`,
	} {
		g.refuses(line, want)
	}
	g.says("  # a comment's quote is free", "")
	g.says("", "")
}

func TestAWaitCanBeCancelled(t *testing.T) {
	g := shipped(t, console.Options{})
	g.d.SetReadRate(8)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	g.says("preload data", "preloading")
	assert.ErrorIs(t, g.Exec(ctx, io.Discard, "load data/a.bin"), context.Canceled)
	assert.ErrorIs(t, g.Exec(ctx, io.Discard, "wait"), context.Canceled)
}

func TestCompletion(t *testing.T) {
	g := shipped(t, console.Options{})
	for line, want := range map[string][]string{
		"pre":                {"preload "},
		"Rel":                {"reload "},
		"streaming o":        {"streaming o", "off", "on"},
		"streaming on ":      {"streaming on "},
		"hot reload of":      {"hot reload off "},
		"help unl":           {"help unload "},
		"load ":              {"load ", `Bob's "old" map.bin`, "data/", "hall.scene", "models/"},
		"load D":             {"load data/", "data/a.bin", "data/deep/"},
		`load hall.scene da`: {"load hall.scene data/", "data/a.bin", "data/deep/"},
		`load data\d`:        {"load data/deep/b.bin "},
		"why bo":             {`why "Bob's ""old"" map.bin" `},
		`why 'bob''s "o`:     {`why "Bob's ""old"" map.bin" `},
		"list type:mat":      {"list type:material "},
		"load nothing":       {"load nothing"},
		"nonsense da":        {"nonsense da"},
		"reload a":           {"reload all "},
	} {
		completed, choices := g.Complete(line)
		assert.Equal(t, want, append([]string{completed}, choices...), line)
	}
	completed, _ := g.Complete("why bo")
	g.says(completed, `nothing holds Bob's "old" map.bin`)
}

func TestNoErrorHoldsAControlCode(t *testing.T) {
	cause := &os.PathError{Op: "open", Path: "a\x1b[2J", Err: os.ErrPermission}
	g := shipped(t, console.Options{Commands: []console.Command{{Name: "fail", Run: func(context.Context, io.Writer, []string) error { return cause }}}})
	_, err := g.exec("fail")
	assert.EqualError(t, err, `"open a\x1b[2J: permission denied"`)
	assert.ErrorIs(t, err, cause)
}
