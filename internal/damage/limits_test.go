package damage_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/export"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/pak"
)

// A project is the bodies of some scenes, by name. The one to spawn is "top".
type project map[string]string

// each repeats a text n times, with the count for $, and the count plus one for ^.
func each(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "$", strconv.Itoa(i)), "^", strconv.Itoa(i+1)))
	}
	return all.String()
}

func nested(n int, open string) string { return each(n, open) + strings.Repeat(")", n) }

// doubled has 2^levels instances of a scene.
func doubled(levels int, leaf string) project {
	p := project{"p0": leaf, "top": fmt.Sprintf(`(instance "p%d")`, levels)}
	for i := range levels {
		p[fmt.Sprint("p", i+1)] = each(2, fmt.Sprintf(`(instance "p%d")`, i))
	}
	return p
}

// chained has n prefabs, each within the last.
func chained(n int, innermost string) project {
	p := project{"top": `(instance "p1")`, fmt.Sprint("p", n): innermost}
	for i := 1; i < n; i++ {
		p[fmt.Sprint("p", i)] = fmt.Sprintf(`(instance "p%d")`, i+1)
	}
	return p
}

// over has a scene that changes one instance of a prefab.
func over(prefab, changes string) project {
	return project{"p": prefab, "top": `(instance "p" ` + changes + ")"}
}

func (p project) pak(t testing.TB) string {
	slots := strings.Fields(each(200, "m$ "))
	drafts := append(everything(t), dbtest.Mesh(t, "rock"), dbtest.Mesh(t, "mosaic", slots...))
	for _, slot := range slots {
		drafts = append(drafts, dbtest.Material(slot))
	}
	drafts = append(drafts, dbtest.Text(t, "dials", "(animgraph (state \"wave\")"+each(1000, `(parameter "p$")`)+")")...)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		drafts = append(drafts, dbtest.Text(t, name, "(scene "+p[name]+")")...)
	}
	return dbtest.Pak(t, pak.LZ4, drafts...)
}

func requireLimit(t *testing.T, limit string, most int64, work func() error) {
	if !vmem.Mapped {
		most += 16 << 20 // the pools are on the heap too
	}
	var err error
	allocated := testenv.Allocated(func() { err = work() })
	refusal, ok := errors.AsType[*asset.LimitError](err)
	require.True(t, ok, "%v", err)
	require.Equal(t, limit, refusal.Limit)
	require.ErrorContains(t, err, "the "+limit+" limit")
	require.Less(t, len(err.Error()), 4<<10)
	require.Less(t, allocated, most)
}

// All but the first have few enough nodes. Each is refused before any is made.
func TestPrefabsThatMultiplyAreRefused(t *testing.T) {
	for name, p := range map[string]project{
		"nodes":       doubled(60, ""),
		"attachments": doubled(15, "(transform"+each(1000, `(mesh "rock")`)+")"),
		"overrides":   doubled(15, `(instance "figure"`+each(1000, `(at "hip")`)+")"),
		"tags":        doubled(15, "(tags"+each(1000, ` "$"`)+")"),
		"properties":  doubled(15, "(props"+each(1000, `(p$ 1)`)+")"),
		"materials":   doubled(15, `(transform (mesh "rock"`+each(1000, `(material "oak")`)+"))"),
		"moves":       doubled(15, `(transform (label "a"))`+each(1000, `(move "a")`)),
		"tracks":      doubled(15, `(instance "figure"`+each(1000, `(play "wave")`)+")"),
		"parameters":  doubled(19, `(instance "figure" (animgraph "dials"))`),
		"submeshes":   doubled(15, "(transform"+each(100, `(mesh "mosaic")`)+")"),
		"names":       doubled(15, `(instance "figure" (at "hip" (rename "`+strings.Repeat("x", 1e4)+`")))`),
	} {
		t.Run(name, func(t *testing.T) {
			d := dbtest.Open(t, db.Options{}, p.pak(t))
			requireLimit(t, "Nodes", 4<<20, func() error { _, err := d.Spawn("top"); return err })
			require.Zero(t, d.Scene().Len())
			require.Less(t, d.Scene().Bytes(), 16<<20)
		})
	}
}

