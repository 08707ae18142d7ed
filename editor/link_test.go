package editor_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

func (p project) serve() *editor.Hub {
	p.Helper()
	hub, err := editor.Serve(p.root, editor.HubOptions{})
	require.NoError(p, err)
	p.Cleanup(func() { require.NoError(p, hub.Close()) })
	return hub
}

func (p project) follow(paks ...string) (game, *editor.Follower) {
	p.Helper()
	d := dbtest.Open(p, db.Options{}, paks...)
	f, err := editor.Follow(d, p.root, editor.FollowOptions{Blocking: true})
	require.NoError(p, err)
	p.Cleanup(func() { require.NoError(p, f.Close()) })
	return game{p, d, f}, f
}

// A pusher is a client that is written from docs/live-link.md, and shares no code with the hub.
type pusher struct {
	*testing.T
	net.Conn
}

func description(hub *editor.Hub) string {
	_, port, _ := net.SplitHostPort(hub.Address())
	return filepath.Join(os.Getenv("QUARRY_HOME"), "links", port+".json")
}

func secretOf(t *testing.T, hub *editor.Hub) []byte {
	var d struct{ Secret string }
	data, err := os.ReadFile(description(hub))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &d))
	secret, err := hex.DecodeString(d.Secret)
	require.NoError(t, err)
	return secret
}

func connect(t *testing.T, hub *editor.Hub, secret []byte, flags uint32) (p pusher, trusted bool) {
	conn, err := net.Dial("tcp", hub.Address())
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	p = pusher{t, conn}
	c := slices.Repeat([]byte{7}, 32)
	p.send([]byte("QUARRYL1"), c)
	h, theirs := p.receive(32), p.receive(32)
	sign := func(side string) []byte {
		mac := hmac.New(sha256.New, secret)
		mac.Write(slices.Concat([]byte(side), c, h))
		return mac.Sum(nil)
	}
	p.send(sign("client"), binary.LittleEndian.AppendUint32(nil, flags))
	return p, hmac.Equal(theirs, sign("hub"))
}

func newPusher(t *testing.T, hub *editor.Hub, flags uint32) pusher {
	p, trusted := connect(t, hub, secretOf(t, hub), flags)
	require.True(t, trusted)
	return p
}

func (p pusher) send(pieces ...[]byte) {
	_, err := p.Write(slices.Concat(pieces...))
	require.NoError(p, err)
}

func (p pusher) receive(n int) []byte {
	data := make([]byte, n)
	_, err := io.ReadFull(p, data)
	require.NoError(p, err)
	return data
}

func frame(kind string, data []byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte(kind), uint32(len(data))), data...)
}

// show sends a batch, and returns why it was refused.
func (p pusher) show(frames ...[]byte) string {
	p.send(append(frames, frame("SHOW", nil))...)
	require.Equal(p, "DONE", string(p.receive(4)))
	return string(p.receive(int(binary.LittleEndian.Uint32(p.receive(4)))))
}

func (p pusher) push(name, source string) []byte {
	data, err := os.ReadFile(dbtest.Pak(p, pak.Raw, dbtest.Text(p.T, name, source)...))
	require.NoError(p, err)
	return frame("PUSH", data)
}

// move places a node of room.scene.
func move(key uint64, x float32) []byte {
	id := asset.Named("room.scene").ID
	data, _ := binary.Append(binary.LittleEndian.AppendUint64(id[:], key), binary.LittleEndian, []float32{x, 0, 0, 0, 0, 0, 1, 1, 1, 1})
	return frame("MOVE", data)
}

func drop(name string) []byte {
	id := asset.Named(name).ID
	return frame("DROP", id[:])
}

func TestAGameFollowsTheFiles(t *testing.T) {
	p := newProject(t, append(yard, "bad.material", "(material (shiny))")...)
	_, err := editor.Follow(dbtest.Open(t, db.Options{}), p.root, editor.FollowOptions{})
	require.ErrorIs(t, err, editor.ErrNoHub)
	hub := p.serve()
	g, follower := p.follow(dbtest.Pak(t, pak.Raw, dbtest.Material("packed.material")))
	top, paint := g.spawn("yard.scene"), g.load("paint.png")
	cloth := g.node(top, "cloth")
	g.load("packed.material")
	_, err = g.d.Find("bad.material")
	require.ErrorContains(t, err, "bad.material:1:12")
	_, err = g.d.Find("absent.material")
	require.ErrorIs(t, err, db.ErrNotFound)
	assert.Len(t, g.d.List("", "Material"), 3)

	p.write("paint.png", picture(8))
	assert.Contains(t, g.until(func() bool { return g.width(paint) == 8 }), "affected yard.scene")
	p.write("new.prefab", `(prefab (transform "pennant"))`)
	p.write("sail.prefab", `(prefab (transform "cloth" (prefab "new.prefab")))`)
	g.until(func() bool { h, _ := g.d.Scene().Find(cloth, "pennant"); return h != 0 })

	require.NoError(t, hub.Close())
	assert.NoFileExists(t, description(hub))
	g.until(func() bool { return len(follower.Problems()) == 2 })
	require.ErrorIs(t, follower.Problems()[0], editor.ErrNoHub)
	require.ErrorContains(t, follower.Problems()[1], "bad.material:1:12")
	p.write("bad.material", rough(0))
	p.write("paint.png", picture(16))
	p.serve()
	g.until(func() bool { return g.width(paint) == 16 && len(follower.Problems()) == 0 })
	assert.Equal(t, cloth, g.node(top, "cloth"))
}

