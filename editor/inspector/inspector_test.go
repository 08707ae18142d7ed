package inspector

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

func TestWhoIsAdmitted(t *testing.T) {
	d := dbtest.Open(t, db.Options{})
	for _, c := range []struct {
		hosts, peer, host, site string
		want                    int
	}{
		{"", "127.0.0.1:1", "localhost:7070", "same-origin", http.StatusOK},
		{"", "127.0.0.1:1", "LOCALHOST", "", http.StatusOK},
		{"", "[::1]:1", "[::1]:7070", "none", http.StatusOK},
		{"", "@", "localhost", "", http.StatusOK},
		{"", "127.0.0.1:1", "elsewhere.example:7070", "same-origin", http.StatusForbidden},
		{"", "127.0.0.1:1", "localhost.example", "", http.StatusForbidden},
		{"", "127.0.0.1:1", "127.0.0.1.example", "", http.StatusForbidden},
		{"", "127.0.0.1:1", "", "", http.StatusForbidden},
		{"", "127.0.0.1:1", "localhost", "cross-site", http.StatusForbidden},
		{"", "127.0.0.1:1", "localhost", "same-site", http.StatusForbidden},
		{"", "192.0.2.1:1", "localhost", "", http.StatusForbidden},
		{"devkit", "192.0.2.1:1", "DevKit:7070", "", http.StatusOK},
		{"devkit", "192.0.2.1:1", "elsewhere.example", "", http.StatusForbidden},
	} {
		r := local("ask=status")
		r.RemoteAddr, r.Host = c.peer, c.host
		r.Header.Set("Sec-Fetch-Site", c.site)
		assert.Equal(t, c.want, serve(New(d, Options{Hosts: strings.Fields(c.hosts)}), r).Code, "%+v", c)
	}
}

func TestListenIsOnLoopback(t *testing.T) {
	in := New(dbtest.Open(t, db.Options{}), Options{})
	_, err := in.Listen("0.0.0.0:0")
	require.ErrorIs(t, err, ErrNoHosts)

	address, err := in.Listen("")
	require.NoError(t, err)
	defer in.Close()
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+/$`, address)
	response, err := http.Get(address)
	require.NoError(t, err)
	defer response.Body.Close()
	html, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(html), "<title>Quarry</title>")
	assert.NotRegexp(t, `(src|href)="[^#d]`, string(html), "the page needs no other file")
}

func TestBadRequests(t *testing.T) {
	g := play(t, dbtest.With(t, hall(t)...), Options{})
	for query, want := range map[string]int{
		"ask=everything":                                http.StatusBadRequest,
		"ask=asset&id=oak":                              http.StatusBadRequest,
		"ask=treemap":                                   http.StatusBadRequest,
		"ask=asset&id=" + idOf("gone.png"):              http.StatusNotFound,
		"ask=node&node=18446744073709551615":            http.StatusNotFound,
		"ask=node&node=x":                               http.StatusNotFound,
		"ask=preview&id=" + idOf("models/table.mesh"):   http.StatusUnprocessableEntity,
		"ask=assets&first=-4&count=9999999999999999999": http.StatusOK,
		"ask=assets&first=99&count=5":                   http.StatusOK,
		"ask=tree&open=x.y+7.-1+.":                      http.StatusOK,
	} {
		assert.Equal(t, want, serve(g, local(query)).Code, query)
	}
	r := local("")
	r.Method = http.MethodPost
	assert.Equal(t, http.StatusMethodNotAllowed, serve(g, r).Code)
}

func TestWithoutUpdatesOnlyTheGraphIsUnavailable(t *testing.T) {
	d := dbtest.With(t, hall(t)...)
	in := New(d, Options{})
	require.NoError(t, in.Close())
	assert.Equal(t, http.StatusServiceUnavailable, serve(in, local("ask=tree")).Code)
	queries := []string{"ask=status", "ask=assets&count=9", "ask=treemap&measure=size", "ask=preview&id=" + idOf("textures/oak.png")}
	for _, query := range queries {
		assert.Equal(t, http.StatusOK, serve(in, local(query)).Code, query)
	}
	require.NoError(t, d.Close())
	assert.Equal(t, http.StatusServiceUnavailable, serve(in, local(queries[3])).Code)
}

