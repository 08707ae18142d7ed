package editor_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "quarry-home-")
	if err == nil && os.Getenv(childRoot) == "" {
		err = os.Setenv("QUARRY_HOME", home)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	m.Run()
}

// childRoot is set in a test's child process, to the project that it is to work on.
const childRoot = "QUARRY_TEST_ROOT"

// A project is a folder of sources.
type project struct {
	*testing.T
	root string
}

// newProject takes names and contents in turn.
func newProject(t *testing.T, files ...string) project {
	p := project{t, t.TempDir()}
	for i := 0; i < len(files); i += 2 {
		p.write(files[i], files[i+1])
	}
	return p
}

func (p project) path(name string) string { return filepath.Join(p.root, filepath.FromSlash(name)) }

func (p project) write(name, content string) {
	p.Helper()
	require.NoError(p, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	require.NoError(p, os.WriteFile(p.path(name), []byte(content), 0o666))
}

func (p project) read(name string) string {
	p.Helper()
	data, err := os.ReadFile(p.path(name))
	require.NoError(p, err)
	return string(data)
}

func (p project) rename(from, to string) {
	p.Helper()
	require.NoError(p, os.Rename(p.path(from), p.path(to)))
}

// A game is a database that something live lies over.
type game struct {
	project
	d    *db.DB
	news interface{ Events() []editor.Event }
}

// A tool is a game with the project mounted.
type tool struct {
	game
	*editor.Editor
}

func (p project) mount(o editor.Options) tool {
	p.Helper()
	d := dbtest.Open(p, db.Options{Registry: o.Cook.Registry})
	o.Blocking = true
	e, err := editor.Mount(d, p.root, o)
	require.NoError(p, err)
	p.Cleanup(func() { require.NoError(p, e.Close()) })
	return tool{game{p, d, e}, e}
}

// never is a period of polling that leaves it to Scan to find changes.
const never = time.Hour

func newTool(t *testing.T, files ...string) tool {
	return newProject(t, files...).mount(editor.Options{Poll: never})
}

// reload shows what has changed on the disk, and returns the news.
func (t tool) reload() []string {
	t.Scan()
	return t.update()
}

func (g game) update() (news []string) {
	g.d.Update()
	for _, e := range g.news.Events() {
		news = append(news, fmt.Sprintf("%v %s", e.Kind, e.Name))
	}
	return news
}

// until runs frames until a condition holds, and returns the news of them.
func (g game) until(condition func() bool) (news []string) {
	g.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		require.True(g, time.Now().Before(deadline), "it never came, after %q", news)
		news = append(news, g.update()...)
	}
	return news
}

func (g game) load(name string) handle.Handle {
	g.Helper()
	h, err := g.d.Load(g.Context(), name)
	require.NoError(g, err)
	return h
}

func (g game) spawn(name string) handle.Handle {
	g.Helper()
	top := dbtest.Spawn(g, g.d, name)
	g.d.Update()
	return top
}

func (g game) node(top handle.Handle, path string) handle.Handle {
	g.Helper()
	return dbtest.Node(g, g.d, top, path)
}

// outline lists the nodes below top, each as its path and its X.
func (g game) outline(top handle.Handle) string {
	var lines []string
	scene := g.d.Scene()
	for h := range scene.Walk(top) {
		if h != top {
			lines = append(lines, fmt.Sprintf("%s=%g", strings.TrimPrefix(scene.Path(h), scene.Path(top)+"/"), scene.Local(h).Position.X))
		}
	}
	return strings.Join(lines, " ")
}

func (g game) roughness(h handle.Handle) float32 { return db.Get(g.d, asset.MaterialType, h).Roughness }
func (g game) width(h handle.Handle) int         { return int(db.Get(g.d, asset.TextureType, h).Width) }
func (g game) content(h handle.Handle) string    { return string(bytes.Join(g.d.Parts(h), nil)) }

func rough(roughness float32) string { return fmt.Sprintf("(material (roughness %g))\n", roughness) }

func picture(side int) string {
	var file strings.Builder
	_ = png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, side, side))) // a Builder takes everything
	return file.String()
}

const triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\no Sail\nf 1 2 3\n"
