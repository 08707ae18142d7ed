package damage_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/pak"
)

// fuzzText has the fuzzer write all but the head of a file called "x", which the scene user puts to use.
// If the file is accepted, so must its canonical form be, and the text that is written for its asset.
func fuzzText(f *testing.F, head, user string, seeds ...string) {
	library := packed(f, pak.Raw, everything(f)...)
	for _, seed := range seeds {
		_, rest, _ := strings.Cut(seed, " ")
		f.Add(rest)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		source := []byte("(" + head + " " + rest)
		formatted, err := text.Format("x", source)
		if err != nil {
			_, err = text.Read(asset.Named("x"), source, nil, small)
			require.False(t, (&player{t: t}).ok(err))
			return
		}
		if _, err = text.Read(asset.Named("x"), source, nil, small); err != nil && !strings.Contains(rest, "(from") {
			(&player{t: t}).ok(err)
			return // without the cost of a database
		}
		require.Less(t, testenv.Allocated(func() {
			p := newPlayer(t)
			require.NoError(t, mount(p.DB, "library.pak", library))
			h, err := p.ReadText("x", source, nil)
			if !p.ok(err) {
				return
			}
			_, err = p.ReadText("formatted", formatted, nil)
			require.NoError(t, err)
			written := p.written(h)
			again, err := p.ReadText("again", written, nil)
			require.NoError(t, err, "%s", written)
			require.Equal(t, string(written), string(p.written(again)))
			if _, err := p.ReadText("user", []byte(user), nil); p.ok(err) {
				p.spawnAndDescribe("x", head == "scene")
				p.spawnAndDescribe("user", true)
				p.play()
			}
		}), int64(mostAllocated))
	})
}

func (p *player) written(h handle.Handle) []byte {
	d, err := p.Draft(h)
	require.NoError(p.t, err)
	var out bytes.Buffer
	require.NoError(p.t, text.Write(&out, d, text.WriteOptions{}))
	return out.Bytes()
}

// spawnAndDescribe requires that what is written for an instance can be read.
func (p *player) spawnAndDescribe(name string, isScene bool) {
	if !isScene {
		return
	}
	var out bytes.Buffer
	if top, err := p.Spawn(name); p.ok(err) && p.ok(p.WriteText(&out, top, text.WriteOptions{})) {
		_, err := text.Read(asset.Named(name), out.Bytes(), nil, asset.Limits{})
		require.NoError(p.t, err, "%s", &out)
	}
}

func FuzzScene(f *testing.F) {
	fuzzText(f, "scene", `(scene (transform (prefab "x" (tags "x") (hidden)) (prefab "x" (at "" (drop-details)))))`, level, figure,
		`(scene (instance "level" (at "a" (label "1") (at "" (hidden))) (at "limb" (label "2") (removed)) (at "b" (label "3")))
		(move "3" "2") (move "1" "3") (move "2") (id "123e4567-e89b-42d3-a456-426614174000"))`,
		`(scene (transform "é" (euler 1 2 3) (scale 0) (props (a 1 2) ("b c" #"\n") (d (floats))) (collider box) (camera orthographic)
		(mesh "body" (skin "skin") (material none (submesh 2))) (play (animation "wave") (once)) (prefab "level" (node "b"))))`)
}

func FuzzMaterial(f *testing.F) {
	fuzzText(f, "material", `(scene (transform (mesh "body" (material "x"))))`, oak,
		`(material (from "oak") (double-sided) (unlit false) (texture normal none) (shader none) (ior 1e9) (iridescence-thickness 1 2)
		(texture height "sky" (wrap mirror repeat) (filter no-mips magnify-nearest) (strength -1) (offset 1 2) (rotation 3) (scale 0 0)))`)
}

func FuzzAnimationGraph(f *testing.F) {
	fuzzText(f, "animgraph", `(scene (transform (prefab "figure" (animgraph "x"))))`, graph,
		`(animgraph (parameter "p" 1) (trigger "t" 1) (state "a" (clip "wave") (speed 1e38)) (state "b" (clip "rest") (speed 0))
		(transition "a" "b" (when "p" <= 1) (when "t") (fade 1e-30)) (transition "b" "b" (when "p" = 1) (fade 9)) (transition any "a" (fade -1)))`)
}

func FuzzCollider(f *testing.F) {
	fuzzText(f, "collider", `(scene (transform (collider "x")))`, hull, `(collider mesh (from "body"))`, `(collider hull (from "body"))`,
		`(collider mesh (vertex 0 0 0) (vertex 1 0 0) (vertex 0 1 0) (triangle 0 1 2))`, `(collider capsule (radius 1) (half-height 0))`,
		`(collider box (extent 1 2 3))`, `(collider sphere)`,
		`(collider hull (vertex 0 0 0) (vertex 2 0 0) (vertex 0 2 0) (vertex 2 2 0) (vertex 1 1 0) (vertex 1 1 3e38) (vertex 1 1 -3e38) (vertex 1 1 1))`)
}
