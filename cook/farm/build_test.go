package farm

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

// A project is a folder of sources, and the pak that a local build makes of it.
type project struct {
	root    string
	pak     []byte
	sources int
}

func newProject(t *testing.T) *project {
	t.Helper()
	var paint bytes.Buffer
	require.NoError(t, png.Encode(&paint, &image.NRGBA{Pix: noise(1, 4*32*32), Stride: 4 * 32, Rect: image.Rect(0, 0, 32, 32)}))
	p := &project{root: t.TempDir()}
	for name, content := range map[string]string{
		"paint.png":    paint.String(),
		"sail.mtl":     "newmtl Cloth\nmap_Kd paint.png\n",
		"sail.obj":     "mtllib sail.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\no Sail\nusemtl Cloth\nf 1/1 2/1 3/1\n",
		"red.material": `(material (base-color 1 0 0) (texture base-color "paint.png"))`,
		"hall.scene":   `(scene (transform "a" (prefab "sail.obj")) (transform "b" (mesh "sail.obj#mesh/Sail" (material "red.material"))))`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(p.root, name), []byte(content), 0o666))
	}
	out := filepath.Join(t.TempDir(), "local.pak")
	r, err := cook.Build(t.Context(), out, []string{p.root}, cook.Options{})
	require.NoError(t, err)
	require.Empty(t, r.Warnings)
	p.sources = r.Converted
	p.pak, err = os.ReadFile(out)
	require.NoError(t, err)
	return p
}

// build starts a build with an empty cache. Finish waits for it, and checks that its pak is the local one.
func (p *project) build(t *testing.T, f cook.Farm) (finish func() cook.Report) {
	out, o := filepath.Join(t.TempDir(), "farm.pak"), cook.Options{Farm: f, Cache: t.TempDir()}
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

func (p *project) isShared(t *testing.T, url string) {
	t.Helper()
	r := p.build(t, dial(t, url, Options{}))()
	require.Empty(t, r.Warnings)
	require.Equal(t, [2]int{0, p.sources}, [2]int{r.Converted, r.Cached})
}

func TestAKilledWorkersJobGoesToAnother(t *testing.T) {
	t.Parallel()
	p, url := newProject(t), serve(t, ServerOptions{Credentials: Credentials{Token: "sesame"}}).URL()
	url = "nats://sesame@" + url[len("nats://"):]
	victim := spawn(t, "held", url)
	finish := p.build(t, dial(t, url, Options{}))
	victim.expect(t, "started")
	heir := spawn(t, "normal", url)
	require.NoError(t, victim.Process.Kill())
	r := finish()
	require.Empty(t, r.Warnings)
	require.Equal(t, p.sources, r.Converted)
	heir.expect(t, "started")
	require.NoError(t, heir.Process.Kill())
	p.isShared(t, url)

	for _, worker := range []process{victim, heir} {
		left, err := os.ReadDir(worker.Dir)
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

func TestABuildOutlastsARestartOfTheServer(t *testing.T) {
	t.Parallel()
	p, dir := newProject(t), t.TempDir()
	s := serve(t, ServerOptions{Dir: dir})
	worker := spawn(t, "held", s.URL())
	finish := p.build(t, dial(t, s.URL(), Options{}))
	worker.expect(t, "started")
	s.Close()
	serve(t, ServerOptions{Dir: dir, Address: hostOf(s)})
	_, err := worker.input.Write([]byte("\n"))
	require.NoError(t, err)
	require.Empty(t, finish().Warnings)
	p.isShared(t, s.URL())
}

func TestABuildGoesOnWhenTheServerDies(t *testing.T) {
	t.Parallel()
	p, s := newProject(t), serve(t, ServerOptions{})
	worker := spawn(t, "held", s.URL())
	finish := p.build(t, dial(t, s.URL(), Options{Patience: 2 * hasty}))
	worker.expect(t, "started")
	s.Close()
	warnings := finish().Warnings
	require.Len(t, warnings, 1)
	require.ErrorContains(t, warnings[0], ErrUnreachable.Error())
}

func TestABuildWithoutWorkersStillShares(t *testing.T) {
	t.Parallel()
	p, url := newProject(t), serve(t, ServerOptions{}).URL()
	require.Len(t, p.build(t, dial(t, url, Options{}))().Warnings, 1)
	p.isShared(t, url)
}

func TestPoisonedEntriesAreReplaced(t *testing.T) {
	t.Parallel()
	p, url := newProject(t), serve(t, ServerOptions{}).URL()
	c := dial(t, url, Options{})
	p.build(t, c)()
	// These pass the farm's own check, and only the build can tell that they are wrong.
	for sequence := range state(t, c, cacheConfig(0)).LastSeq {
		if entry, err := c.cache.GetMsg(t.Context(), sequence+1); err == nil {
			entry.Data[len(entry.Data)/2] ^= 1
			require.NoError(t, c.store(t.Context(), entry.Subject, c.pack(entry.Data)))
		}
	}
	require.Equal(t, p.sources, p.build(t, c)().Converted)
	p.isShared(t, url)
}

func TestAJobThatKeepsKillingWorkersEnds(t *testing.T) {
	t.Parallel()
	url := serve(t, ServerOptions{}).URL()
	for range maxAttempts + 1 {
		spawn(t, "fatal", url)
	}
	worker := cook.NewWorker(cook.Options{})
	defer worker.Close()
	c := dial(t, url, Options{})
	_, err := c.Convert(t.Context(), cook.Job{Converter: worker.Converters()[0], File: "bomb.png"}, mirror)
	require.ErrorIs(t, err, cook.ErrNoWorker)
	require.ErrorContains(t, err, "bomb.png: 3 workers were lost")
	drains(t, c)
}
