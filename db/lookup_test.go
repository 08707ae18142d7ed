package db_test

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

func TestVerticesLieInTheMapping(t *testing.T) {
	if onWasm {
		t.Skip("wasm has no mappings")
	}
	mesh := dbtest.Mesh(t, "rock.glb")
	f := fixtureOf(t, mesh)
	h := f.load("rock.glb")
	level := db.Get(f.DB, asset.MeshType, h).Levels.In(f.Tables(h))[0]
	assert.True(t, liesIn(f.Part(h, level.Vertices), f.Mapping()))
	assert.True(t, liesIn(f.Part(h, level.Indices), f.Mapping()))
	assert.Equal(t, mesh.Parts, f.Parts(h))
	assert.Zero(t, f.Allocated())
}

func TestARecordIsItsBytesOnDisk(t *testing.T) {
	path := dbtest.Pak(t, pak.LZ4, dbtest.Mesh(t, "rock.glb"))
	f := newFixture(t, db.Options{}, path)
	h := f.load("rock.glb")
	record := *db.Get(f.DB, asset.MeshType, h)
	assert.Equal(t, h, record.Self)
	record.Self = 0
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotZero(t, record.Stride)
	assert.Contains(t, string(file), string(raw.Of(&record)))
}

func TestEveryStorageGivesTheSameData(t *testing.T) {
	eachStorage(t, func(t *testing.T, codec pak.Codec, o db.Options) {
		draft := dbtest.Data("all", nil)
		for i, size := range []int{1, 63, 4096, 256 << 10, 256<<10 + 1, 1 << 20} {
			draft.AddPart(dbtest.Bytes(uint64(i), size))
		}
		draft.AddPart(draft.Parts[3])
		f := newFixture(t, o, dbtest.Pak(t, codec, draft))
		parts := f.Parts(f.load("all"))
		require.Len(t, parts, len(draft.Parts))
		for i, part := range parts {
			assert.True(t, string(part) == string(draft.Parts[i]), "part %d", i)
		}
	})
}

func TestFind(t *testing.T) {
	f := fixtureOf(t, dbtest.Mesh(t, "Models/Rock.glb", "stone.material"), dbtest.Material("stone.material"))
	h := f.find("Models/Rock.glb")
	id := f.Identify(h).ID
	for _, name := range []string{"models/rock.GLB", `Models\Rock.glb`, id.String()} {
		assert.Equal(t, h, f.find(name))
	}
	byID, err := f.FindID(id)
	require.NoError(t, err)
	assert.Equal(t, h, byID)

	assert.Equal(t, db.NotLoaded, f.State(h))
	assert.Nil(t, f.Parts(h))
	assert.EqualValues(t, 1, db.Get(f.DB, asset.MeshType, h).Bounds.Max.X, "the record needs no load")
	assert.Equal(t, []handle.Handle{0, f.find("stone.material"), 0}, []handle.Handle{f.Dep(h, 0), f.Dep(h, 1), f.Dep(h, 2)})

	_, err = f.Find("models/pebble.glb")
	assert.ErrorIs(t, err, db.ErrNotFound)
	assert.ErrorContains(t, err, "models/pebble.glb")
}

func TestBadGraphsAreRefused(t *testing.T) {
	f := fixtureOf(t, note("a", "", "b"), note("b", "", "a"), note("c", "", "d"), note("d", "", "missing"),
		dbtest.Mesh(t, "mesh", "e"), note("e", ""), asset.TransformType.Draft(asset.Transform{}).As(asset.Named("node")))
	for name, says := range map[string]string{
		"a": "a -> b -> a", "c": "c -> d -> missing: not in any mounted pak", "mesh": "mesh -> e", "node": "can only be part of a scene",
	} {
		_, err := f.Find(name)
		assert.ErrorContains(t, err, says)
	}
	assert.Len(t, f.CheckLinks(), 6)
}

