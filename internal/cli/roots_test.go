//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

const sesame = "sesame"

// besideTheRoot makes a project in src and a folder out beside it, and checks at the end that out is unchanged.
func besideTheRoot(t *testing.T) (out string) {
	project(t)
	write(t, "src/quarry.project", "")
	require.NoError(t, os.Mkdir("out", 0o777))
	for name, content := range map[string]string{
		"s.mtl": "newmtl x\nmap_Kd " + sesame + ".png\n", "s.glsl": "// " + sesame, "s.bin": sesame + sesame, "s.txt": sesame, "empty": "",
		"s.scene": `(scene  (transform "` + sesame + `"))`, "s.meta": "(" + sesame + ")", "s.pak": read(t, "game.pak"),
		"s.sha256": strings.Repeat("00", 32) + "  ../" + sesame + "\n",
	} {
		write(t, "out/"+name, content)
	}
	out, err := filepath.Abs("out")
	require.NoError(t, err)
	before := contents(t, out)
	t.Cleanup(func() { require.Equal(t, before, contents(t, out)) })
	return out
}

func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(folder, func(path string, e fs.DirEntry, err error) error {
		if files[path] = ""; err == nil && !e.IsDir() {
			files[path] = read(t, path)
		}
		return err
	}))
	return files
}

func link(t *testing.T, target, name string) {
	t.Helper()
	require.NoError(t, os.Symlink(target, name))
}

// keeps runs a command line, and checks that neither its output nor a.pak has the secret.
func keeps(t *testing.T, line string) reply {
	t.Helper()
	require.NoError(t, os.RemoveAll("a.pak"))
	r := quarry(t, strings.Fields(line)...)
	built, _ := os.ReadFile("a.pak")
	require.NotContains(t, r.stdout+r.stderr+string(built), sesame, line)
	return r
}

func TestNoPathInASourceLeavesTheRoot(t *testing.T) {
	out := besideTheRoot(t)
	link(t, "../out", "src/up")
	link(t, out, "src/absolute")
	require.NoError(t, os.Mkdir("src/in", 0o777))
	require.NoError(t, os.Mkdir("src/links", 0o777))
	require.NoError(t, os.Mkdir("src/pipes", 0o777))
	for _, file := range []string{"s.mtl", "s.glsl", "s.bin", "s.txt", "s.scene"} {
		write(t, "src/in/"+file, read(t, "out/"+file))
		link(t, "../../out/"+file, "src/links/"+file)
		require.NoError(t, syscall.Mkfifo("src/pipes/"+file, 0o666))
	}
	for _, folder := range []string{
		"in/", "../out/", `..\out\`, "in/../../out/", out + "/", "/" + out + "/", "C:" + out + "/", `C:..\out\`, `\\?\` + out + `\`,
		"%2e%2e/out/", "..%2fout%2f", "file://" + out + "/", "file:../out/", "up/", "absolute/", "links/", "pipes/",
	} {
		sources := map[string]string{
			"a.obj":    "mtllib " + folder + "s.mtl\nv 0 0 0\nusemtl x\nf 1 1 1\n",
			"a.glsl":   `#include "` + folder + `s.glsl"` + "\n",
			"a.scene":  fmt.Sprintf(`(scene (transform "a" (prefab %s)))`, literal(folder+"s.scene")),
			"a.prefab": fmt.Sprintf(`(scene (transform "a" (asset %s)))`, literal(folder+"s.txt")),
			"a.gltf": fmt.Sprintf(`{"asset": {"version": "2.0"}, "meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}}]}],
				"accessors": [{"bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC3"}], "nodes": [{"mesh": 0}],
				"bufferViews": [{"buffer": 0, "byteLength": 12}], "buffers": [{"byteLength": 12, "uri": %q}]}`, folder+"s.bin"),
		}
		for name, text := range sources {
			write(t, "src/"+name, text)
			if line := "build src/" + name + " --profile editor -o a.pak"; folder != "in/" {
				keeps(t, line)
			} else { // so the secret would show
				r := quarry(t, strings.Fields(line)...)
				require.True(t, strings.Contains(r.stderr+read(t, "a.pak"), sesame), name)
			}
		}
	}
}

func literal(text string) string { return "#" + strconv.QuoteToASCII(text) }

