// Package modeltest holds the importers of models to what they promise of any input.
// Its checks count allocations, so the tests that call them must not be parallel.
package modeltest

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/profile"
)

// A Format is a loader, and the name under which its tests give it a model.
type Format struct {
	Loader *loaders.Loader
	File   string
}

type result struct {
	drafts    []*asset.Draft
	warnings  []error
	err       error
	allocated int64
}

func (f Format) load(data []byte, beside loadtest.Files, limits asset.Limits) (r result) {
	files := loadtest.Files{f.File: data}
	for name, content := range beside {
		files[name] = content
	}
	p := files.Project(f.Loader)
	p.Limits = limits
	r.allocated = testenv.Allocated(func() { r.drafts, r.warnings, r.err = p.Load(f.File) })
	return r
}

// Refused requires that the default limits refuse a model by the named limit, before
// it costs much more than its own size. It returns the error.
func (f Format) Refused(t *testing.T, data []byte, limit string) error {
	t.Helper()
	r := f.load(data, nil, asset.Limits{})
	over, ok := errors.AsType[*asset.LimitError](r.err)
	require.True(t, ok, "not a LimitError: %v", r.err)
	require.Equal(t, limit, over.Limit, r.err)
	require.Less(t, r.allocated, 1<<20+min(100*int64(len(data)), 64<<20), r.err)
	return r.err
}

// Stopped is Refused for a model whose cost shows only as it is imported. Under a small
// Bytes limit, it must be stopped when it has allocated about what that allows.
func (f Format) Stopped(t *testing.T, data []byte, beside loadtest.Files) error {
	t.Helper()
	r := f.load(data, beside, asset.Limits{Bytes: 16 << 20})
	require.ErrorAs(t, r.err, new(*asset.LimitError))
	require.Less(t, r.allocated, 4<<20+5000*int64(len(data)), r.err)
	return r.err
}

// Linear requires that a model of ten times the size allocates about ten times as much.
func (f Format) Linear(t *testing.T, size int, model func(size int) (data []byte, beside loadtest.Files)) {
	t.Helper()
	var allocated [2]int64
	for i, n := range [...]int{size, 10 * size} {
		data, beside := model(n)
		r := f.load(data, beside, asset.Limits{})
		require.NoError(t, r.err)
		allocated[i] = r.allocated
	}
	require.Less(t, allocated[1], 17*allocated[0]) // slices and maps grow in steps
}

var registry = asset.NewRegistry()

// SoundOrRefused takes any bytes. Within small limits, they must give an error that names
// the file, or drafts that are sound, have all their parts and can be cooked. Either way
// the import allocates in proportion, and its messages are fit for a terminal.
func (f Format) SoundOrRefused(t *testing.T, data []byte, beside loadtest.Files) {
	r, size := f.load(data, beside, asset.Limits{Bytes: 1 << 20, Nodes: 1 << 12, ImageSide: 256}), len(data)
	for _, content := range beside {
		size += len(content)
	}
	require.Less(t, r.allocated, 16<<20+5000*int64(size))
	for _, message := range append(r.warnings, r.err) {
		if message != nil && (!strings.HasPrefix(message.Error(), f.File+":") || strings.ContainsFunc(message.Error(), unicode.IsControl)) {
			t.Fatalf("the message %q lacks the file, or has a control code", message)
		}
	}
	if r.err != nil {
		return
	}
	_, err := asset.ReadScene(r.drafts[0])
	require.NoError(t, err)
	made := map[asset.Dep]bool{}
	for _, d := range r.drafts {
		require.NoError(t, registry.Check(d), d.Name)
		require.False(t, made[asset.Dep{ID: d.ID}], "%s has no ID of its own", d.Name)
		if made[asset.Dep{ID: d.ID}] = true; d.Type == asset.MeshType.Name() {
			cooks(t, d)
		}
	}
	for _, d := range r.drafts {
		for _, dep := range d.Deps {
			require.True(t, made[asset.Dep{ID: dep.ID}] || !strings.HasPrefix(dep.Name, f.File+"#"), "%s needs %v", d.Name, dep)
		}
	}
}

// SurvivesEdits is a short, repeatable run of what the fuzz targets do to the numbers in a text.
func (f Format) SurvivesEdits(t *testing.T, text []byte, beside loadtest.Files) {
	rounds, random := 40, rand.NewChaCha8([32]byte{})
	if testing.Short() {
		rounds = 10
	}
	for round := range rounds {
		edits := make([]byte, 3*(1+round%4))
		_, _ = random.Read(edits) // it never fails
		f.SoundOrRefused(t, Edit(text, edits), beside)
	}
}

// cooks requires that a mesh keeps its primitives through every step of cooking.
func cooks(t *testing.T, d *asset.Draft) {
	m, err := asset.ReadMesh(d)
	require.NoError(t, err)
	cooked, err := cook.Mesh(m, profile.Mesh{Optimize: true, Compact: true, Levels: 3})
	require.NoError(t, err, d.Name)
	after, err := asset.ReadMesh(cooked)
	require.NoError(t, err, d.Name)
	for i, list := range m.Levels[0].Indices {
		require.Len(t, after.Levels[0].Indices[i], len(list), d.Name)
	}
}

var (
	number  = regexp.MustCompile(`-?\b\d[\d.e+-]*`)
	extreme = strings.Fields(`-1 -2 0.5 -0.5 255 256 360 65535 65536 1e6 2147483647 4294967296 46186158000 9223372036854775807
		-9223372036854775808 1e-12 1e-30 1e-44 1e19 1e30 3e38 -3e38 1e39 1e300 5120 5121 5122 5123 5125 5126 1032 50331912`)
)

// Edit replaces numbers in a text, which a fuzzer could seldom do without breaking its
// syntax. Each three bytes of edits pick a number, and a small or an extreme value for it.
func Edit(text, edits []byte) []byte {
	if len(edits) < 3 {
		return text
	}
	places := number.FindAllIndex(text, -1)
	if len(places) == 0 {
		return text
	}
	values := map[int]string{}
	for e := range slices.Chunk(edits[:len(edits)/3*3], 3) {
		value := extreme[int(e[2])%len(extreme)]
		if e[2] < 128 {
			value = strconv.Itoa(int(e[2] % 32))
		}
		values[(int(e[0])|int(e[1])<<8)%len(places)] = value
	}
	var edited []byte
	done := 0
	for i, at := range places {
		if value, chosen := values[i]; chosen {
			edited, done = append(append(edited, text[done:at[0]]...), value...), at[1]
		}
	}
	return append(edited, text[done:]...)
}