func TestStaleHandlesFailAfterAnyReuse(t *testing.T) {
	f := newFixture(t, db.Options{})
	stale := make([]handle.Handle, 3)     // zero, the first and the latest
	for i := range handle.MaxReuse + 10 { // enough to retire a slot
		draft := note("", "live")
		if i%3 == 0 {
			draft = asset.LightType.Draft(asset.Light{})
		}
		h, err := f.Create(draft)
		f.must(err)
		require.Equal(t, i%3 == 0, db.Get(f.DB, asset.LightType, h) != nil)
		require.Equal(t, i%3 != 0, db.Get(f.DB, asset.DataType, h) != nil)
		for _, old := range stale {
			_, described := f.Info(old)
			if described || f.Acquire(old) || f.Release(old) || f.Usable(old) != 0 || f.Parts(old) != nil || f.Unload(old) == nil ||
				db.Get(f.DB, asset.DataType, old) != nil || db.Get(f.DB, asset.LightType, old) != nil {
				t.Fatalf("%v still leads somewhere after %d reuses", old, i)
			}
		}
		require.True(t, f.Release(h))
		require.False(t, f.Release(h))
		f.update()
		stale[1], stale[2] = cmp.Or(stale[1], h), h
	}
	assert.False(t, f.Acquire(f.Scene().Root()), "a node is not an asset")
}

type navMeshV1 struct {
	asset.Base
	Cells asset.Part
	Count uint32
}

type navMeshV2 struct {
	asset.Base
	Cells asset.Part
	Count uint32
	Slope float64
}

func navMeshes(t *testing.T) (v1, v2 *asset.Draft, registry *asset.Registry, token asset.Type[navMeshV2]) {
	old, err := asset.Register(asset.NewRegistry(), asset.Spec[navMeshV1]{Name: "NavMesh"})
	require.NoError(t, err)
	registry = asset.NewRegistry()
	token, err = asset.Register(registry, asset.Spec[navMeshV2]{
		Name: "NavMesh", Version: 2,
		Check: func(n *navMeshV2, s asset.Shape) error { return s.CheckPart("cells", n.Cells, int64(n.Count)) },
		CheckData: func(_ *navMeshV2, _ asset.Shape, parts [][]byte) error {
			switch string(parts[0]) {
			case "hole":
				return errors.New("it has a hole")
			case "trap":
				panic("a trap")
			}
			return nil
		},
	})
	require.NoError(t, err)
	v1, v2 = old.Draft(navMeshV1{Cells: 1, Count: 4}), token.Draft(navMeshV2{Cells: 1, Count: 4, Slope: 30})
	v1.AddPart([]byte("flat"))
	v2.AddPart([]byte("hill"))
	return v1.As(asset.Named("old.nav")), v2.As(asset.Named("new.nav")), registry, token
}

func TestCustomTypes(t *testing.T) {
	v1, v2, registry, navMesh := navMeshes(t)
	drafts := []*asset.Draft{v1, v2}
	for _, cells := range []string{"hole", "trap", "short"} {
		bad := *v2
		bad.Parts = [][]byte{[]byte(cells)}
		drafts = append(drafts, bad.As(asset.Named(cells)))
	}
	f := newFixture(t, db.Options{Registry: registry}, dbtest.Pak(t, pak.Raw, drafts...))
	for name, says := range map[string]string{"hole": "it has a hole", "trap": "panic: a trap", "short": "cells"} {
		_, err := f.Load(f.ctx, name)
		assert.ErrorContains(t, err, says)
		assert.ErrorContains(t, err, "test.pak: "+name)
	}
	h := f.load("new.nav")
	assert.Equal(t, navMeshV2{asset.Base{Self: h}, 1, 4, 30}, *db.Get(f.DB, navMesh, h))
	h = f.load("old.nav")
	assert.Equal(t, navMeshV2{asset.Base{Self: h}, 1, 4, 0}, *db.Get(f.DB, navMesh, h), "an older record ends in zeros")
	assert.Equal(t, "flat", f.text(h))
}