func TestPushes(t *testing.T) {
	p := newProject(t, "a.material", rough(0.25), "room.scene", `(scene (transform "lamp" (key 1)))`)
	hub := p.serve()
	g, _ := p.follow()
	e := p.mount(editor.Options{Link: true})
	blender := newPusher(t, hub, 0)
	games := []game{g, e.game}
	for _, g := range games {
		g.spawn("room.scene")
		g.load("a.material")
	}
	allShow := func(roughness float32, outline string) {
		t.Helper()
		for _, g := range games {
			a, top := dbtest.Find(t, g.d, "a.material"), slices.Collect(g.d.Scene().Children(g.d.Scene().Root()))[0]
			g.until(func() bool { return g.roughness(a) == roughness && g.outline(top) == outline })
		}
	}
	lamp := g.node(g.d.Scene().Root(), "lamp")

	require.Empty(t, blender.show(blender.push("a.material", rough(0.5)), move(1, 3), move(99, 1)))
	allShow(0.5, "lamp=3")
	late, _ := p.follow()
	assert.Equal(t, "lamp=3", late.outline(late.spawn("room.scene")))
	games = append(games, late)

	require.Empty(t, blender.show(blender.push("room.scene", `(scene (transform "lamp" (key 1)) (transform "rug" (key 2)))`), move(2, 5)))
	allShow(0.5, "lamp=0 rug=5")
	require.Empty(t, blender.show(drop("room.scene")))
	allShow(0.5, "lamp=0")
	assert.Equal(t, lamp, g.node(g.d.Scene().Root(), "lamp"))

	require.Empty(t, blender.show(move(1, 4)))
	blender.Close()
	p.write("a.material", rough(0.75))
	allShow(0.75, "lamp=4")
	p.write("room.scene", `(scene (transform "lamp" (key 1) (scale 2)))`)
	allShow(0.75, "lamp=0")

	passing := newPusher(t, hub, 1)
	require.Empty(t, passing.show(passing.push("a.material", rough(0.125))))
	allShow(0.125, "lamp=0")
	passing.Close()
	allShow(0.75, "lamp=0")
}

func TestABadBatchIsRefusedWhole(t *testing.T) {
	p := newProject(t, "a.material", rough(0.25))
	blender := newPusher(t, p.serve(), 0)
	good := blender.push("a.material", rough(0.5))
	damaged := slices.Clone(good)
	damaged[len(damaged)-40] ^= 1
	for why, bad := range map[string][]byte{
		"damaged": damaged, "not a": frame("PUSH", []byte("hello")), "48 for each node": frame("MOVE", make([]byte, 20)),
		"finite": move(1, float32(math.Inf(1))), "16 for each": frame("DROP", []byte{1}),
	} {
		assert.Contains(t, blender.show(good, bad), why)
	}
	g, _ := p.follow()
	assert.Equal(t, float32(0.25), g.roughness(g.load("a.material")))
	assert.Empty(t, blender.show(good))
}

func TestTheHubBeatsForAFollower(t *testing.T) {
	t.Parallel()
	follower := newPusher(t, newProject(t).serve(), 2)
	require.Equal(t, frame("BEAT", nil), follower.receive(8))
}

func TestTheHubNeedsItsSecret(t *testing.T) {
	hub := newProject(t).serve()
	if info, err := os.Stat(description(hub)); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	stranger, trusted := connect(t, hub, make([]byte, 32), 2)
	assert.False(t, trusted)
	rest, _ := io.ReadAll(stranger)
	assert.Empty(t, rest, "it hangs up")

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+hub.Address(), nil)
	require.NoError(t, err)
	_, err = new(http.Transport).RoundTrip(request) //nolint:bodyclose // there is none
	require.Error(t, err)
}

func TestAHubCooksEverythingAndReports(t *testing.T) {
	p, news := newProject(t, "a.material", rough(1), "bad.material", "(", "room.scene", room), make(chan string, 100)
	hub, err := editor.Serve(p.root, editor.HubOptions{Report: func(e editor.Event) { news <- fmt.Sprint(e.Kind, " ", e.Name) }})
	require.NoError(t, err)
	hub.CookAll(t.Context())
	assert.Equal(t, []string{"changed a.material", "failed bad.material", "changed room.scene"}, []string{<-news, <-news, <-news})
	p.write("new/.b", rough(0.5))
	p.rename("new/.b", "new/b.material")
	assert.Equal(t, "changed new/b.material", <-news)

	g, _ := p.follow()
	b, err := g.d.FindID(asset.Named("new/b.material").ID)
	require.NoError(t, err)
	assert.Equal(t, float32(0.5), g.roughness(b))
	dbtest.Find(t, g.d, "room.scene#light/lamp")
	p.write("room.scene", "(scene)")
	g.until(func() bool { _, err := g.d.Find("room.scene#light/lamp"); return err != nil })

	left, err := os.ReadFile(description(hub))
	require.NoError(t, errors.Join(err, hub.Close(), os.WriteFile(description(hub), left, 0o600)), "as if it had been killed")
	if next := p.serve(); description(next) != description(hub) {
		assert.NoFileExists(t, description(hub))
	}
}

func TestAPushHidesANameOnlyWhileItLasts(t *testing.T) {
	p := newProject(t, "a.material", rough(0.25), "a.material.meta", `(id "6ba7b810-9dad-11d1-80b4-00c04fd430c8")`)
	blender, e := newPusher(t, p.serve(), 1), p.mount(editor.Options{Link: true})
	named := func(roughness float32) func() bool {
		return func() bool { return e.roughness(dbtest.Find(t, e.d, "a.material")) == roughness }
	}
	e.until(named(0.25))
	require.Empty(t, blender.show(blender.push("a.material", rough(0.5))))
	e.until(named(0.5))
	blender.Close()
	e.until(named(0.25))
}