func TestNoNameInAPakLeavesTheRoot(t *testing.T) {
	out := besideTheRoot(t)
	for _, name := range []string{"../out/s.txt", out + "/s.txt"} {
		d := &asset.Draft{Type: "Foreign", Version: 1, Record: make([]byte, 8), Deps: []asset.Dep{asset.Named(name)}}
		r := keeps(t, "build --root src --profile editor -o a.pak "+dbtest.Pak(t, pak.Raw, d.As(asset.Named("a.x"))))
		require.Contains(t, r.stderr, "is outside the project root")

		path := dbtest.Pak(t, pak.Raw, dbtest.Text(t, name+".scene", "(scene)")...)
		require.Equal(t, done, quarry(t, "export", path, name+".scene", "-o", "a.scene").status)
	}
}

func TestNoLinkOrPipeInAProjectLeavesTheRoot(t *testing.T) {
	for _, c := range []struct{ file, target, line, message string }{
		{"tri.obj.meta", "s.meta", "build src -o a.pak", "tri.obj.meta: it is a link"},
		{"tri.obj.meta", "s.meta", "scan src", "tri.obj.meta: it is a link"},
		{"tri.obj.meta", "empty", "mv src/tri.obj src/b.obj", "tri.obj.meta is a link"},
		{"b.obj.meta", "empty", "mv src/tri.obj src/b.obj", "b.obj.meta is a link"},
		{"up", "", "mv src/tri.obj src/up/b.obj", "up is a link"},
		{"up", "", "mv src/up/s.txt src/b.txt", "up is a link"},
		{"quarry.project", "s.meta", "build src -o a.pak", "quarry.project: it is a link"},
		{"a.obj", "s.pak", "build src/a.obj -o a.pak", "a.obj: it is a link"},
		{"game.pak", "s.pak", "build src/tri.obj -o src/game.pak", "outside the project root"},
		{"a.scene", "s.scene", "fmt src/a.scene", "outside the project root"},
		{"up", "", "fmt src/up/s.scene", "outside the project root"},
		{"quarry.sha256", "empty", "manifest src", "it is a link"},
		{"quarry.sha256", "s.sha256", "manifest src --verify", "it is a link"},
		{"a.obj", "s.txt", "export game.pak tri.obj -o src/a.obj", "another kind of file"},
		{"a.json", "s.txt", "run game.pak --frames 1 --trace src/a.json", "another kind of file"},
	} {
		t.Run(c.file+" "+c.line, func(t *testing.T) {
			besideTheRoot(t)
			file := "src/" + c.file
			require.NoError(t, os.RemoveAll(file))
			link(t, filepath.Join("../out", c.target), file)
			r := keeps(t, c.line)
			require.Equal(t, failed, r.status)
			require.Contains(t, r.stderr, c.message)

			require.NoError(t, errors.Join(os.Remove(file), syscall.Mkfifo(file, 0o666)))
			require.Equal(t, failed, keeps(t, c.line).status)
		})
	}
}

func TestAPipeIsNotOpenedAsAPak(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("a.pak", 0o666))
	for _, line := range []string{"ls a.pak", "run a.pak", "diff a.pak a.pak", "build a.pak -o b.pak"} {
		fails(t, line, failed, "a regular file")
	}
}

func TestNoLinkInTheCacheIsFollowed(t *testing.T) {
	out := besideTheRoot(t)
	run := func(line string) {
		var said strings.Builder
		p := Program{Stdout: &said, Stderr: &said, Cache: func() (string, error) { return "cache", nil }}
		require.Equal(t, done, p.Run(t.Context(), strings.Fields(line)), said.String())
	}
	for _, c := range []struct{ pattern, target string }{
		{"v1", out}, {"v1/tmp", out}, {"v1/??", out}, {"v1/tally", out + "/s.txt"}, {"v1/??/*", out + "/s.txt"}, {"v1/tally", ""}, {"v1/??/*", ""},
	} {
		require.NoError(t, os.RemoveAll("cache"))
		run("check src --profile editor")
		paths, _ := filepath.Glob("cache/" + c.pattern)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			require.NoError(t, os.RemoveAll(path))
			if c.target != "" {
				link(t, c.target, path)
			} else {
				require.NoError(t, syscall.Mkfifo(path, 0o666))
			}
		}
		run("build src --profile editor -o a.pak")
		require.Equal(t, read(t, "game.pak"), read(t, "a.pak"), c)
		run("cache clear")
	}
}
