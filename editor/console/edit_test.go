package console_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/editor/console"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/simd"
)

const (
	hall = `; the hall
(scene
  (transform "long table" (position 1 0 2) ; by the window
    (transform "cup"))
  (transform "twin") (transform "twin"))
`
	oak = "; oak\n(material (roughness 0.5)) ; matt\n"
)

// editing returns a game on a new folder of sources, which is the working directory.
func editing(t *testing.T) game {
	t.Setenv("QUARRY_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	write(t, "levels/hall.scene", hall)
	write(t, "oak.material", oak)
	d := dbtest.Open(t, db.Options{})
	e, err := editor.Mount(d, ".", editor.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	return game{t, console.New(d, console.Options{Editor: e}), d}
}

func write(t *testing.T, name, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
}

func read(t *testing.T, name string) string {
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

func (g game) roughness() float32 {
	return db.Get(g.d, asset.MaterialType, dbtest.Find(g, g.d, "oak.material")).Roughness
}

func TestEditUndoRedoAndSave(t *testing.T) {
	g := editing(t)
	g.says("spawn levels/hall.scene", "spawned levels/hall.scene: 5 nodes\n")
	graph := g.d.Scene()
	cup := dbtest.Node(t, g.d, graph.Root(), "cup")
	g.refuses("undo", "nothing to undo")

	g.says(`move levels/hall.scene "long table" 5 0 -1.5`, "1 unsaved file\n")
	assert.Equal(t, simd.Vec3{X: 5, Z: -1.5}, graph.World(cup).Column(3))
	g.says("set oak.material roughness .25", "2 unsaved files\n")
	assert.EqualValues(t, 0.25, g.roughness())
	g.says(`delete levels/hall.scene "long table/cup"`, "2 unsaved files\n")
	assert.Equal(t, 4, graph.Len())
	g.says("edits", `levels/hall.scene
  move levels/hall.scene "long table" 5 0 -1.5
  delete levels/hall.scene "long table/cup"
oak.material
  set oak.material roughness .25
2 unsaved files; 3 steps to undo and 0 to redo
`)
	g.says("undo", `undid delete levels/hall.scene "long table/cup"`)
	assert.Equal(t, 5, graph.Len())
	g.says("undo", "undid set")
	assert.EqualValues(t, 0.5, g.roughness())
	g.says("redo", "redid set oak.material roughness .25\n")
	assert.Equal(t, oak, read(t, "oak.material"))

	g.says("save oak.material", "saved oak.material\n")
	assert.Equal(t, hall, read(t, "levels/hall.scene"))
	g.says("save", "saved levels/hall.scene\n")
	g.says("save", "there is nothing to save\n")
	assert.Equal(t, strings.Replace(oak, "0.5", "0.25", 1), read(t, "oak.material"))
	assert.Equal(t, strings.Replace(hall, "1 0 2", "5 0 -1.5", 1), read(t, "levels/hall.scene"))
}

func TestSavingOverAChangeTakesForce(t *testing.T) {
	g := editing(t)
	g.says("set oak.material roughness 0.25", "1 unsaved file")
	const theirs = "(material (roughness 0.75))"
	write(t, "oak.material", theirs)
	g.says("scan", "scanned")
	g.says("edits", "oak.material, which has changed on the disk\n")
	g.refuses("save", "save --force")
	assert.Equal(t, theirs, read(t, "oak.material"))
	g.says("revert", "reverted oak.material\n")
	assert.EqualValues(t, 0.75, g.roughness())

	g.says("set oak.material base-color 1 0 0", "1 unsaved file")
	write(t, "oak.material", oak)
	g.says("save oak.material --force", "saved oak.material\n")
	assert.Contains(t, read(t, "oak.material"), "(base-color 1 0 0")
}

func TestBadEditsChangeNothing(t *testing.T) {
	g := editing(t)
	for line, want := range map[string]string{
		"set oak.material rough 1":                     `did you mean "roughness"?`,
		"set oak.material emissive 1":                  "emissive takes 3 numbers",
		"set oak.material emissive 1 1 bright":         `"bright" is not a finite number`,
		"set oak.material metallic NaN":                "not a finite number",
		"set elm.material metallic 1":                  "elm.material",
		"set levels/hall.scene metallic 1":             "not a .material file",
		"move levels/hall.scene 'long table' 1 2":      "usage: move SCENE NODE X Y Z",
		"move levels/hall.scene 'long table' 1 2 1e99": "not a finite number",
		"delete levels/hall.scene 'long table/cap'":    `did you mean "cup"?`,
		"delete levels/hall.scene twin":                `2 nodes called "twin"`,
		"delete oak.material cup":                      "not a .scene or .prefab file",
		"save elm.material":                            "elm.material",
	} {
		g.refuses(line, want)
	}
	g.says("edits", "0 unsaved files; 0 steps to undo and 0 to redo\n")
}

func TestSourcesCompleteBeforeTheyAreCooked(t *testing.T) {
	g := editing(t)
	write(t, "oak.material.meta", "")
	completes := func(line, want string) {
		t.Helper()
		completed, _ := g.Complete(line)
		assert.Equal(t, want, completed)
	}
	completes("set o", "set oak.material ")
	completes("set oak.material r", "set oak.material roughness ")
	completes("move l", "move levels/")
	completes("move levels/", "move levels/hall.scene ")
	completes("load ../", "load ../")
	assert.Empty(t, g.d.Survey())
	completes("move levels/hall.scene l", `move levels/hall.scene "long table`)
	completes(`move levels/hall.scene "long table/`, `move levels/hall.scene "long table/cup" `)
}

func TestMovingAnOverrideSetsOnlyItsPosition(t *testing.T) {
	g := editing(t)
	const inn = `(scene (transform "in" (prefab "turned.prefab" (at "rug" (hidden)))))`
	write(t, "turned.prefab", `(prefab (transform "rug" (euler 0 90 0) (scale 2)))`)
	write(t, "inn.scene", inn)
	g.says("move inn.scene in//rug 1 2 3", "1 unsaved file")
	g.says("save", "saved inn.scene")
	assert.Equal(t, strings.Replace(inn, "(hidden)", "(position 1 2 3) (hidden)", 1), read(t, "inn.scene"))
}

func TestAdviceNeverRepeatsTheName(t *testing.T) {
	g := editing(t)
	require.NoError(t, os.Symlink("nothing.material", "dangling.material"))
	g.refuses("load dangling.material", "its file is gone")
}

func TestNoLinkShowsWhatIsOutsideTheProject(t *testing.T) {
	outside := t.TempDir()
	write(t, filepath.Join(outside, "secret.lua"), "")
	g := editing(t)
	require.NoError(t, os.Symlink(outside, "door"))
	line, choices := g.Complete("load door/s")
	assert.Equal(t, "load door/s", line)
	assert.Empty(t, choices)
}
