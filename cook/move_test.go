package cook_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/pakset"
)

var movable = files{
	"quarry.project":      `(project (ignore "drafts/"))`,
	"kit/table.gltf":      model("maps/grain.png"),
	"kit/maps/grain.png":  picture(1),
	"kit/table.gltf.meta": "; keep\r\n(mesh (levels 1))\r\n",
	"kit.meta":            `(remap "Wood" "oak.material")`,
	"oak.material":        `(material (from "kit/table.gltf#material/Wood") (texture normal "bump.png"))`,
	"bump.png":            picture(2),
	"tri.obj":             "mtllib tri.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n",
	"tri.mtl":             "newmtl m\nKd 1 0 0\n",
	"lit.frag":            "#include \"common.glsl\"\nvoid main() {}\n",
	"common.glsl":         "float x;\n",
	"drafts/old.prefab":   `(prefab (transform (prefab "kit/table.gltf")))`,
	"hall.scene": "; kit/table.gltf\r\n(scene (transform \"kit/table.gltf\" (props (mesh \"kit/table.gltf\"))\r\n" +
		"\t(PREFAB \"KIT\\Table.gltf\") (mesh \"kit/table.gltf#mesh/Top\")))\r\n",
}

// snapshot returns every file and folder under root.
func snapshot(t *testing.T, root string) files {
	t.Helper()
	all := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(root, name))
		all[name] = string(data)
		return err
	}))
	return all
}

func moveIn(t *testing.T, root, from, to string) (cook.MoveReport, error) {
	t.Helper()
	return cook.Move(t.Context(), root+"/"+from, root+"/"+to, cook.MoveOptions{Options: cook.Options{Root: root}})
}

func TestMoveKeepsEveryIDAndAllContent(t *testing.T) {
	before := movable.build(t, cook.Options{})
	for _, c := range []struct {
		from, to string
		already  bool
	}{
		{"kit", "props/set", false}, {"kit", "KIT", false}, {"kit", "drafts", false}, {"kit/table.gltf", "kit/desk.gltf", false},
		{"bump.png", "Kit/Maps/", false}, {"bump.png", "Bump.PNG", false}, {"oak.material", "a/b/é \"x\".material", false},
		{"hall.scene", "levels/", false}, {"KIT/table.gltf", "kit/Table.gltf", false}, {"tri.obj", "sail.obj", false},
		{"kit", "set", true}, {"kit/table.gltf", "kit/desk.gltf", true}, {"oak.material", "kit/oak.material", true},
	} {
		root := movable.write(t)
		if c.already {
			require.NoError(t, os.Rename(filepath.Join(root, c.from), filepath.Join(root, c.to)))
		}
		r, err := moveIn(t, root, c.from, c.to)
		require.NoError(t, err, c)
		require.Equal(t, c.already, r.Already)
		require.Contains(t, snapshot(t, root), r.New)
		require.NotContains(t, snapshot(t, root), r.Old)
		require.NotContains(t, snapshot(t, root), r.Old+".meta")
		out, report, err := build(t, root, cook.Options{}, ".", r.New)
		require.NoError(t, err, c)
		for _, change := range pakset.Diff(pakset.Stack{before.Reader}, pakset.Stack{open(t, out, report).Reader}) {
			require.True(t, change.Old.Pak() != nil && change.New.Pak() != nil, "%v: %v", c, change.Latest().Dep())
			require.Equal(t, change.Old.Hash(), change.New.Hash(), "%v: %v", c, change.New.Dep())
		}
	}
}

func TestMoveChangesOnlyReferences(t *testing.T) {
	root := movable.write(t)
	r, err := moveIn(t, root, "kit/table.gltf", "kit/desk.gltf")
	require.NoError(t, err)
	require.Equal(t, []string{"drafts/old.prefab", "hall.scene", "oak.material"}, r.Rewritten)
	now := snapshot(t, root)
	require.Equal(t, strings.NewReplacer(`KIT\Table.gltf`, "kit/desk.gltf", "table.gltf#", "desk.gltf#").Replace(movable["hall.scene"]), now["hall.scene"])
	require.Equal(t, fmt.Sprintf("%s(id \"%v\")\r\n", movable["kit/table.gltf.meta"], asset.Named("kit/table.gltf").ID), now["kit/desk.gltf.meta"])
}

func TestMoveTakesTheRootThatWasBuilt(t *testing.T) {
	root, o := files{"sub/a.lua": "a()", "hall.scene": `(scene (script "sub/a.lua"))`}.write(t), cook.Options{Cache: t.TempDir()}
	_, err := cook.Check(t.Context(), []string{root}, o)
	require.NoError(t, err)
	dryRun := func() (cook.MoveReport, error) {
		return cook.Move(t.Context(), root+"/sub/a.lua", root+"/sub/b.lua", cook.MoveOptions{Options: o, DryRun: true})
	}
	for _, here := range []string{root, filepath.Join(root, "sub"), filepath.Dir(root)} {
		t.Chdir(here)
		r, err := dryRun()
		require.NoError(t, err)
		require.Equal(t, []any{root, []string{"hall.scene"}}, []any{r.Root, r.Rewritten})
	}
	_, err = cook.Check(t.Context(), []string{root + "/sub/a.lua"}, o)
	require.NoError(t, err)
	_, err = dryRun()
	require.ErrorContains(t, err, "as their root: give --root")
}

