package cook_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/profile"
)

// with returns options that have a loader for one extension.
func with(extension string, load func(*loaders.Source) ([]*asset.Draft, error)) cook.Options {
	return cook.Options{Loaders: loaders.Set{{Name: "test", Extensions: []string{extension}, Load: load}}}
}

func asData(src *loaders.Source) ([]*asset.Draft, error) {
	return []*asset.Draft{dbtest.Data(src.Name, src.Data)}, nil
}

func TestSameBytesForAnyWorkersAndFolder(t *testing.T) {
	project := files{}
	for i := range 12 {
		project[fmt.Sprintf("m%d.gltf", i)] = model(dataURI(picture(i % 3)))
		project[fmt.Sprintf("s%d.material", i)] = fmt.Sprintf(`(material (texture normal "t%d.png") (texture emissive "t%d.png"))`, i%5, i%4)
		project[fmt.Sprintf("t%d.png", i)] = picture(i % 7)
	}
	paks := map[string]bool{}
	for _, jobs := range []int{1, 2, 9} {
		out, _, err := build(t, project.write(t), cook.Options{Jobs: jobs})
		require.NoError(t, err)
		data, err := os.ReadFile(out)
		require.NoError(t, err)
		paks[string(data)] = true
	}
	require.Len(t, paks, 1)
}

func TestOthersGoOnPastASlowSourceWithinTheMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it cooks 192 MiB")
	}
	t.Parallel()
	const sources, jobs, size, fit = 48, 3, 4 << 20, 32
	project, content := files{}, make([]byte, size)
	for i := range sources {
		project[fmt.Sprintf("%02d.x", i)] = ""
	}
	var loaded atomic.Int64
	var last cook.Progress
	o := with(".x", func(src *loaders.Source) ([]*asset.Draft, error) {
		if loaded.Add(1); src.Name == "00.x" {
			assert.Eventually(t, func() bool { return loaded.Load() >= fit }, time.Minute, time.Millisecond)
			time.Sleep(100 * time.Millisecond) // for the others to go too far
		}
		return []*asset.Draft{dbtest.Data(src.Name, content)}, nil
	})
	o.Jobs, o.Profile, o.Progress = jobs, new(profile.Editor()), func(p cook.Progress) {
		require.Less(t, int(loaded.Load())-p.Done, fit+2*jobs)
		last = p
	}
	_, _, err := build(t, project.write(t), o)
	require.NoError(t, err)
	require.Equal(t, cook.Progress{Done: sources, Total: sources, Name: "47.x"}, last)
}

func TestEveryFailureIsReportedAndOutIsUntouched(t *testing.T) {
	root := files{"a.gltf": "{", "b.png": picture(1)[:60], "c.x": "panic", "d.x": "nothing", "e.x": "invalid", "f.txt": "fine"}.write(t)
	o := with(".x", func(src *loaders.Source) ([]*asset.Draft, error) {
		switch string(src.Data) {
		case "panic":
			panic("out of cheese")
		case "invalid":
			return []*asset.Draft{asset.TextureType.Draft(asset.Texture{}).As(src.Dep)}, nil
		}
		return nil, nil
	})
	folder := files{"out.pak": "old"}.write(t)
	r, err := cook.Build(t.Context(), filepath.Join(folder, "out.pak"), []string{root}, o)
	for _, want := range []string{"a.gltf:", "b.png: PNG", "c.x: its converter crashed: out of cheese", "d.x: its loader returned no asset", "e.x: "} {
		require.ErrorContains(t, err, want)
	}
	require.Equal(t, [2]int{1, 5}, [2]int{r.Converted, r.Failed})
	requireOnlyOld(t, folder)
}

func TestAPanicInSniffFailsOneSource(t *testing.T) {
	o := with(".x", asData)
	o.Loaders[0].Sniff = func(head []byte) bool { return head[3] == 'x' }
	_, r, err := build(t, files{"long.txt": "long", "short.txt": "s"}.write(t), o)
	require.ErrorContains(t, err, "short.txt: a loader crashed")
	require.Equal(t, [2]int{1, 1}, [2]int{r.Converted, r.Failed})
}

