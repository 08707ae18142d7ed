package farm

import (
	"bytes"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

// A project is a folder of sources, and what a local build makes of it.
type project struct {
	root     string
	options  cook.Options
	pak      []byte
	sources  int
	warnings []error
}

const redMTL = "newmtl Cloth\nKd 1 0 0\n"

func triangle(library string) string {
	return "mtllib " + library + "\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\no Sail\nusemtl Cloth\nf 1/1 2/1 3/1\n"
}

func newProject(t *testing.T) *project {
	t.Helper()
	var paint bytes.Buffer
	require.NoError(t, png.Encode(&paint, &image.NRGBA{Pix: noise(1, 4*32*32), Stride: 4 * 32, Rect: image.Rect(0, 0, 32, 32)}))
	p := projectOf(t, map[string]string{
		"paint.png":    paint.String(),
		"sail.mtl":     "newmtl Cloth\nmap_Kd paint.png\n",
		"sail.obj":     triangle("sail.mtl"),
		"red.material": `(material (base-color 1 0 0) (texture base-color "paint.png"))`,
		"hall.scene":   `(scene (transform "a" (prefab "sail.obj")) (transform "b" (mesh "sail.obj#mesh/Sail" (material "red.material"))))`,
	}, cook.Options{})
	require.Empty(t, p.warnings)
	return p
}

func projectOf(t *testing.T, files map[string]string, o cook.Options) *project {
	t.Helper()
	p := &project{root: filepath.Join(t.TempDir(), "project"), options: o}
	writeAll(t, p.root, files)
	out := filepath.Join(t.TempDir(), "local.pak")
	r, err := cook.Build(t.Context(), out, []string{p.root}, o)
	require.NoError(t, err)
	p.sources, p.warnings = r.Converted, r.Warnings
	p.pak, err = os.ReadFile(out)
	require.NoError(t, err)
	return p
}

func writeAll(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

func readAll(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		files[name] = string(content)
		return err
	}))
	return files
}

// build starts a build with an empty cache. Finish waits for it, and checks that its pak is the local one.
func (p *project) build(t *testing.T, f cook.Farm) (finish func() cook.Report) {
	out, o := filepath.Join(t.TempDir(), "farm.pak"), p.options
	o.Farm, o.Cache = f, t.TempDir()
	wait := background(func() (cook.Report, error) { return cook.Build(t.Context(), out, []string{p.root}, o) })
	return func() cook.Report {
		t.Helper()
		r, err := wait()
		require.NoError(t, err)
		pak, err := os.ReadFile(out)
		require.NoError(t, err)
		require.Equal(t, p.pak, pak)
		return r
	}
}

// isShared checks that another client, with an empty cache, converts nothing.
func (p *project) isShared(t *testing.T, url string) {
	t.Helper()
	p.isSharedWith(t, dial(t, url, Options{}))
}

func (p *project) isSharedWith(t *testing.T, c *Client) {
	t.Helper()
	r := p.build(t, c)()
	requireRemote(t, r)
	require.Equal(t, [2]int{0, p.sources}, [2]int{r.Converted, r.Cached})
}

// requireRemote checks that a build did not quietly do the work itself.
func requireRemote(t *testing.T, r cook.Report) {
	t.Helper()
	require.Empty(t, r.Warnings)
	require.NotEmpty(t, r.Work)
	for _, w := range r.Work {
		require.True(t, w.Remote, w.Source)
	}
}

// employWorker has a real worker convert in this process.
func employWorker(t *testing.T, c *Client, o cook.Options) {
	t.Helper()
	worker := cook.NewWorker(o)
	t.Cleanup(worker.Close)
	employ(t, c, 2, runner{worker.Converters(), worker.Run})
}