func TestNewerRecordsAreRefused(t *testing.T) {
	_, v2, _, _ := navMeshes(t)
	registry := asset.NewRegistry()
	_, err := asset.Register(registry, asset.Spec[navMeshV1]{Name: "NavMesh"})
	require.NoError(t, err)
	_, err = newFixture(t, db.Options{Registry: registry}, dbtest.Pak(t, pak.Raw, v2)).Find("new.nav")
	assert.ErrorContains(t, err, "update the program")
}

func TestUnknownTypesAreCarriedThrough(t *testing.T) {
	_, v2, _, navMesh := navMeshes(t)
	f := fixtureOf(t, v2, note("level", "", "new.nav"))
	h := f.Dep(f.load("level"), 1)
	assert.Equal(t, "NavMesh", f.info(h).Type)
	assert.NotNil(t, db.Get(f.DB, asset.UnknownType, h))
	draft, err := f.Draft(h)
	require.NoError(t, err)
	assert.Equal(t, []any{v2.Type, v2.Version, v2.Record, v2.Parts}, []any{draft.Type, draft.Version, draft.Record, draft.Parts})
	assert.Panics(t, func() { db.View(f.DB, navMesh) })
}

func TestPlaceholders(t *testing.T) {
	good, bad := asset.TextureType.Draft(asset.Texture{Width: 1, Height: 1, Layers: 1, Mips: 1, Format: asset.RGBA8}), new(asset.Draft)
	*bad = *good
	good.Parts, bad.Parts = [][]byte{[]byte("good")}, [][]byte{[]byte("torn")}
	path := dbtest.Pak(t, pak.Raw, good.As(asset.Named("good.png")), bad.As(asset.Named("bad.png")), dbtest.Mesh(t, "mesh"), note("data", "x"))
	damage(t, path, "bad.png")
	f := newFixture(t, db.Options{}, path)
	for _, name := range []string{"good.png", "mesh", "data"} {
		h := f.find(name)
		stand := f.Usable(h)
		assert.NotEqual(t, h, stand)
		assert.Equal(t, stand, f.Usable(h))
		assert.Equal(t, db.Ready, f.State(stand))
		assert.Equal(t, f.info(h).Type, f.info(stand).Type)
	}
	loading := f.Usable(f.find("bad.png"))
	f.request(jobs.Normal, "good.png", "bad.png")
	assert.Equal(t, []string{"failed bad.png", "loaded good.png"}, f.settle())
	assert.Equal(t, f.find("good.png"), f.Usable(f.find("good.png")))
	failed := f.Usable(f.find("bad.png"))
	assert.NotEqual(t, f.Parts(loading), f.Parts(failed))

	f.Collect()
	f.update()
	assert.NotEmpty(t, f.Parts(failed), "a placeholder is never evicted")
	assert.Len(t, f.List("", ""), 4, "nor listed")
}

func TestCreateAndReplace(t *testing.T) {
	f := fixtureOf(t, note("stored", "s"), note("other", "o"))
	source := note("made", "one", "helper", "stored")
	h, err := f.Create(source, note("helper", "h"))
	f.must(err)
	source.Parts[0][0] = '!'
	assert.Equal(t, "one", f.text(h), "it is a copy")
	assert.Equal(t, []string{"loaded helper", "loaded made", "loaded stored"}, f.settle())
	assert.Zero(t, f.Metrics().Hits)

	for _, name := range []string{"MADE", "stored"} {
		_, err = f.Create(note(name, ""))
		assert.ErrorContains(t, err, "there is such an asset already")
	}
	assert.ErrorContains(t, f.Replace(f.find("helper"), note("", "", "made")), "no cycles")
	assert.ErrorContains(t, f.Replace(h, dbtest.Material("m")), "cannot become")
	assert.ErrorContains(t, f.Replace(f.find("stored"), note("", "")), "mount an overlay")

	f.must(f.Replace(h, note("", "two", "other")))
	f.settle()
	assert.Equal(t, "two", f.text(f.find("made")))
	assert.EqualValues(t, 1, f.Revision(h))
	_, err = f.Find("helper")
	assert.ErrorIs(t, err, db.ErrNotFound, "nothing needs it any more")

	f.overlay(note("made", "hidden"))
	assert.Equal(t, "two", f.text(h))
	assert.Len(t, f.List("", ""), 3)
}

