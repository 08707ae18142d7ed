package cook_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/raw"
)

func TestRootRule(t *testing.T) {
	plain, project := files{"a/b/c.txt": "c"}, files{"a/b/c.txt": "c", "a/quarry.project": "", "quarry.project": ""}
	require.Equal(t, []string{"c.txt"}, plain.build(t, cook.Options{}, "a/b/c.txt").names())
	require.Equal(t, []string{"b/c.txt"}, plain.build(t, cook.Options{}, "a").names())
	require.Equal(t, []string{"b/c.txt"}, project.build(t, cook.Options{}, "a/b/c.txt").names())
	require.Equal(t, []string{"b/c.txt"}, project.build(t, cook.Options{}, "a/b").names())

	root := project.write(t)
	out, r, err := build(t, root, cook.Options{Root: root}, "a/b")
	require.NoError(t, err)
	require.Equal(t, []string{"a/b/c.txt"}, open(t, out, r).names())
}

func TestFolderSkips(t *testing.T) {
	b := files{
		"quarry.project": `(project (ignore "*.CSV" "wip/" "/top.txt") (ignore "art\**\old"))`,
		"keep.txt":       "", "wip.txt": "", "sub/top.txt": "", "sub/wip": "a file, of no known type", "art/old.txt": "",
		".hidden.txt": "", ".git/a.txt": "", ".git/b.txt": "",
		"sub/t.csv": "", "sub/wip2/wip/a.txt": "", "top.txt": "", "art/old/a.txt": "", "art/x/y/old/a.txt": "",
		"keep.txt.meta": "", "buffer.bin": picture(1), "a.mtl": "", "old.pak": "", "my.profile": "", "art/a.psd": "8BPS",
	}.build(t, cook.Options{})
	require.Equal(t, []string{"art/old.txt", "keep.txt", "sub/top.txt", "wip.txt"}, b.names())
	require.Equal(t, cook.Skipped{Dotted: 2, Unknown: 2, Ignored: 5}, b.Skipped)
	require.Equal(t, 4, b.Converted)
	_, hasMain := b.Main()
	require.False(t, hasMain)
}

func TestReferencesAreCooked(t *testing.T) {
	b := files{
		"quarry.project":    `(ignore "textures/")`,
		"hall.scene":        `(scene (transform "t" (prefab "Models\table.gltf")))`,
		"models/table.gltf": model("../textures/grain.png"), "textures/grain.png": picture(1), "unused.png": picture(2),
	}.build(t, cook.Options{}, "hall.scene")
	require.Equal(t, []string{
		"hall.scene", "models/table.gltf", "models/table.gltf#material/Wood", "models/table.gltf#mesh/Top", "textures/grain.png",
	}, b.names())
	require.Equal(t, 3, b.Converted)
	main, _ := b.Main()
	require.Equal(t, "hall.scene", main.Dep().Name)
}

func TestBareIDsAreSought(t *testing.T) {
	mesh := asset.Named("z/table.gltf#mesh/Top").ID.String()
	b := files{
		"hall.scene":   `(scene (transform "t" (mesh "` + mesh + `" (material "oak.material"))))`,
		"oak.material": `(material (texture normal "` + someID + `"))`,
		"moved.png":    picture(1), "moved.png.meta": `(meta (id "` + someID + `"))`,
		"z/table.gltf": table, "broken.gltf": "{", "other.gltf": table,
	}.build(t, cook.Options{}, "hall.scene")
	require.Equal(t, 4, b.Converted)
	require.Equal(t, someID, b.entry("moved.png").Dep().ID.String())
	require.NotZero(t, b.texture("moved.png").Flags&asset.NormalMap)
}

func TestClashesNameBothFiles(t *testing.T) {
	id := `(meta (id ` + someID + `))`
	require.Equal(t, []string{"b.txt: it shares the ID " + someID + " with a.txt: take the (id) out of the copy's .meta file"},
		files{"a.txt": "a", "a.txt.meta": id, "b.txt": "a", "b.txt.meta": id}.failures(t))

	root := files{"Door.txt": "1", "door.txt": "2"}.write(t)
	if entries, _ := os.ReadDir(root); len(entries) == 1 {
		t.Skip("the file system ignores case")
	}
	_, _, err := build(t, root, cook.Options{})
	require.ErrorContains(t, err, "Door.txt and door.txt differ only in case")
}

func TestNothingOutsideTheRootIsRead(t *testing.T) {
	root := files{"in/a.txt": "a", "in/uses.scene": `(scene (transform "t" (asset "link.txt")))`, "secret.txt": "s"}.write(t)
	if err := os.Symlink(filepath.Join("..", "secret.txt"), filepath.Join(root, "in", "link.txt")); err != nil {
		t.Skip(err)
	}
	_, r, err := build(t, root, cook.Options{}, "in")
	require.ErrorContains(t, err, "link.txt: it is a link to ")
	require.Len(t, r.Warnings, 1)
	require.ErrorContains(t, r.Warnings[0], "link.txt: skipped")

	_, _, err = build(t, root, cook.Options{}, "in/a.txt", "secret.txt")
	require.ErrorContains(t, err, "secret.txt is outside the project root")
}

