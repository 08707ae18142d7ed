package cook_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/profile"
)

// A studio is a project that is edited and built again and again, with one cache.
type studio struct {
	cook.Options
	t         *testing.T
	root, out string
}

func newStudio(t *testing.T, f files, o cook.Options) *studio {
	o.Cache = t.TempDir()
	return &studio{o, t, f.write(t), filepath.Join(t.TempDir(), "out.pak")}
}

func (s *studio) save(name, content string) {
	s.t.Helper()
	require.NoError(s.t, os.WriteFile(filepath.Join(s.root, name), []byte(content), 0o666))
}

// settle waits until builds may trust the files' times, and so take their short cuts.
func settle() { time.Sleep(50 * time.Millisecond) }

// build requires the pak and the warnings to be those of a build without a cache.
func (s *studio) build() cook.Report {
	s.t.Helper()
	r, err := cook.Build(s.t.Context(), s.out, []string{s.root}, s.Options)
	require.NoError(s.t, err)
	plain := s.Options
	plain.Cache = ""
	out, want, err := build(s.t, s.root, plain)
	require.NoError(s.t, err)
	require.Equal(s.t, contentOf(s.t, out), contentOf(s.t, s.out))
	require.Equal(s.t, fmt.Sprint(want.Warnings), fmt.Sprint(r.Warnings))
	require.Equal(s.t, []any{want.Converted, want.Assets, want.Bytes, want.Skipped}, []any{r.Converted + r.Cached, r.Assets, r.Bytes, r.Skipped})
	return r
}

// converts builds, and requires just the given conversions, each as "source: why".
func (s *studio) converts(want ...string) {
	s.t.Helper()
	var got []string
	r := s.build()
	for _, w := range r.Work {
		if !w.Cached {
			got = append(got, w.Source+": "+w.Why)
		}
	}
	require.Equal(s.t, want, got)
	require.Equal(s.t, len(want), r.Converted)
}