func TestVerifyStopsAtALimitBeforeSpawningWhatLeadsUpToIt(t *testing.T) {
	d := dbtest.Open(t, db.Options{}, doubled(60, "").pak(t))
	requireLimit(t, "Nodes", 16<<20, d.Verify)
	require.Less(t, d.Scene().Bytes(), 16<<20)
	requireLimit(t, "Depth", 16<<20, dbtest.Open(t, db.Options{Limits: asset.Limits{Depth: 300}}, chained(600, "").pak(t)).Verify)
}

func TestWhatSpawningFindsIsHeldToTheLimits(t *testing.T) {
	const n = 400
	chain := nested(n, `(transform "n$"`)
	for name, c := range map[string]struct {
		limits asset.Limits
		limit  string
		project
	}{
		"hierarchy":    {asset.Limits{Depth: n}, "Depth", over(chain, "")},
		"prefabs":      {asset.Limits{Depth: n}, "Depth", chained(n+1, "")},
		"moves":        {asset.Limits{Depth: n}, "Depth", project{"top": each(n+1, `(transform (label "$"))`) + each(n, `(move "^" "$")`)}},
		"picks":        {asset.Limits{Nodes: 10 * n}, "Nodes", project{"p": chain, "top": each(n, `(instance "p" (node "n$"))`)}},
		"searches":     {asset.Limits{Nodes: 10 * n}, "Nodes", over(chain, nested(n-1, `(at "n$" (at "n`+fmt.Sprint(n-1)+`")`))},
		"looks":        {asset.Limits{Nodes: 10 * n}, "Nodes", over("(transform \"a\""+each(n, `(mesh "rock")`)+")", each(n, `(at "a" (material "oak"))`))},
		"lost joints":  {asset.Limits{Nodes: 10 * n}, "Nodes", project{"top": nested(n, `(transform (mesh "body" (skin "skin"))`)}},
		"the database": {asset.Limits{Assets: n}, "Assets", project{"top": each(n, "(transform)")}},
	} {
		t.Run(name, func(t *testing.T) {
			d := dbtest.Open(t, db.Options{Limits: c.limits}, c.pak(t))
			requireLimit(t, c.limit, 8<<20, func() error { _, err := d.Spawn("top"); return err })
			require.Zero(t, d.Scene().Len())
		})
	}
}

func TestClipsThatMultiplyAPoseAreRefused(t *testing.T) {
	const n = 300
	drafts := dbtest.Text(t, "top", "(scene"+each(n, `(transform (key ^)) (play (animation "$"))`)+")")
	for i, key := range asset.SceneType.Record(drafts[0]).Columns(drafts[0].Parts, nil).Keys[1:] {
		clip, err := asset.AnimationDraft([]asset.ChannelData{{Node: key, Times: []float32{0}, Values: make([]float32, 3)}})
		require.NoError(t, err)
		drafts = append(drafts, clip.As(asset.Named(strconv.Itoa(i))))
	}
	d := dbtest.Open(t, db.Options{Limits: small}, dbtest.Pak(t, pak.Raw, drafts...))
	requireLimit(t, "Bytes", 8<<20, func() error { _, err := d.Spawn("top"); return err })
}

func TestOutsizedTextsAreRefused(t *testing.T) {
	read := func(source string, limits asset.Limits) func() error {
		data := []byte(source)
		return func() error { _, err := text.Read(asset.Named("x"), data, nil, limits); return err }
	}
	requireLimit(t, "Depth", 64<<20, read("(scene"+strings.Repeat("(transform", 1<<16), asset.Limits{}))
	requireLimit(t, "Nodes", 1<<20, read(`(scene (instance "p"`+strings.Repeat(`(at"")`, 1<<21)+"))", asset.Limits{Nodes: 1 << 21}))
	deep := []byte(strings.Repeat("(", 1<<24))
	requireLimit(t, "Depth", 256<<20, func() error { _, err := text.Format("x", deep); return err })

	// What only looks like a node counts for nothing.
	const decoys = `(props (transform 1) (at "\"(at")) (tags "(at" #"\\" "(at" #"\"(at") ; (at`
	require.NoError(t, read("(scene (transform "+decoys+strings.Repeat("(prefab", 1<<21)+"\n))", asset.Limits{Nodes: 1})())
}

