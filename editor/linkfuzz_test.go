package editor_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/editor/internal/link"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/pak"
)

// A script is frames without their lengths, so that a fuzzer can lengthen one, with a bar between
// them. The hub refuses a pak whose hashes are wrong, so two more kinds stand for a sound PUSH:
//
//	TEXTname source     of a scene, a material or another text
//	DATAname dep dep    of a Data asset
//
// All that follows a piece of the kind "RAW " is sent as it is.
const bar = "||"

// framesOf returns the bytes of each frame of a script, and the rest.
func framesOf(script []byte) (frames [][]byte, rest []byte) {
	const most = 24
	script, rest, _ = bytes.Cut(script, []byte("RAW "))
	for piece := range bytes.SplitSeq(script, []byte(bar)) {
		if len(piece) < 4 || len(frames) == most {
			continue
		}
		kind, data := string(piece[:4]), piece[4:]
		switch name, source, _ := strings.Cut(string(data), " "); kind {
		case "TEXT":
			drafts, _ := text.Read(asset.Named(name), []byte(source), nil, asset.Limits{})
			kind, data = "PUSH", packed(drafts...)
		case "DATA":
			kind, data = "PUSH", packed(dbtest.Data(name, data, strings.Fields(source)...))
		}
		frames = append(frames, frame(kind, data))
	}
	return frames, rest
}

// packed returns nil for drafts that no pak can hold.
func packed(drafts ...*asset.Draft) []byte {
	var assets []*pak.Encoded
	for _, d := range drafts {
		assets = append(assets, pak.Encode(d, pak.LZ4))
	}
	data, _ := stock.Pack(assets)
	return data
}

const linkedRoom = `(scene (transform "table" (key 1) (transform "lamp" (key 2) (light point))) (transform "rug" (prefab "rug.prefab")) (script "a.lua"))`

var linked = []string{"room.scene", linkedRoom, "rug.prefab", `(prefab (transform "fringe"))`, "a.lua", "print()", "sub/a.material", rough(0)}

func addScripts(f *testing.F) {
	bare := func(frame []byte) string { return string(frame[:4]) + string(frame[8:]) }
	want := func(name string) string { return "WANT" + string(make([]byte, 16)) + name }
	id := asset.Named("sub/a.material").ID
	for flags, script := range [][]string{
		{bare(move(1, 5)), "SHOW", bare(drop("room.scene")), "SHOW", "DONE", "HAVEno", "NEW?"},
		{`TEXTroom.scene (scene (transform "lamp" (key 2) (camera perspective) (transform "table" (key 1) (asset "x"))))`, "DATAx a.lua", "SHOW", bare(move(2, 1)), "SHOW"},
		{`TEXTrug.prefab (prefab (transform "loop" (prefab "room.scene")))`, "SHOW", "TEXTroom.scene (scene)", "SHOW", bare(drop("rug.prefab")), "SHOW"},
		{"DATAa.lua window.lua door/secret.lua", "SHOW", "DATAroom.scene ../outside/secret.lua", "SHOW"},
		{want("window.lua"), want("../outside/secret.lua"), want("door/secret.lua#x"), "LISTdoor", "LIST..", "LIST", "WANT" + string(id[:])},
		{"PUSH" + string(packed(dbtest.Material("sub/a.material"))), "SHOW", "FAILa.lua\x00\x1b[2Jbroken\nbadly", "DONE\a", "FAILa.lua"},
		{want("room.scene"), "RAW PUSH\xff\xff\xff\x7fQUARRY"},
	} {
		f.Add(uint8(flags), []byte(strings.Join(script, bar)))
	}
}

// expectSound shows all that has reached a follower, and uses it.
func (g game) expectSound(f *editor.Follower) {
	_, _ = g.d.Find("nothing") // whose answer follows all that was sent before
	g.d.Update()
	for _, info := range g.d.Survey() {
		if h, err := g.d.Load(g.Context(), info.ID.String()); err == nil {
			require.NotContains(g, g.content(h), secret)
			if top, err := g.d.Scene().Spawn(g.d.Scene().Root(), h); err == nil {
				g.d.Update()
				require.NoError(g, g.d.Scene().Destroy(top))
			}
			g.d.Release(h)
		}
	}
	require.NoError(g, g.d.Scene().Check())
	for _, err := range f.Problems() {
		require.False(g, strings.ContainsFunc(err.Error(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }), "%q", err)
	}
}

// expectAllReleased destroys an instance, which was all that held anything.
func (g game) expectAllReleased() {
	for _, top := range slices.Collect(g.d.Scene().Children(g.d.Scene().Root())) {
		require.NoError(g, g.d.Scene().Destroy(top))
	}
	g.d.Update()
	g.d.Update()
	for _, info := range g.d.Survey() {
		require.Zero(g, info.Refs, info.Name)
	}
}

// answered reads frames until one of a kind, and returns false if the connection ends first.
func (p pusher) answered(kind string) bool {
	for {
		var head [8]byte
		var data strings.Builder
		_, err := io.ReadFull(p, head[:])
		if err == nil {
			_, err = io.CopyN(&data, p, int64(binary.LittleEndian.Uint32(head[4:])))
		}
		require.NotErrorIs(p, err, os.ErrDeadlineExceeded)
		require.NotContains(p, data.String(), secret)
		if err != nil || string(head[:4]) == kind {
			return err == nil
		}
	}
}

