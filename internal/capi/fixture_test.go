//go:build cgo

package capi

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

const yard = `(scene
  (transform "guard" (position 1 0 2) (tags "enemy")
    (props (health 40) (pace 1.5) (awake true) (called "Zoë") (post 7 8))
    (prefab "rig"))
  (transform "lamp" (light spot (intensity 40)) (collider box (extent 1 2 3))))`

const moves = `(animgraph (trigger "duck") (state "Lean") (state "Duck") (transition "Lean" "Duck" (when "duck")))`

// writePaks returns a folder that has the demo level, cooked as make demo does, and two
// uncompressed paks with all that the level lacks.
func writePaks(t *testing.T) (folder string) {
	folder = t.TempDir()
	_, err := cook.Build(t.Context(), filepath.Join(folder, "level.pak"), []string{root + "/testdata/demo/level.glb"}, cook.Options{})
	require.NoError(t, err)

	motto := dbtest.Data("motto.txt", []byte("measure twice"))
	motto.Props = motto.Props.With("author", "unknown")
	extras := append(rig(t), motto, dbtest.Data("empty.txt", []byte{}), dbtest.Data("big.bin", dbtest.Bytes(1, 3<<20)),
		&asset.Draft{Name: "strange.thing", Type: "Strange", Record: make([]byte, 16), Parts: [][]byte{{1, 2, 3}}})
	extras = append(append(extras, dbtest.Text(t, "yard.scene", yard)...), dbtest.Text(t, "moves.animgraph", moves)...)
	require.NoError(t, pak.WriteFile(filepath.Join(folder, "extras.pak"), pak.Raw, extras...))
	require.NoError(t, pak.WriteFile(filepath.Join(folder, "patch.pak"), pak.Raw, dbtest.Data("motto.txt", []byte("cut once"))))
	return folder
}

// rig returns a triangle with a morph, skinned to two joints, and two clips that move the second.
func rig(t *testing.T) []*asset.Draft {
	name := asset.Named("rig")
	part := func(label string) func(*asset.Draft, error) *asset.Draft {
		return func(draft *asset.Draft, err error) *asset.Draft {
			require.NoError(t, err)
			return draft.As(name.Part(label))
		}
	}
	mesh := part("mesh/Body")((&asset.MeshData{
		Submeshes: []asset.SubmeshData{{Slot: "skin"}}, Morphs: []asset.MorphData{{Name: "wide"}},
		Levels: []asset.Geometry{{Indices: [][]uint32{{0, 1, 2}}, Streams: []asset.Stream{
			{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}},
			{Semantic: asset.Joints, Width: 4, Component: asset.Uint8, Values: []float32{0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0}},
			{Semantic: asset.Weights, Width: 4, Values: []float32{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}},
			{Semantic: asset.Position, Morph: 1, Width: 3, Values: []float32{0, 0, 0, 1, 0, 0, 0, 0, 0}},
		}}},
	}).Draft())
	base, tip := asset.KeyOf("base"), asset.KeyOf("tip")
	skin, record := asset.SkinType.New()
	record.Joints = asset.Append(&skin.Tables, []asset.Key{base, tip})
	record.InverseBinds = asset.Append(&skin.Tables, []simd.Affine{simd.Identity().Affine(), simd.At(0, -1, 0).Affine()})
	drafts := []*asset.Draft{mesh, skin.As(name.Part("skin/Body"))}

	scene := asset.NewScene()
	body := []asset.Attachment{{Asset: mesh.Dep(), Skin: skin.Dep()}}
	parent := scene.Add(asset.Node{Name: "base", Key: base, Local: simd.Identity(), Assets: body})
	scene.Add(asset.Node{Parent: parent, Name: "tip", Key: tip, Local: simd.At(0, 1, 0)})
	for _, clip := range []struct {
		name string
		x, y float32
	}{{"Lean", 4, 1}, {"Duck", 0, 0}} {
		channel := asset.ChannelData{Node: tip, Times: []float32{0, 2}, Values: []float32{0, 1, 0, clip.x, clip.y, 0}}
		draft := part("animation/" + clip.name)(asset.AnimationDraft([]asset.ChannelData{channel}))
		drafts, scene.Clips = append(drafts, draft), append(scene.Clips, asset.Clip{Name: clip.name, Animation: draft.Dep()})
	}
	draft, err := scene.Draft()
	require.NoError(t, err)
	return append(drafts, draft.As(name))
}

const root = "../.."

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}