func TestCompressionBombsAreRefused(t *testing.T) {
	bomb := pak.Encode(dbtest.Data("bomb", make([]byte, 1<<20)), pak.LZ4)
	bomb.Parts, bomb.Stored = slices.Repeat(bomb.Parts, 1025), slices.Repeat(bomb.Stored, 1025)
	path := filepath.Join(t.TempDir(), "bomb.pak")
	require.NoError(t, pak.Create(path, func(w *pak.Writer) error { return w.Add(bomb) }))
	d := dbtest.Open(t, db.Options{}, path)
	requireLimit(t, "Bytes", 1<<20, d.Verify)
	requireLimit(t, "Bytes", 1<<20, func() error { _, err := d.Load(t.Context(), "bomb"); return err })

	wide := asset.Texture{Width: 1 << 15, Height: 4, Layers: 1, Mips: 1, Format: asset.BC1}
	requireLimit(t, "ImageSide", 1<<20, func() error { return export.PNG(io.Discard, &wide, make([]byte, 1<<16)) })
}

// shapes are scenes of size n that are cheap to spawn, and were or could easily become quadratic.
var shapes = map[string]func(n int) project{
	"tags":       func(n int) project { return over(`(transform "a")`, each(n, `(at "a" (tags "$"))`)) },
	"properties": func(n int) project { return over(`(transform "a")`, each(n, `(at "a" (props (p$ 1)))`)) },
	"moves": func(n int) project {
		return project{"top": `(transform (label "a")` + each(n, "(transform)") + `) (transform (label "b"))` + each(n, `(move "a" "b") (move "a")`)}
	},
	"chained moves": func(n int) project {
		return project{"top": each(n+1, `(transform (label "$"))`) + each(n, `(move "^" "$")`)}
	},
	"hiding": func(n int) project {
		return over(`(transform "a"`+each(n, "(transform)")+")", each(n, `(at "a" (hidden)) (at "a" (shown))`))
	},
	"paths": func(n int) project {
		return over(each(n, `(transform "room$" (transform "door"))`), each(n, `(at "room$/door" (position 1 0 0))`))
	},
	"picks": func(n int) project {
		return project{"p": each(n, `(transform "n$")`), "top": each(n, `(instance "p" (node "n$"))`)}
	},
	"deep prefabs": func(n int) project { return chained(n, "") },
	"deep players": func(n int) project {
		return project{"top": nested(n, `(transform "n" (prefab "figure" (play "wave"))`)}
	},
	"clips": func(n int) project {
		return over(each(n, `(clip "$" "wave")`), each(n, `(play "$")`))
	},
}

// With the Nodes limit this near, a spawn that searches more than in proportion is refused.
func TestTenTimesTheSceneAllocatesAboutTenTimesAsMuch(t *testing.T) {
	const n = 150
	for name, shape := range shapes {
		var allocated [2]int64
		for i, size := range [...]int{n, 10 * n} {
			d := dbtest.Open(t, db.Options{Limits: asset.Limits{Nodes: int64(20 * size)}}, shape(size).pak(t))
			allocated[i] = testenv.Allocated(func() { dbtest.Spawn(t, d, "top") })
			require.Less(t, d.Scene().Bytes(), 32<<20, name)
		}
		require.Less(t, allocated[1], 20*allocated[0], name)
	}
}

func BenchmarkShapes(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, size := range [...]int{5000, 50_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				d := dbtest.Open(b, db.Options{}, shapes[name](size).pak(b))
				b.ReportAllocs()
				for b.Loop() {
					top := dbtest.Spawn(b, d, "top")
					d.Update()
					require.NoError(b, d.WriteText(io.Discard, top, text.WriteOptions{}))
					require.NoError(b, d.Scene().Destroy(top))
				}
			})
		}
	}
}
