package inspector

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
)

func TestMain(m *testing.M) {
	patience = time.Minute // for a busy machine
	m.Run()
}

// A game owns a database on a goroutine of its own, and runs frames until the test ends.
type game struct {
	*Inspector
	t     testing.TB
	frame sync.Mutex
}

func play(t testing.TB, d *db.DB, o Options) *game {
	g := &game{Inspector: New(d, o), t: t}
	var frames sync.WaitGroup
	frames.Go(func() {
		for tick := time.Tick(4 * time.Millisecond); t.Context().Err() == nil; <-tick {
			g.do(func() { d.Update(); g.Update() })
		}
	})
	t.Cleanup(func() {
		require.NoError(t, g.Close())
		frames.Wait()
	})
	return g
}

// do takes the owner's place between two frames.
func (g *game) do(action func()) {
	g.frame.Lock()
	defer g.frame.Unlock()
	action()
}

func local(query string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "http://localhost:7070/debug/quarry?"+query, nil)
	r.RemoteAddr = "127.0.0.1:50000"
	return r
}

func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func answer[T any](g *game, query string) (value T) {
	g.t.Helper()
	w := serve(g, local("ask="+query))
	require.Equal(g.t, http.StatusOK, w.Code, w.Body.String())
	require.NoError(g.t, json.Unmarshal(w.Body.Bytes(), &value))
	return value
}

func idOf(name string) string { return asset.Named(name).ID.String() }

func decimal(h handle.Handle) string {
	text, _ := json.Marshal(h)
	return string(text)
}

// texture returns a square of RGBA8 in which each mip is all of one colour.
func texture(name string, side int, mips ...[4]byte) *asset.Draft {
	d := asset.TextureType.Draft(asset.Texture{Width: uint32(side), Height: uint32(side), Layers: 1, Mips: uint32(len(mips)), Format: asset.RGBA8})
	for mip, colour := range mips {
		d.AddPart(bytes.Repeat(colour[:], (side>>mip)*(side>>mip)))
	}
	return d.As(asset.Named(name))
}

var red, green, blue = [4]byte{255, 0, 0, 255}, [4]byte{0, 255, 0, 255}, [4]byte{0, 0, 255, 255}

// hall returns a scene whose table has a mesh, a material and a texture.
func hall(t testing.TB) []*asset.Draft {
	return []*asset.Draft{
		dbtest.Text(t, "levels/hall.scene", `(scene
			(transform "table" (position 1 0 2) (tags "wood") (mesh "models/table.mesh") (transform "cup" (position 0 1 0)))
			(transform "ghost" (hidden)))`)[0],
		dbtest.Mesh(t, "models/table.mesh", "models/oak.material"),
		dbtest.Text(t, "models/oak.material", `(material (texture base-color "textures/oak.png"))`)[0],
		texture("textures/oak.png", 128, red, green, blue),
	}
}
