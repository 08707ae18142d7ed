package remote_test

import (
	"fmt"
	"io/fs"
	"syscall/js"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/db/remote"
	"github.com/quarry/quarry/internal/dbtest"
)

// rangeServer is a function of data and listening. The path says how the server
// misbehaves, in each answer of more than 100,000 bytes.
const rangeServer = `
const server = require("http").createServer((request, response) => {
	if (request.url == "/private" && request.headers.authorization != "Basic " + btoa("ann:secret")) return response.writeHead(401).end();
	if (request.url == "/missing") return response.writeHead(404).end();
	if (request.url == "/silent") return;
	const [first, last] = request.headers.range.match(/\d+/g).map(Number), part = data.subarray(first, last + 1);
	response.writeHead(206, {"Content-Length": part.length, "Content-Range": "bytes " + first + "-" + (first + part.length - 1) + "/" + data.length});
	if (request.url == "/breaks" && part.length > 1e5) response.write(part.subarray(0, 1e5), () => response.socket.end());
	else if (request.url == "/stalls" && part.length > 1e5) response.write(part.subarray(0, 1e5));
	else response.end(part);
});
return server.listen(0, "127.0.0.1", () => listening(server.address().port));`

// serveFromNode serves data on a real loopback socket, and returns its host and port.
func serveFromNode(t *testing.T, data []byte) string {
	remote.UseFetch(t)
	array, port := js.Global().Get("Uint8Array").New(len(data)), make(chan int, 1)
	js.CopyBytesToJS(array, data)
	listening := js.FuncOf(func(_ js.Value, args []js.Value) any { port <- args[0].Int(); return nil })
	defer listening.Release()
	server := js.Global().Get("Function").New("data", "listening", rangeServer).Invoke(array, listening)
	t.Cleanup(func() { server.Call("close"); server.Call("closeAllConnections") })
	return fmt.Sprint("127.0.0.1:", <-port)
}

func TestAPakIsFetchedAndSpawned(t *testing.T) {
	drafts := dbtest.Text(t, "hall.scene", `(scene (transform "rock" (position 1 2 3) (mesh "rock.glb")))`)
	host := serveFromNode(t, pakBytes(t, append(drafts, dbtest.Mesh(t, "rock.glb"), dbtest.Data("large.bin", content))...))
	d := dbtest.Open(t, db.Options{})
	require.NoError(t, remote.Mount(t.Context(), d, "http://"+host+"/game.pak", hasty))
	rock := dbtest.Node(t, d, dbtest.Spawn(t, d, "hall.scene"), "rock")
	d.Settle()
	assert.Equal(t, db.Ready, d.State(dbtest.Find(t, d, "rock.glb")))
	assert.EqualValues(t, 2, d.Scene().World(rock).Column(3).Y)
	large, err := d.Load(t.Context(), "large.bin")
	require.NoError(t, err)
	assert.Equal(t, content, d.Parts(large)[0])
}

func TestFetchMeetsTrouble(t *testing.T) {
	host := serveFromNode(t, content)
	impatient := remote.Options{Attempts: 20, Backoff: time.Microsecond, Stall: 100 * time.Millisecond}
	for _, address := range []string{host + "/breaks", host + "/stalls", "ann:secret@" + host + "/private"} {
		data, err := readAll(open(t, "http://"+address, impatient))
		require.NoError(t, err, address)
		assert.Equal(t, content, data, address)
	}
	_, err := remote.Open(t.Context(), "http://"+host+"/missing", hasty)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = remote.Open(t.Context(), "http://"+host+"/silent", remote.Options{Attempts: 1, Stall: time.Millisecond})
	assert.ErrorContains(t, err, "nothing arrived for 1ms")
}

func TestAnAddressIsRelativeToThePage(t *testing.T) {
	host := serveFromNode(t, content)
	js.Global().Set("location", map[string]any{"href": "http://" + host + "/play/index.html?level=2"})
	defer js.Global().Delete("location")
	assert.Equal(t, "http://"+host+"/paks/game.pak", open(t, "../paks/game.pak", hasty).Name())
}
