package cook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/reuse"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/cook/internal/workers"
	"github.com/quarry/quarry/internal/names"
)

// Each target seals its input, so that the fuzzer gets past the hashes.

func opened(sealed []byte) []byte { return sealed[sha256.Size:] }

func hashOf(request []byte) Key { return sha256.Sum256(request) }

// FuzzJob gives a worker any job, and any answer to each of its questions.
func FuzzJob(f *testing.F) {
	m := newMember(f)
	m.convert = func(job Job, files Files, honest []byte) []byte {
		answer, _ := files(f.Context(), seal(nil, inputs.Question{Kind: inputs.Content, File: "sail.mtl"}))
		f.Add(opened(job.Data), opened(answer))
		return honest
	}
	_, _, err := buildWith(f, forgedProject(f), m)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, job, answer []byte) { runJob(t, m.worker, job, answer) })
}

// runJob checks that a job crashes no converter.
func runJob(t *testing.T, w *Worker, job, answer []byte) {
	order, err := wire.Unmarshal[workers.Order](job)
	if err == nil { // a job brings its own limits, and what bounds them is a converter's process
		order.Limits = asset.Limits{Bytes: 1 << 20, ImageSide: 64, Nodes: 1000, Depth: 100}
		job = wire.Marshal(order)
	}
	data, questions := cache.Seal(hashOf(nil), job), 0
	result, err := w.Run(t.Context(), Job{Data: data}, func(_ context.Context, request []byte) ([]byte, error) {
		if questions++; questions > 100 {
			return nil, fs.ErrClosed
		}
		return cache.Seal(hashOf(request), answer), nil
	})
	if err == nil {
		o, err := unseal[workers.Outcome](data, result)
		require.NoError(t, err)
		require.False(t, o.Crashed, "%v", o.Failures)
	}
}

// An asker is a farm whose worker only asks.
type asker struct {
	Farm
	ask func(Files)
}

func (a asker) Convert(_ context.Context, _ Job, files Files) ([]byte, error) {
	a.ask(files)
	return nil, ErrNoWorker
}

// FuzzRequest puts any question to a build.
func FuzzRequest(f *testing.F) {
	root := linkedProject(f)
	for _, file := range append(prying, "sail.mtl") {
		f.Add(wire.Marshal(inputs.Question{Kind: inputs.Content, File: file}))
	}
	e := newEngine(Options{})
	f.Fuzz(func(t *testing.T, question []byte) {
		project, err := tree.Open(root, builtinLoaders, nil, asset.Limits{})
		require.NoError(t, err)
		defer project.Close()
		var answer []byte
		s := newSupplier(e, project)
		s.remote.farm = asker{ask: func(files Files) { answer, _ = files(t.Context(), cache.Seal(hashOf(nil), question)) }}
		s.remote.run(t.Context(), "", workers.Order{Job: convert.Job{File: "sail.obj"}}, (&reuse.Recorder{Ledger: s.ledger}).Ask)
		if !strings.Contains(strings.ToLower(string(question)), secret) { // an answer may quote its question
			require.NotContains(t, string(answer), secret)
		}
	})
}

// FuzzResult has a worker give any result for one of a build's jobs.
func FuzzResult(f *testing.F) {
	root, m := forgedProject(f), newMember(f)
	m.convert = func(job Job, _ Files, honest []byte) []byte {
		f.Add(job.File, opened(honest))
		return honest
	}
	_, _, err := buildWith(f, root, m)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, file string, result []byte) {
		if _, err := wire.Unmarshal[workers.Outcome](result); err != nil {
			return // a build would only slow the fuzzer down
		}
		clear(m.values)
		m.convert = func(job Job, _ Files, honest []byte) []byte {
			if job.File == file {
				return cache.Seal(hashOf(job.Data), result)
			}
			return honest
		}
		if _, _, err := buildWith(t, root, m); err != nil {
			require.NotContains(t, names.Message(err), "\x1b")
		}
	})
}

// FuzzEntry puts any value in place of one that a build has stored: in a farm's cache, or in its own.
func FuzzEntry(f *testing.F) {
	root, m, folder := forgedProject(f), newMember(f), f.TempDir()
	_, _, err := buildWith(f, root, m)
	require.NoError(f, err)
	shared := maps.Clone(m.values)
	keys := slices.SortedFunc(maps.Keys(shared), func(a, b Key) int { return bytes.Compare(a[:], b[:]) })
	for i, key := range keys {
		f.Add(true, uint8(i), opened(shared[key]))
	}
	local := Options{Root: root, Cache: folder, Jobs: 1, Limits: asset.Limits{Bytes: 1 << 20}}
	time.Sleep(50 * time.Millisecond) // so that the files' times can be trusted, and a receipt is left
	_, err = Check(f.Context(), []string{root}, local)
	require.NoError(f, err)
	b, err := newBuild(f.Context(), local)
	require.NoError(f, err)
	name := fmt.Sprintf("%x", b.receiptKey("", []string{root}))
	b.close(func() {})
	receipt := filepath.Join(folder, "v1", name[:2], name)
	paths, _ := filepath.Glob(filepath.Join(folder, "v1", "??", "*"))
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(tree.StampOf(a).Size, tree.StampOf(b).Size) }) // some keys vary
	stored := make([][]byte, len(paths))
	for i, path := range paths {
		stored[i], _ = os.ReadFile(path)
		f.Add(false, uint8(i), opened(stored[i]))
	}
	f.Fuzz(func(t *testing.T, onFarm bool, which uint8, value []byte) {
		if onFarm {
			key := keys[int(which)%len(keys)]
			m.values = maps.Clone(shared)
			m.values[key] = cache.Seal(key, value)
			_, _, _ = buildWith(t, root, m)
			return
		}
		i := int(which) % len(paths)
		key, _ := hex.DecodeString(filepath.Base(paths[i]))
		require.NoError(t, os.RemoveAll(receipt)) // or nothing else would be read
		require.NoError(t, os.WriteFile(paths[i], cache.Seal(Key(key), value), 0o666))
		r, err := Check(t.Context(), []string{root}, local)
		require.True(t, err != nil || r.Failed == 0, "a failure has an error")
		for i, path := range paths {
			require.NoError(t, os.WriteFile(path, stored[i], 0o666))
		}
	})
}

func TestAnyChangedByteOfAJobOrAResultIsSurvived(t *testing.T) {
	m, registry := newMember(t), asset.NewRegistry()
	var jobs, results [][]byte
	m.convert = func(job Job, _ Files, honest []byte) []byte {
		jobs, results = append(jobs, opened(job.Data)), append(results, opened(honest))
		return honest
	}
	_, _, err := buildWith(t, forgedProject(t), m)
	require.NoError(t, err)
	changed := func(data []byte, at int) []byte {
		data = slices.Clone(data)
		data[at] ^= [...]byte{1, 0x7f, 0x80}[at%3]
		return data
	}
	var refused int
	for i, job := range jobs {
		for at := range job {
			runJob(t, m.worker, changed(job, at), nil)
		}
		order, err := wire.Unmarshal[workers.Order](job)
		require.NoError(t, err)
		for at := range results[i] {
			if o, err := wire.Unmarshal[workers.Outcome](changed(results[i], at)); err == nil && o.Verify(order, registry) != nil {
				refused++
			}
		}
	}
	require.Positive(t, refused)
}