func requireOnlyOld(t *testing.T, folder string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	data, err := os.ReadFile(filepath.Join(folder, "out.pak"))
	require.NoError(t, err)
	require.Equal(t, "old", string(data))
}

func TestCancellingDoesNotWaitForALoader(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := with(".x", func(src *loaders.Source) ([]*asset.Draft, error) {
		cancel()
		<-t.Context().Done()
		return asData(src)
	})
	folder := files{"out.pak": "old"}.write(t)
	_, err := cook.Build(ctx, filepath.Join(folder, "out.pak"), []string{files{"a.txt": "", "b.x": ""}.write(t)}, o)
	require.ErrorIs(t, err, context.Canceled)
	requireOnlyOld(t, folder)
}

func TestCheckKeepsNothing(t *testing.T) {
	root, temporary := files{"a.gltf": table}.write(t), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	r, err := cook.Check(t.Context(), []string{root}, cook.Options{})
	require.NoError(t, err)
	require.Equal(t, 4, r.Assets)
	for folder, want := range map[string]int{root: 1, temporary: 0} {
		entries, _ := os.ReadDir(folder)
		require.Len(t, entries, want)
	}
}

func TestUsersLoadersWin(t *testing.T) {
	b := files{"a.png": picture(1)}.build(t, with(".png", asData))
	require.Equal(t, "Data", b.entry("a.png").Type())
}

func TestLimitsApply(t *testing.T) {
	_, _, err := build(t, files{"a.png": picture(1)}.write(t), cook.Options{Limits: asset.Limits{ImageSide: 8}})
	require.ErrorAs(t, err, new(*asset.LimitError))
}

func TestImagesWaitForTheirUses(t *testing.T) {
	project := files{
		"a.png": picture(1), "b.png": picture(1), "c.own": picture(1), "m.gltf": table,
		"z.material": `(material (texture normal "a.png") (texture base-color "b.png") (texture clearcoat-normal "c.own"))`,
	}
	b := project.build(t, with(".own", images.Loader.Load))
	require.Equal(t, asset.NormalMap, b.texture("a.png").Flags)
	require.Equal(t, asset.NormalMap, b.texture("c.own").Flags)
	require.Equal(t, asset.SRGB, b.texture("b.png").Flags)
	require.Equal(t, b.entry("b.png").Parts(), b.entry("m.gltf#texture/Grain").Parts(), "equal images, equally used, are stored once")
}

func TestEqualMeshesKeepTheirOwnMaterials(t *testing.T) {
	b := files{"a.gltf": table, "b.gltf": table}.build(t, cook.Options{})
	require.Equal(t, b.entry("a.gltf#mesh/Top").Parts(), b.entry("b.gltf#mesh/Top").Parts())
	for _, file := range []string{"a.gltf", "b.gltf"} {
		require.Equal(t, []asset.Dep{asset.Named(file + "#material/Wood")}, b.entry(file+"#mesh/Top").Deps())
	}
}

func TestUnreadableTextureIsDropped(t *testing.T) {
	b := files{
		"a.gltf": model("grain.psd"), "grain.psd": "8BPS", "n.png": picture(1), "s.glsl": "void main() {}",
		"b.material": `(material (texture base-color "grain.psd") (texture normal "n.png") (shader "s.glsl"))`,
	}.build(t, cook.Options{})
	require.Len(t, b.Warnings, 2)
	require.ErrorContains(t, b.Warnings[0], "a.gltf: the texture grain.psd is left out")
	require.Empty(t, b.entry("a.gltf#material/Wood").Deps())

	d := b.draft("b.material")
	m := asset.MaterialType.Record(d)
	require.Len(t, m.Textures.In(d.Tables), 1)
	require.Equal(t, "n.png", m.Textures.In(d.Tables)[0].Texture.In(d.Deps).Name)
	require.Equal(t, "s.glsl", m.Shaders.In(d.Tables)[0].In(d.Deps).Name)
}

func TestDamagedTextureFails(t *testing.T) {
	failures := files{"a.gltf": model("grain.png"), "grain.png": picture(1)[:60]}.failures(t, "a.gltf")
	require.Len(t, failures, 1)
	require.Regexp(t, `^grain\.png: PNG: .* \(a\.gltf -> grain\.png\)$`, failures[0])
}