func (s *studio) entries() (paths []string) {
	s.t.Helper()
	require.NoError(s.t, filepath.WalkDir(s.Cache, func(path string, e fs.DirEntry, err error) error {
		if err == nil && len(e.Name()) == 64 {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

const sail = "mtllib sail.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Cloth\nf 1 2 3\n"

func TestOnlyWhatAChangeTouchesIsConverted(t *testing.T) {
	t.Parallel()
	for name, wait := range map[string]func(){"at once": func() {}, "later": settle} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStudio(t, files{"a.png": picture(1), "b.material": `(material (texture base-color "a.png"))`, "sail.obj": sail}, cook.Options{})
			wait()
			s.converts("a.png: it is new", "b.material: it is new", "sail.obj: it is new")
			for _, edit := range []struct {
				file, content string // none removes the file
				want          []string
			}{
				{"a.png", picture(1), nil},
				{"a.png", picture(2), []string{"a.png: it changed"}},
				{"a.png", picture(1), nil},
				{"sail.mtl", "newmtl Cloth\nKd 1 0 0\n", []string{"sail.obj: sail.mtl has appeared"}},
				{"sail.mtl", "newmtl Cloth\nKd 0 1 0\n", []string{"sail.obj: sail.mtl changed"}},
				{"sail.mtl", "", nil},
				{"b.material", `(material (roughness 0.5) (texture base-color "a.png"))`, []string{"b.material: it changed"}},
				{"b.material", `(material (texture normal "a.png"))`, []string{"a.png: materials use it in another way", "b.material: it changed"}},
				{"a.png.meta", `(texture (max-side 8))`, []string{"a.png: its settings changed"}},
				{"a.png.meta", `(texture (max-side 8)) ; for now`, nil},
				{"a.png.meta", `(texture (max-side 8)) (id "` + someID + `")`, []string{"a.png: it has another name or ID", "b.material: a.png has another name or ID"}},
				{"c.material", `(material (from "b.material"))`, []string{"c.material: it is new"}},
				{"b.material", `(material (metallic 0.5) (texture normal "a.png"))`, []string{"b.material: it changed", "c.material: b.material changed"}},
				{"c.material", "", nil},
				{"quarry.project", `(ignore "*.obj")`, nil},
			} {
				if s.save(edit.file, edit.content); edit.content == "" {
					require.NoError(t, os.Remove(filepath.Join(s.root, edit.file)))
				}
				wait()
				s.converts(edit.want...)
			}
			s.converts()
		})
	}
}

func TestASideFileThatIsGoneCounts(t *testing.T) {
	s := newStudio(t, files{"sail.obj": sail, "sail.mtl": "newmtl Cloth\n"}, cook.Options{})
	s.build()
	require.NoError(t, os.Remove(filepath.Join(s.root, "sail.mtl")))
	s.converts("sail.obj: sail.mtl is gone")
}

func TestACommentAboveAPartsSettingsDoesNotCount(t *testing.T) {
	const meta = `(part "texture/Grain" (texture (mips false))) (remap "Wood" "b.material")`
	s := newStudio(t, files{"a.gltf": table, "a.gltf.meta": meta, "b.material": "(material)"}, cook.Options{})
	s.build()
	s.save("a.gltf.meta", "; for the menu\n"+meta)
	s.converts()
}

func TestVersionsProfilesAndLimitsCount(t *testing.T) {
	t.Parallel()
	s := newStudio(t, files{"a.x": "a", "b.png": picture(1)}, with(".x", asData))
	settle()
	s.build()
	s.Loaders[0].Version++
	s.converts("a.x: its converter changed")
	s.Profile = new(profile.Low())
	s.converts("a.x: its settings changed", "b.png: its settings changed")
	s.Profile.Budget.Triangles++
	s.Jobs = 3
	s.converts()
	s.Limits.ImageSide = 8
	_, err := cook.Build(t.Context(), s.out, []string{s.root}, s.Options)
	require.ErrorContains(t, err, "b.png: ")
}

func TestAnEditThatKeepsTheSizeAndTimeIsSeen(t *testing.T) {
	t.Parallel()
	s := newStudio(t, files{"a.txt": "one"}, cook.Options{})
	path := filepath.Join(s.root, "a.txt")
	old, err := os.Stat(path)
	require.NoError(t, err)
	settle()
	s.build()
	s.save("a.txt", "two")
	require.NoError(t, os.Chtimes(path, old.ModTime(), old.ModTime()))
	settle()
	s.converts("a.txt: it changed")
}

func TestAFileSavedDuringItsConversionIsConvertedAgain(t *testing.T) {
	t.Parallel()
	var s *studio
	var once sync.Once
	s = newStudio(t, files{"a.x": "one"}, with(".x", func(src *loaders.Source) (drafts []*asset.Draft, err error) {
		once.Do(func() { err = os.WriteFile(filepath.Join(s.root, "a.x"), []byte("two"), 0o666) })
		return []*asset.Draft{dbtest.Data(src.Name, src.Data)}, err
	}))
	settle()
	_, err := cook.Build(t.Context(), s.out, []string{s.root}, s.Options)
	require.NoError(t, err)
	s.converts("a.x: it changed")
}

func TestAnUnchangedBuildMendsItsPak(t *testing.T) {
	t.Parallel()
	s := newStudio(t, files{"a.gltf": table}, cook.Options{})
	settle()
	s.build()
	before, _ := os.Stat(s.out)
	s.converts()
	after, _ := os.Stat(s.out)
	require.True(t, os.SameFile(before, after), "a pak that is right is left alone")

	settle()
	pak := contentOf(t, s.out)
	require.NoError(t, os.WriteFile(s.out, []byte(pak[:len(pak)-1]+"?"), 0o666))
	s.converts()
	require.NoError(t, os.Remove(s.out))
	s.converts()
}

func TestAFailureIsNotKept(t *testing.T) {
	t.Parallel()
	s := newStudio(t, files{"a.png": picture(1)[:60], "d.prefab": "(scene)", "c.scene": `(scene (transform "t" (prefab "d.prefab#node/No")))`}, cook.Options{})
	settle()
	for _, cached := range []int{0, 1} {
		r, err := cook.Build(t.Context(), s.out, []string{s.root}, s.Options)
		require.ErrorContains(t, err, "a.png: ")
		require.ErrorContains(t, err, "c.scene:1:")
		require.Equal(t, [2]int{2, cached}, [2]int{r.Failed, r.Cached})
	}
}

func TestEditingAModelsMaterialRunsNoCostlyStep(t *testing.T) {
	s := newStudio(t, files{"a.gltf": table}, cook.Options{})
	hits := func() int {
		r := s.build()
		require.Equal(t, 1, r.Converted)
		return r.Work[0].StepHits
	}
	require.Zero(t, hits())
	s.save("a.gltf", strings.Replace(table, "0.25", "0.75", 1))
	require.Equal(t, 2, hits(), "the texture and the mesh")
	s.save("a.gltf", model(dataURI(picture(2))))
	require.Equal(t, 1, hits(), "the mesh")
	s.save("a.gltf.meta", `(mesh (compact false))`)
	require.Equal(t, 1, hits(), "the texture")
}

func TestAnotherCheckoutConvertsNothing(t *testing.T) {
	project := files{"a.gltf": table, "sail.obj": sail}
	s := newStudio(t, project, cook.Options{})
	require.ErrorContains(t, s.build().Warnings[0], s.root)
	s.root = project.write(t)
	s.converts() // and its warning names the new root
}

func TestBulkIsStoredOnce(t *testing.T) {
	const size = 1 << 20
	large := string(dbtest.Bytes(1, size))
	s := newStudio(t, files{"a.x": large, "b.x": large}, with(".x", asData))
	s.Profile = new(profile.Editor())
	s.build()
	held, err := cook.MeasureCache(s.Cache)
	require.NoError(t, err)
	require.InDelta(t, size, held.Bytes, size/8)
	require.Len(t, s.entries(), held.Entries)
}

func TestDamagedEntriesAreMadeAgain(t *testing.T) {
	t.Parallel()
	s := newStudio(t, files{"a.gltf": table, "b.x": string(dbtest.Bytes(1, 100<<10)), "sail.obj": sail}, with(".x", asData))
	s.Profile = new(profile.Editor())
	s.build()
	entries, converted := s.entries(), 0
	other := contentOf(t, entries[0])
	for i, path := range entries {
		whole := []byte(contentOf(t, path))
		flipped := []byte(string(whole))
		flipped[len(whole)/2] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:len(whole)-1], nil, []byte(other)}[:3+min(i, 1)] {
			require.NoError(t, os.WriteFile(path, damaged, 0o666))
			require.NoError(t, os.Remove(s.out))
			converted += s.build().Converted
		}
	}
	require.GreaterOrEqual(t, converted, 3*5, "three results, a list of questions and a bulk file")
	s.converts()
}