func namesIn(rows []row) (names []string) {
	for _, r := range rows {
		names = append(names, r.Name)
	}
	return names
}

func TestSearchAndSort(t *testing.T) {
	d := dbtest.With(t, append(hall(t), dbtest.Data("Café/Menu.bin", make([]byte, 100_000)))...)
	_, err := d.Load(t.Context(), "models/oak.material")
	require.NoError(t, err)
	cached, err := d.Load(t.Context(), "Café/Menu.bin")
	require.NoError(t, err)
	d.Release(cached)
	g := play(t, d, Options{})
	for query, want := range map[string]string{
		"search=OAK":         "models/oak.material textures/oak.png",
		"search=oak+models/": "models/oak.material",
		"search=" + url.QueryEscape("cafe\u0301\\m"): "Café/Menu.bin",
		"search=" + idOf("levels/hall.scene"):        "levels/hall.scene",
		"search=elm":                                 "",
		"type=Mesh":                                  "models/table.mesh",
		"state=cached":                               "Café/Menu.bin",
		"state=in+use&descending=true":               "textures/oak.png models/oak.material",
		"first=3":                                    "models/table.mesh textures/oak.png",
		"search=n&sort=size&descending=true":         "Café/Menu.bin textures/oak.png levels/hall.scene",
		"search=l&sort=type":                         "models/oak.material models/table.mesh levels/hall.scene",
		"search=l&sort=refs":                         "levels/hall.scene models/table.mesh models/oak.material",
	} {
		assert.Equal(t, want, strings.Join(namesIn(answer[table](g, "assets&count=9&"+query).Rows), " "), query)
	}
}

func TestTreemapAddsUp(t *testing.T) {
	sized := func(name string, n int) *asset.Draft { return dbtest.Data(name, make([]byte, n)) }
	g := play(t, dbtest.With(t, sized("a/b/c/one.bin", 6000), sized("a/b/c/two.bin", 2000), sized("a/b/c/x.bin", 1), sized("a/b/c/y.bin", 1),
		sized("a.bin", 1000), sized("car.glb#mesh/Body", 500), sized("car.glb#skin/Rig", 300), texture("solo/red.png", 8, red)), Options{})
	var spell func(tiles []tile) string
	spell = func(tiles []tile) (text string) {
		for _, tile := range tiles {
			text += fmt.Sprintf("(%s %d%s)", tile.Label, tile.Bytes, spell(tile.Tiles))
		}
		return text
	}
	whole := answer[treemap](g, "treemap&measure=size")
	assert.Equal(t, "(a/b/c/ 8002(one.bin 6000)(two.bin 2000)( 2))(a.bin 1000)(car.glb# 800(mesh/Body 500)(skin/Rig 300))(solo/red.png 256)", spell(whole.Root.Tiles))
	assert.Equal(t, map[string]int64{"Data": 9802, "Texture": 256}, whole.Types)
	assert.Equal(t, "(mesh/Body 500)(skin/Rig 300)", spell(answer[treemap](g, "treemap&measure=size&prefix=car.glb%23").Root.Tiles))
	assert.Zero(t, answer[treemap](g, "treemap&measure=memory").Root.Bytes)
}

func TestSharedMemoryCountsOnce(t *testing.T) {
	d := dbtest.With(t, texture("a.png", 64, red), texture("copy of a.png", 64, red), texture("b.png", 64, blue))
	for _, info := range d.List("", "") {
		_, err := d.Load(t.Context(), info.Name)
		require.NoError(t, err)
	}
	g := play(t, d, Options{})
	assert.Equal(t, d.Metrics().Bytes, answer[treemap](g, "treemap&measure=memory").Root.Bytes)
	assert.EqualValues(t, 64*64*4/2, answer[table](g, "assets&count=1").Rows[0].Memory)
}