// FuzzHub sends a script to a hub that a game follows.
func FuzzHub(f *testing.F) {
	addScripts(f)
	f.Fuzz(func(t *testing.T, flags uint8, script []byte) {
		if bytes.Contains(script, []byte(secret[3:10])) {
			return
		}
		p := newFencedProject(t, linked...)
		hub, err := editor.Serve(p.root, editor.HubOptions{Poll: never})
		require.NoError(t, err)
		defer hub.Close()
		g, follower := p.follow()
		g.spawn("room.scene")
		client := newPusher(t, hub, uint32(flags))
		require.NoError(t, client.SetDeadline(time.Now().Add(time.Minute)))
		frames, rest := framesOf(script)
		for _, data := range frames {
			_, _ = client.Write(data) // the hub may have hung up
			if answer := map[string]string{"SHOW": "DONE", "WANT": "HAVE", "LIST": "HAVE"}[string(data[:4])]; answer != "" && client.answered(answer) {
				g.expectSound(follower)
			}
		}
		_, _ = client.Write(rest)
		_ = client.Conn.(*net.TCPConn).CloseWrite()
		client.answered("")
		g.expectSound(follower)
		require.Empty(t, newPusher(t, hub, 0).show(), "the hub serves on")
		g.expectAllReleased()
		p.expectOutsideUntouched()
	})
}

// FuzzFollower has a hub send a script to a game, and answer its questions with nothing.
func FuzzFollower(f *testing.F) {
	addScripts(f)
	f.Fuzz(func(t *testing.T, _ uint8, script []byte) {
		if bytes.Contains(script, []byte(secret[3:10])) {
			return
		}
		root := t.TempDir()
		listener, err := link.Listen(root)
		require.NoError(t, err)
		sockets := make(chan net.Conn, 1)
		go func() {
			socket, err := listener.Accept()
			assert.NoError(t, listener.Close())
			if sockets <- socket; err != nil {
				return
			}
			conn, err := listener.Admit(socket)
			for err == nil {
				if _, err = conn.Read(); err == nil {
					err = conn.Write(link.Frame{Kind: link.Have})
				}
			}
		}()
		d := dbtest.Open(t, db.Options{})
		built := packed(slices.Concat(dbtest.Text(t, "room.scene", linkedRoom), dbtest.Text(t, "rug.prefab", linked[3]), []*asset.Draft{lua("a.lua")})...)
		require.NoError(t, d.MountReader("game.pak", bytes.NewReader(built), int64(len(built))))
		follower, err := editor.Follow(d, root, editor.FollowOptions{Blocking: true})
		require.NoError(t, err)
		defer follower.Close()
		g, socket := game{project{t, root}, d, follower}, <-sockets
		g.spawn("room.scene")
		frames, rest := framesOf(script)
		for _, data := range frames {
			if _, _ = socket.Write(data); string(data[:4]) == "SHOW" { // the game may have hung up
				g.expectSound(follower)
			}
		}
		_, _ = socket.Write(rest)
		require.NoError(t, socket.Close())
		g.expectSound(follower)
		g.expectAllReleased()
	})
}

func lua(name string) *asset.Draft {
	d, script := asset.ScriptType.New()
	script.Source = d.AddPart([]byte("print()"))
	return d.As(asset.Named(name))
}

func TestALengthCostsNothingUntilItsBytesCome(t *testing.T) {
	hub := newProject(t).serve()
	for _, head := range []string{"PUSH\xff\xff\xff\x7f", "MOVE\xff\xff\xff\xff", "WANT\x01\x00\x10\x00", "WHAT\xff\xff\xff\xff"} {
		client := newPusher(t, hub, 4)
		assert.Less(t, testenv.Allocated(func() {
			if client.send([]byte(head)); head[:4] == "PUSH" || head[:4] == "WHAT" { // at the others it hangs up by itself
				require.NoError(t, client.Conn.(*net.TCPConn).CloseWrite())
			}
			client.answered("")
		}), int64(2<<20), "%q", head)
	}
}

func TestAnEndlessNameDoesNotBreakTheLink(t *testing.T) {
	p := newProject(t, linked...)
	p.serve()
	g, follower := p.follow()
	_, err := g.d.Find(strings.Repeat("a", 1<<20))
	require.ErrorContains(t, err, "the limit is 1048576")
	assert.Equal(t, "print()", g.content(g.load("a.lua")))
	g.update()
	assert.Empty(t, follower.Problems())
}

func TestAHubOfAnotherVersionIsNamed(t *testing.T) {
	p := newProject(t)
	hub := p.serve()
	data, err := os.ReadFile(description(hub))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(description(hub), bytes.Replace(data, []byte(`"version":1`), []byte(`"version":2`), 1), 0o600))
	says := fmt.Sprintf("process %d, speaks version 2 of the live link, and this program version 1", os.Getpid())
	_, err = editor.Follow(dbtest.Open(t, db.Options{}), p.root, editor.FollowOptions{})
	assert.ErrorContains(t, err, says)
	_, err = editor.Serve(p.root, editor.HubOptions{})
	assert.ErrorContains(t, err, says)
}
