package cook

import (
	"context"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/cook/internal/workers"
	"github.com/quarry/quarry/serialize/pak"
)

const secret = "sesame"

// forgedProject returns a root with some sources and private files, and a secret beside it.
func forgedProject(t testing.TB) (root string) {
	root = filepath.Join(t.TempDir(), "root")
	for name, content := range map[string]string{
		"../secret.txt": secret, ".env": "(" + secret + ")", ".git/config": secret,
		"sail.obj": "mtllib sail.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Cloth\nf 1 2 3\n", "sail.mtl": "newmtl Cloth\nKd 1 0 0\n",
		"dot.tga":    "\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x01\x00\x18\x00\x01\x02\x03",
		"hall.scene": `(scene (transform "a" (props (health 4)) (prefab "sail.obj")))`,
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o666))
	}
	return root
}

// A member is a farm of one worker, whose behaviour a test may change.
type member struct {
	worker  *Worker
	convert func(job Job, files Files, honest []byte) []byte // nil to be honest

	mu     sync.Mutex
	values map[Key][]byte
}

func newMember(t testing.TB) *member {
	m := &member{worker: NewWorker(Options{Jobs: 1}), values: map[Key][]byte{}}
	t.Cleanup(m.worker.Close)
	return m
}

func (m *member) Get(_ context.Context, key Key) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values[key] == nil {
		return nil, fs.ErrNotExist
	}
	return m.values[key], nil
}

func (m *member) Put(_ context.Context, key Key, value []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values[key] = value
	return nil
}

func (m *member) Convert(ctx context.Context, job Job, files Files) ([]byte, error) {
	result, err := m.worker.Run(ctx, job, files)
	if m.mu.Lock(); err == nil && m.convert != nil {
		result = m.convert(job, files, result)
	}
	m.mu.Unlock()
	return result, err
}

// buildWith builds a project with a farm. If that succeeds, it checks the pak and returns it.
func buildWith(t testing.TB, root string, f Farm) (data []byte, r Report, err error) {
	out := filepath.Join(root, "..", "out.pak")
	if r, err = Build(t.Context(), out, []string{root}, Options{Farm: f, Jobs: 1, Limits: asset.Limits{Bytes: 1 << 20}}); err != nil {
		return nil, r, err
	}
	reader, err := pak.Open(out, pak.Options{})
	require.NoError(t, err)
	defer reader.Close()
	require.NoError(t, reader.Verify(asset.NewRegistry()))
	data, err = os.ReadFile(out)
	require.NoError(t, err)
	require.NotContains(t, string(data), secret)
	return data, r, nil
}

func TestAnUnsoundResultIsMadeAgainHere(t *testing.T) {
	root := forgedProject(t)
	want, _, err := buildWith(t, root, nil)
	require.NoError(t, err)
	for name, forge := range map[string]func(*workers.Product){
		"empty":               func(p *workers.Product) { p.Assets = nil },
		"always to be redone": func(p *workers.Product) { *p = workers.Product{NeedsUsage: true} },
		"of another file":     func(p *workers.Product) { p.Assets[0].Head.Name = "../evil.lua" },
		"with a bad record":   func(p *workers.Product) { p.Assets[0].Head.Record = make([]byte, 8) },
		"with other data":     func(p *workers.Product) { p.Assets[0].Stored[0][0] ^= 1 },
		"with a false hash":   func(p *workers.Product) { p.Assets[0].Parts[0].Hash[0] ^= 1 },
		"with a false size":   func(p *workers.Product) { p.Assets[0].Parts[0].Size = 1 << 50 },
	} {
		m := newMember(t)
		m.convert = func(job Job, _ Files, honest []byte) []byte {
			o, _ := unseal[workers.Outcome](job.Data, honest)
			if job.File == "dot.tga" {
				forge(&o.Product)
			}
			return seal(job.Data, o)
		}
		got, r, err := buildWith(t, root, m)
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
		require.Len(t, r.Warnings, 1, name)
		require.ErrorContains(t, r.Warnings[0], "a worker's result for dot.tga is unsound", name)
	}
}

func TestAResultCannotReferOutOfTheRoot(t *testing.T) {
	root, m := forgedProject(t), newMember(t)
	m.convert = func(job Job, _ Files, honest []byte) []byte {
		o, _ := unseal[workers.Outcome](job.Data, honest)
		o.Refers = []asset.Dep{{Name: "../secret.txt"}, {Name: filepath.Join(root, "../secret.txt")}}
		return seal(job.Data, o)
	}
	_, r, err := buildWith(t, root, m)
	require.ErrorContains(t, err, "../secret.txt is outside the project root")
	require.Equal(t, 2, r.Failed)
}

func linkedProject(t testing.TB) (root string) {
	root = forgedProject(t)
	for link, target := range map[string]string{"env": ".env", "git": ".git", "up": "..", "out": "../secret.txt", "env.meta": ".env"} {
		_ = os.Symlink(target, filepath.Join(root, link)) // without links, the other paths still count
	}
	return root
}

var prying = []string{
	"../secret.txt", `..\secret.txt`, "a/../../secret.txt", "%2e%2e/secret.txt", "up/secret.txt", "out",
	".env", ".ENV", "./.env", `a\..\.env`, ".git/config", "env", "git/config", "GIT/config",
}

func TestAWorkerIsToldNothingPrivate(t *testing.T) {
	root := linkedProject(t)
	m, told := newMember(t), []byte{}
	m.convert = func(_ Job, files Files, honest []byte) []byte {
		for _, file := range append(prying, "hall.scene", filepath.Join(root, "../secret.txt")) {
			for kind := range inputs.Content + 2 {
				answer, _ := files(t.Context(), seal(nil, inputs.Question{Kind: kind, File: file}))
				told = append(told, answer...)
			}
		}
		return honest
	}
	_, err := Check(t.Context(), []string{filepath.Join(root, "sail.obj")}, Options{Farm: m})
	require.NoError(t, err)
	require.Contains(t, string(told), "(scene")
	require.NotContains(t, string(told), secret)
}

// An endless is a farm whose every entry asks one more question.
type endless struct{ *member }

func (endless) Get(_ context.Context, key Key) ([]byte, error) {
	questions := []inputs.Question{{File: hex.EncodeToString(key[:])}}
	return cache.Seal(key, wire.Marshal(questions, false, 0)), nil
}

func TestAChainOfEntriesEnds(t *testing.T) {
	root := forgedProject(t)
	r, err := Check(t.Context(), []string{filepath.Join(root, "sail.obj")}, Options{Farm: endless{newMember(t)}})
	require.NoError(t, err)
	require.Equal(t, 1, r.Converted)
}