func TestMoveRefusesAndTouchesNothing(t *testing.T) {
	f := maps.Clone(movable)
	maps.Copy(f, files{"left.png.meta": "", "a.lua": "", "a.lua.meta": "fileFormatVersion: 2", "b.lua": "", "bad.prefab": `(prefab (script "b.lua"`})
	root := f.write(t)
	before := snapshot(t, root)
	for _, c := range [][3]string{
		{"kit/maps/grain.png", "grain.png", "kit/table.gltf would lose kit/maps/grain.png"},
		{"kit/table.gltf", "table.gltf", "kit/table.gltf would lose kit/maps/grain.png"},
		{"kit/maps", "kit/art", "would lose"}, {"tri.mtl", "x.mtl", "tri.obj would lose tri.mtl"},
		{"common.glsl", "lib/", "lit.frag would lose common.glsl"},
		{"bump.png", "TRI.obj", "never overwritten"}, {"bump.png", "left.png", "left.png.meta exists"},
		{"absent", "x", "does not exist"}, {"typo.png", "bump.png", "add --moved"}, {"bump.png", "bump.png", "there already"},
		{"kit", "kit/maps/x", "within the other"}, {".", "x", "root"}, {"bump.png", "../x.png", "outside the project root"},
		{"kit.meta", "x.meta", "sidecar moves with"}, {"bump.png", "tri.obj/x.png", "is a file"}, {"kit", "a.b#mesh", "take out the #"},
		{"oak.material", "oak.txt", "keep its extension"}, {"a.lua", "c.lua", "Unity's"}, {"b.lua", "c.lua", "bad.prefab:1:"},
		{"bump.png", "new/" + strings.Repeat("x", 248) + ".png", ""}, // only the sidecar's name is too long, so the last step fails
	} {
		_, err := moveIn(t, root, c[0], c[1])
		require.ErrorContains(t, err, c[2], c)
		require.Equal(t, before, snapshot(t, root), c)
	}
	if os.Symlink("../bump.png", filepath.Join(root, "kit/link.png")) == nil {
		for from, message := range map[string]string{"bump.png": "would break", "kit": "would break", "kit/link.png": "is a link"} {
			_, err := moveIn(t, root, from, "deep/er/")
			require.ErrorContains(t, err, message)
		}
	}
}

func TestAMissedFileIsTracedByItsContent(t *testing.T) {
	for _, c := range [][3]string{
		{"bump.png", "dent.png", "bump.png seems to have been renamed to dent.png, which has its content: run "},
		{"kit", "set", "kit seems to have been renamed to set, which has its content: run "},
		{"kit/maps/grain.png", "kit/maps/oak.png", "renamed to kit/maps/oak.png, which has its content: give it its old name back"},
	} {
		root, o := movable.write(t), cook.Options{Cache: t.TempDir()}
		_, err := cook.Check(t.Context(), []string{root}, o)
		require.NoError(t, err)
		require.NoError(t, os.Rename(filepath.Join(root, c[0]), filepath.Join(root, c[1])))
		r, err := cook.Check(t.Context(), []string{root}, o)
		require.Contains(t, fmt.Sprint(err, r.Warnings), c[2])
	}
}

func TestARenamedFileIsToldFromAnOldCopy(t *testing.T) {
	root := files{"a.png": picture(1), "b.png": picture(1), "m.material": `(material (texture base-color "b.png"))`}.write(t)
	o := cook.Options{Cache: t.TempDir()}
	_, err := cook.Check(t.Context(), []string{root}, o)
	require.NoError(t, err)
	require.NoError(t, os.Rename(filepath.Join(root, "b.png"), filepath.Join(root, "c.png")))
	for range 3 {
		_, err = cook.Check(t.Context(), []string{root}, o)
		require.ErrorContains(t, err, "b.png seems to have been renamed to c.png")
	}
}

func TestScanFollowsEveryKindOfReference(t *testing.T) {
	f := maps.Clone(movable)
	f["a.lua"], f["b.lua"], f["lit.material"] = "", "", `(material (shader "lit.frag"))`
	f["yard.scene"] = fmt.Sprintf(`(scene (script "%v") (asset "lit.material"))`, asset.Named("a.lua").ID)
	root := f.write(t)
	unused := func(from ...string) (list []string) {
		found, err := cook.Scan(t.Context(), root, from, cook.Options{})
		require.NoError(t, err)
		for _, s := range found.Sources {
			if s.Unused {
				list = append(list, s.Name)
			}
		}
		return list
	}
	require.Equal(t, []string{"b.lua", "tri.obj"}, unused())
	require.Equal(t, []string{"b.lua", "hall.scene", "tri.obj"}, unused(root+"/yard.scene", root+"/kit"))
}