func TestPreviews(t *testing.T) {
	pixel := func(name string, format asset.PixelFormat, flags asset.TextureFlags, width uint32, data ...byte) *asset.Draft {
		d := asset.TextureType.Draft(asset.Texture{Width: width, Height: 1, Layers: 1, Mips: 1, Format: format, Flags: flags})
		d.AddPart(data)
		return d.As(asset.Named(name))
	}
	d := dbtest.Open(t, db.Options{}, dbtest.Pak(t, pak.LZ4, texture("mips", 128, red, green, blue), texture("flat", 100, blue),
		pixel("normal", asset.RG8, asset.NormalMap, 1, 128, 128),
		pixel("quarter light", asset.RGBA16F, 0, 1, 0, 0x34, 0, 0x7c, 0, 0xbc, 0, 0x3c),
		pixel("cut out", asset.RGBA8, 0, 2, 255, 0, 0, 255, 0, 255, 0, 0)))
	g := play(t, d, Options{})
	for _, c := range []struct {
		name        string
		size, width int
		want        [4]byte
	}{
		{"mips", 512, 128, red}, {"mips", 64, 64, green}, {"mips", 8, 8, blue}, {"flat", 64, 50, blue}, {"flat", 40, 34, blue},
		{"normal", 64, 1, [4]byte{128, 128, 255, 255}}, {"quarter light", 64, 1, [4]byte{136, 255, 0, 255}}, {"cut out", 1, 1, [4]byte{255, 0, 0, 128}},
	} {
		picture, err := png.Decode(serve(g, local(fmt.Sprintf("ask=preview&id=%s&size=%d", idOf(c.name), c.size))).Body)
		require.NoError(t, err, c)
		corner := picture.Bounds().Max.Sub(image.Pt(1, 1))
		got := color.NRGBAModel.Convert(picture.At(corner.X, corner.Y)).(color.NRGBA)
		assert.Equal(t, c.want, [4]byte{got.R, got.G, got.B, got.A}, c)
		assert.Equal(t, c.width, picture.Bounds().Dx(), c)
	}
	assert.Zero(t, d.Metrics().PeakBytes, "looking loads nothing")
}

func TestADamagedTextureSaysSo(t *testing.T) {
	path := dbtest.Pak(t, pak.Raw, texture("bad.png", 8, red))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[strings.Index(string(data), strings.Repeat(string(red[:]), 64))] ^= 1
	require.NoError(t, os.WriteFile(path, data, 0o666))
	d := dbtest.Open(t, db.Options{}, path)
	d.Acquire(dbtest.Find(t, d, "bad.png"))
	d.Settle()
	g := play(t, d, Options{})
	assert.Contains(t, serve(g, local("ask=preview&id="+idOf("bad.png"))).Body.String(), "damaged pak")
	assert.Contains(t, answer[table](g, "assets&count=1&state=failed").Rows[0].Error, "damaged pak")
}

func TestWhoHoldsWhat(t *testing.T) {
	d := dbtest.With(t, hall(t)...)
	table := dbtest.Node(t, d, dbtest.Spawn(t, d, "levels/hall.scene"), "table")
	d.Acquire(dbtest.Find(t, d, "textures/oak.png"))
	g := play(t, d, Options{})

	scene := answer[assetDetails](g, "asset&id="+idOf("levels/hall.scene"))
	assert.Equal(t, scene.Size, scene.Memory, "the graph takes no share of a scene")
	by := answer[holders](g, "holders&id="+idOf("textures/oak.png"))
	assert.Equal(t, 1, by.Acquired)
	assert.Equal(t, []string{"models/oak.material"}, namesIn(by.Assets.Items))
	assert.Equal(t, []nodeLink{{table, "levels/hall.scene › table"}}, answer[holders](g, "holders&id="+idOf("models/table.mesh")).Nodes.Items)
	assert.Equal(t, []string{"textures/oak.png"}, namesIn(answer[assetDetails](g, "asset&id="+idOf("models/oak.material")).Needs.Items))
}