func TestInfoAndList(t *testing.T) {
	mesh := dbtest.Mesh(t, "models/rock.glb", "models/more/stone.material")
	path := dbtest.Pak(t, pak.LZ4, mesh, dbtest.Material("models/more/stone.material"),
		dbtest.Data("models.bin", make([]byte, 10_000)), levelOf(t, "models/rock.glb"))
	f := newFixture(t, db.Options{}, path)
	list := func(folder, typeName string) string {
		var names []string
		for _, info := range f.List(folder, typeName) {
			names = append(names, info.Name)
		}
		return strings.Join(names, " ")
	}
	assert.Equal(t, "models/more/stone.material models/rock.glb", list("Models", ""))
	assert.Equal(t, "models/rock.glb", list("", "mesh"))
	assert.Empty(t, list("mod", ""))

	want := db.Info{ID: asset.Named("models.bin").ID, Name: "models.bin", Type: "Data", Pak: path, Bytes: 10_000, DownloadBytes: partsOf(t, path)["models.bin"].Stored}
	assert.Equal(t, []db.Info{want}, f.List("", "Data"))
	want.Handle, want.State, want.Refs, want.CPUBytes, want.CPUShare = f.load("models.bin"), db.Ready, 1, 10_000, 10_000
	assert.Equal(t, want, f.info(want.Handle))

	root, rock := dbtest.Spawn(t, f.DB, "level.scene"), f.load("models/rock.glb")
	f.request(jobs.Low, "models/rock.glb")
	assert.EqualValues(t, len(mesh.Parts[0])+len(mesh.Parts[1]), f.info(rock).GPUBytes)
	scene, node := f.find("level.scene"), dbtest.Node(t, f.DB, root, "rock")
	assert.Equal(t, db.Referrers{Acquired: 1, Requests: 1, Assets: []handle.Handle{scene}, Nodes: []handle.Handle{node}}, f.Referrers(rock))
	assert.Equal(t, db.Referrers{Nodes: []handle.Handle{root}}, f.Referrers(scene))
}

func TestSteadyWorkAllocatesNothing(t *testing.T) {
	f := fixtureOf(t, dbtest.Mesh(t, "rock.glb"), levelOf(t, "rock.glb"))
	dbtest.Spawn(t, f.DB, "level.scene")
	f.settle()
	h, meshes := f.find("rock.glb"), db.View(f.DB, asset.MeshType)
	assert.Zero(t, testing.AllocsPerRun(100, f.Update))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		found, _ := f.Find("rock.glb")
		if meshes.Get(found) != db.Get(f.DB, asset.MeshType, h) || f.Usable(h) != h || f.Parts(h) == nil || !f.Acquire(h) || !f.Release(h) {
			t.Fail()
		}
	}))
}

func TestAPathOnTheDiskSuggestsTheName(t *testing.T) {
	f := fixtureOf(t, dbtest.Material("props/lamp.glb#material/Glass"), dbtest.Material("oak.material"))
	for name, want := range map[string]string{
		"assets/oak.material":                         "pak: did you mean oak.material?",
		`C:\game\Props\lamp.glb#material/Glass`:       "pak: did you mean props/lamp.glb#material/Glass?",
		"assets/elm.material":                         "not in any mounted pak",
		"assets/props/lamp.glb#material/oak.material": "not in any mounted pak",
	} {
		_, err := f.Find(name)
		require.ErrorIs(t, err, db.ErrNotFound)
		assert.Regexp(t, regexp.QuoteMeta(want)+"$", err.Error())
	}
}