func TestConcurrentBuildsShareACacheThatIsBeingPruned(t *testing.T) {
	project := files{"sail.obj": sail, "sail.mtl": "newmtl Cloth\n"}
	for i := range 8 {
		project[fmt.Sprintf("%d.gltf", i)] = model(dataURI(picture(i % 3)))
	}
	s := newStudio(t, project, cook.Options{})
	want, _, err := build(t, s.root, cook.Options{})
	require.NoError(t, err)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 4 {
				r, err := cook.Build(t.Context(), s.out, []string{s.root}, s.Options)
				assert.NoError(t, err)
				assert.Empty(t, r.Warnings)
				assert.Equal(t, contentOf(t, want), contentOf(t, s.out))
				_, _, err = cook.PruneCache(s.Cache, 32<<10)
				assert.NoError(t, err)
			}
		})
	}
	all.Wait()
	s.build()
	s.converts()
}

func TestTheCacheKeepsWhatWasUsedLastWithinItsLimit(t *testing.T) {
	const size = 200 << 10
	s := newStudio(t, files{"kept.x": string(dbtest.Bytes(99, size))}, with(".x", asData))
	s.Profile, s.CacheLimit = new(profile.Editor()), 5*size
	s.build()
	for i := range 10 {
		for _, path := range s.entries() { // a day passes
			info, err := os.Stat(path)
			require.NoError(t, err)
			require.NoError(t, os.Chtimes(path, time.Time{}, info.ModTime().Add(-24*time.Hour)))
		}
		s.save("edited.x", string(dbtest.Bytes(uint64(i), size)))
		require.Equal(t, 1, s.build().Converted)
		held, err := cook.MeasureCache(s.Cache)
		require.NoError(t, err)
		require.LessOrEqual(t, held.Bytes, s.CacheLimit)
	}
	s.save("edited.x", string(dbtest.Bytes(0, size)))
	s.converts("edited.x: it changed")

	foreign := filepath.Join(s.Cache, "v1", "notes.txt")
	require.NoError(t, os.WriteFile(foreign, nil, 0o666))
	left, removed, err := cook.PruneCache(s.Cache, 0)
	require.NoError(t, err)
	require.Zero(t, left)
	require.Greater(t, removed.Bytes, int64(2*size))
	require.FileExists(t, foreign)
}

func TestACacheThatCannotBeWrittenIsAWarning(t *testing.T) {
	b := files{"a.gltf": table}.build(t, cook.Options{Cache: filepath.Join(files{"file": ""}.write(t), "file")})
	require.Len(t, b.Warnings, 1)
	require.ErrorContains(t, b.Warnings[0], "file cannot be written, so the next build will convert again")
}

func TestWithoutAWorkingChildABuildConvertsByItself(t *testing.T) {
	b := files{"a.gltf": table}.build(t, cook.Options{Processes: &cook.Processes{Command: []string{filepath.Join(t.TempDir(), "absent")}}})
	require.Len(t, b.Warnings, 1)
	require.ErrorContains(t, b.Warnings[0], "converting in this process, without limits: cannot start")
}