func TestTheTreeOpensToANodeAmongThousands(t *testing.T) {
	d := dbtest.With(t, hall(t)...)
	table := dbtest.Node(t, d, dbtest.Spawn(t, d, "levels/hall.scene"), "table")
	var crumbs []handle.Handle
	for i := range 2048 {
		crumb, err := d.Scene().Create(table, fmt.Sprint("Crumb ", i), simd.At(0, float32(i), 0))
		require.NoError(t, err)
		crumbs = append(crumbs, crumb)
	}
	g := play(t, d, Options{})
	found := answer[excerpt[nodeLink]](g, "find&search=crumb+204")
	require.Equal(t, 9, found.Count)
	require.Equal(t, crumbs[2047], found.Items[8].Node)

	details := answer[nodeDetails](g, "node&node="+decimal(crumbs[2047]))
	assert.Contains(t, details.Facts, [2]string{"in the world", "[1 2047 2]"})
	scene := answer[branch](g, "tree&open="+strings.Join(details.Open, "+")).Children[0]
	assert.Equal(t, branch{Node: scene.Children[1].Node, Label: "ghost", Hidden: true}, scene.Children[1])
	open := scene.Children[0]
	assert.Equal(t, []int{2000, 2050, 50}, []int{open.First, open.Count, len(open.Children)})
	assert.Equal(t, crumbs[2047], open.Children[49].Node)

	g.do(func() { require.NoError(t, d.Scene().Destroy(table)) })
	assert.Equal(t, http.StatusNotFound, serve(g, local("ask=node&node="+decimal(crumbs[0]))).Code)
	assert.Len(t, answer[branch](g, "tree&open="+strings.Join(details.Open, "+")).Children[0].Children, 1)
}

func TestAskingWhileEverythingChanges(t *testing.T) {
	path := dbtest.Pak(t, pak.LZ4, hall(t)...)
	d := dbtest.Open(t, db.Options{})
	g := play(t, d, Options{})
	ctx, stop := context.WithCancel(t.Context())
	var askers sync.WaitGroup
	defer askers.Wait()
	defer stop()
	oak := "&id=" + idOf("textures/oak.png")
	for _, query := range []string{"status", "assets&count=9", "treemap&measure=memory", "tree", "find", "preview" + oak, "asset" + oak, "holders" + oak} {
		askers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
				w := serve(g, local("ask="+query))
				if w.Code != http.StatusOK { // only the texture may be missing
					assert.Contains(t, query, oak, w.Body.String())
					assert.Contains(t, []int{http.StatusNotFound, http.StatusUnprocessableEntity}, w.Code)
				}
			}
		})
	}
	for range 30 {
		var root handle.Handle
		g.do(func() { require.NoError(t, d.Mount(path)); root = dbtest.Spawn(t, d, "levels/hall.scene") })
		assert.Len(t, answer[branch](g, "tree").Children, 1)
		g.do(func() { require.NoError(t, errors.Join(d.Scene().Destroy(root), d.Unmount(path))) })
		assert.Empty(t, answer[branch](g, "tree").Children)
	}
}

func TestHistory(t *testing.T) {
	d := dbtest.With(t, hall(t)...)
	gpu, err := d.AttachGPU(new(gputest.Device), db.GPUOptions{})
	require.NoError(t, err)
	d.SetProfile(profile.Budget{CPUMemory: profile.MiB, GPUMemory: profile.GiB, FrameTime: 20 * time.Millisecond})
	d.Update()
	h, now := new(history), time.Now()
	frame := func(after time.Duration) { now = now.Add(after); h.note(now, d, gpu) }
	frame(0)
	_, err = d.Load(t.Context(), "textures/oak.png")
	require.NoError(t, err)
	for !gpu.Settled() || gpu.Stats().Bytes == 0 {
		d.Update()
	}
	frame(100 * time.Millisecond)
	frame(400 * time.Millisecond)

	samples, next := h.since(1)
	const size = 4 * (128*128 + 64*64 + 32*32)
	require.GreaterOrEqual(t, gpu.Stats().Bytes, int64(size))
	assert.Equal(t, []sample{{
		Time: 0.5, Memory: d.Metrics().Bytes, MemoryBudget: 1 << 20, GPU: gpu.Stats().Bytes, GPUBudget: 1 << 30,
		Frame: 400, FrameBudget: 20, Read: 2 * size, Ready: 1,
	}}, samples)

	assert.Zero(t, testing.AllocsPerRun(2*sampleCount, func() { frame(samplePeriod) }))
	samples, _ = h.since(next)
	require.Len(t, samples, sampleCount)
	assert.InDelta(t, 599.75, samples[sampleCount-1].Time-samples[0].Time, 1e-6)
	again, _ := h.since(1e6)
	assert.Equal(t, samples, again, "for a page that is left from an earlier run")
}