func TestALinkThatIsNotFollowedIsNamed(t *testing.T) {
	const model = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"
	root := files{"in/a.obj": model, "in/a.mtl": "newmtl m\nmap_Kd maps/a.png\nmap_Ks dead.png", "out/a.png": ""}.write(t)
	outside := filepath.Join("..", "out")
	for link, target := range map[string]string{"maps": outside, "dead.png": "gone.png", "b.obj": filepath.Join(root, "in", "a.obj")} {
		if err := os.Symlink(target, filepath.Join(root, "in", link)); err != nil {
			t.Skip(err)
		}
	}
	_, r, err := build(t, root, cook.Options{}, "in/a.obj")
	require.NoError(t, err)
	require.Len(t, r.Warnings, 2)
	require.ErrorContains(t, r.Warnings[0], "maps/a.png cannot be reached: maps: it is a link to "+outside)
	require.ErrorContains(t, r.Warnings[1], "dead.png does not exist")

	_, _, err = build(t, root, cook.Options{}, "in/b.obj")
	require.ErrorContains(t, err, "b.obj: it is a link to "+filepath.Join(root, "in", "a.obj"))
	require.ErrorContains(t, err, "put a copy in its place")
}

func TestOutputMayNotOverwriteASource(t *testing.T) {
	project := files{"a.gltf": table, "a.bin": "a buffer", "empty.txt": ""}
	root := project.write(t)
	for name, content := range project {
		out := filepath.Join(root, name)
		_, err := cook.Build(t.Context(), out, []string{root}, cook.Options{})
		require.ErrorContains(t, err, "would overwrite")
		after, _ := os.ReadFile(out)
		require.Equal(t, content, string(after))
	}
	if link := filepath.Join(t.TempDir(), "link.pak"); os.Symlink(filepath.Join(root, "a.gltf"), link) == nil {
		_, err := cook.Build(t.Context(), link, []string{root}, cook.Options{})
		require.ErrorContains(t, err, "would overwrite")
	}
	for range 2 { // its own last output is neither a source nor in the way
		r, err := cook.Build(t.Context(), filepath.Join(root, "game.pak"), []string{root}, cook.Options{})
		require.NoError(t, err)
		require.Equal(t, 2, r.Converted)
	}
}

func TestABufferIsNotStoredAsData(t *testing.T) {
	corners := string(raw.Bytes([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0}))
	project := files{"a.dat": corners, "b.dat": "scores", "m.gltf": strings.Replace(table, dataURI(corners), "A.DAT", 1)}
	root, o := project.write(t), cook.Options{Cache: t.TempDir()}
	for range 2 { // converted, and then from the cache
		out, r, err := build(t, root, o)
		require.NoError(t, err)
		require.Equal(t, []string{"b.dat", "m.gltf"}, open(t, out, r).names()[:2])
	}
	project["a.scene"] = `(scene (transform (asset "a.dat")))`
	require.Contains(t, project.build(t, cook.Options{}).names(), "a.dat")
}

func TestNamesThatCannotBeStored(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the file system refuses such names")
	}
	project := files{"caf\xe9.txt": "", "caf\xe9.docx": "", "d\xe9/a.txt": "", `maps\a.png`: "", "fine.txt": ""}
	want := []string{
		`"caf\xe9.txt": its name is not UTF-8: rename it`, `"d\xe9": its name is not UTF-8: rename it`,
		`maps\a.png: its name has a backslash, which Quarry reads as a slash: rename it`,
	}
	require.Equal(t, want, project.failures(t))
	require.Equal(t, want[:1], project.failures(t, "caf\xe9.txt"))
}

func TestBadSources(t *testing.T) {
	require.Equal(t, []string{"ROOT: it holds no file that Quarry reads"}, files{"a.psd": ""}.failures(t))
	require.Equal(t, []string{"a.psd: not a format that Quarry reads: save it as PNG"}, files{"a.psd": ""}.failures(t, "a.psd"))
	require.Contains(t, files{"a.txt": ""}.failures(t, "a.txt", "gone.txt")[0], "gone.txt: ")
	require.Contains(t, files{"quarry.project": `(ignore "[")`, "a.txt": ""}.failures(t)[0], `quarry.project:1:9: "[" is not a pattern`)
	_, err := cook.Check(t.Context(), nil, cook.Options{})
	require.ErrorContains(t, err, "no sources")
}
