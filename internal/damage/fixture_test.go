package damage_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

const (
	figure = `(prefab (clip "wave" "wave") (clip "rest" "wave")
  (transform "hip" (key 1) (tags "bone") (transform "arm" (key 2) (position 0 1 0) (transform (transform "hand" (hidden)))))
  (transform "body" (key 3) (mesh "body" (skin "skin") (weights 0.5))))`
	level = `(scene (script "script") (props (gravity -9.8))
  (transform "eye" (position 0 0 9) (camera perspective) (light spot) (audio "sound") (video "film") (collider "hull") (asset "data"))
  (transform "a" (label "a") (tags "x" "y")
    (prefab "figure" (play "wave" (time 0.2)) (play "rest" (weight 0.5) (fade -1))
      (at "body" (material "oak" (slot "Skin")) (meshes (weights 1)))
      (at "hip/arm" (label "arm") (tags "x") (props (n 1)) (rename "limb") (at "hand" (shown) (mesh "body")))))
  (transform "b" (matrix 1 0 0 0 1 1 0 0 0 0 1 0 0 0 0 1)
    (prefab "figure" (animgraph "graph" (state "wave") (parameters (speed 2.0)))
      (at "" (key 2) (removed)) (at "hip" (drop-details) (drop-assets) (scale -1)))
    (prefab "figure" (node "hip")))
  (move "arm" "a") (move "a"))`
	oak   = `(material (alpha mask) (base-color 1 0.5 0) (texture base-color "bricks" (wrap clamp) (uv 0)) (texture normal "sky") (shader "shader"))`
	hull  = `(collider hull (material "ice") (vertex 0 0 0) (vertex 1 0 0) (vertex 0 1 0) (vertex 0 0 1) (vertex 1 1 1))`
	graph = `(animgraph (parameter "speed") (trigger "go") (state "rest" (once)) (state "wave" (animation "wave") (speed -1))
  (transition "wave" "rest" (when "speed" > 1) (fade 0.2)) (transition any "wave" (when "go")) (transition "rest" "wave" (at-end)))`
)

func made[T any](t asset.Type[T], name string, fill func(*asset.Draft, *T)) *asset.Draft {
	d, record := t.New()
	fill(d, record)
	return d.As(asset.Named(name))
}

func body(t testing.TB, slot string) *asset.Draft {
	geometry := func(err float32) asset.Geometry {
		return asset.Geometry{Error: err, Indices: [][]uint32{{0, 1, 2}, {0, 1}}, Streams: []asset.Stream{
			{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, err}},
			{Semantic: asset.UV, Width: 2, Component: asset.Float16, Values: []float32{0, 0, 1, 0, 0, 1}},
			{Semantic: asset.Joints, Width: 1, Component: asset.Uint8, Values: []float32{0, 1, 1}},
			{Semantic: asset.Weights, Width: 1, Component: asset.Unorm8, Values: []float32{1, 1, 0}},
			{Semantic: asset.Position, Morph: 1, Width: 3, Values: []float32{0, 0, 1, 0, 0, 0, 0, 0, 0}},
		}}
	}
	d, err := (&asset.MeshData{
		Submeshes: []asset.SubmeshData{
			{Slot: slot, Material: asset.Named("oak"), Variants: []asset.VariantData{{Name: "Wet", Material: asset.Named("oak")}}},
			{Topology: asset.Lines},
		},
		Morphs: []asset.MorphData{{Name: "Smile"}},
		Levels: []asset.Geometry{geometry(0), geometry(0.5)},
	}).Draft()
	require.NoError(t, err)
	return d.As(asset.Named("body"))
}

// everything returns a small asset of each type that a pak can hold, all of which the scene "level" uses.
func everything(t testing.TB) []*asset.Draft {
	times := []float32{0, 1}
	wave, err := asset.AnimationDraft([]asset.ChannelData{
		{Node: 1, Target: asset.PositionTarget, Times: times, Values: []float32{0, 0, 0, 1, 2, 3}},
		{Node: 2, Target: asset.RotationTarget, Times: times, Values: []float32{0, 0, 0, 1, 0, 1, 0, 0}},
		{Node: 2, Target: asset.ScaleTarget, Interpolation: asset.Step, Times: []float32{0.5}, Values: []float32{2, 2, 2}},
		{Node: 3, Target: asset.WeightsTarget, Interpolation: asset.Cubic, Times: times, Values: []float32{0, 0, 1, 1, 1, 0}},
	})
	require.NoError(t, err)
	data := dbtest.Data("data", bytes.Repeat([]byte("quarry "), 20), "font")
	data.Props = asset.Props{}.With("on", true).With("n", int64(3)).With("x", 0.5).With("by", "é").With("v", []float64{1, 2})
	return slices.Concat(
		dbtest.Text(t, "level", level), dbtest.Text(t, "figure", figure), dbtest.Text(t, "oak", oak), dbtest.Text(t, "hull", hull),
		dbtest.Text(t, "graph", graph), dbtest.Text(t, "ice", `(physics-material)`),
		[]*asset.Draft{
			body(t, "Skin"), wave.As(asset.Named("wave")), data,
			made(asset.SkinType, "skin", func(d *asset.Draft, s *asset.Skin) {
				s.Joints = asset.Append(&d.Tables, []asset.Key{1, 2})
				s.InverseBinds = asset.Append(&d.Tables, []simd.Affine{simd.Identity().Affine(), simd.At(0, -1, 0).Affine()})
			}),
			made(asset.TextureType, "bricks", func(d *asset.Draft, x *asset.Texture) {
				*x = asset.Texture{Width: 2, Height: 2, Layers: 1, Mips: 2, Format: asset.RGBA8, Flags: asset.SRGB}
				d.Parts = [][]byte{dbtest.Bytes(1, 16), dbtest.Bytes(2, 4)}
			}),
			made(asset.TextureType, "sky", func(d *asset.Draft, x *asset.Texture) {
				*x = asset.Texture{Width: 3, Height: 3, Layers: 6, Mips: 1, Format: asset.BC7, Flags: asset.CubeMap}
				d.AddPart(dbtest.Bytes(3, 6*16))
			}),
			made(asset.AudioType, "sound", func(d *asset.Draft, a *asset.Audio) {
				*a = asset.Audio{Frames: 2, Rate: 8000, Channels: 2, Encoding: asset.PCM16, Data: d.AddPart(dbtest.Bytes(4, 8))}
			}),
			made(asset.VideoType, "film", func(d *asset.Draft, v *asset.Video) {
				*v = asset.Video{Width: 1, Height: 1, Data: d.AddPart([]byte("film")), Codec: asset.AppendText(&d.Tables, "vp9")}
			}),
			made(asset.ScriptType, "script", func(d *asset.Draft, s *asset.Script) {
				s.Language, s.Source = asset.AppendText(&d.Tables, "lua"), d.AddPart([]byte("return"))
			}),
			made(asset.ShaderType, "shader", func(d *asset.Draft, s *asset.Shader) { s.Language, s.Code = asset.GLSL, d.AddPart([]byte("main")) }),
			made(asset.FontType, "font", func(d *asset.Draft, f *asset.Font) {
				f.Family, f.Data = asset.AppendText(&d.Tables, "Sans"), d.AddPart([]byte("font"))
			}),
		})
}

func bytesOf(t testing.TB, path string) []byte {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	return file
}

func packed(t testing.TB, codec pak.Codec, drafts ...*asset.Draft) []byte {
	return bytesOf(t, dbtest.Pak(t, codec, drafts...))
}

// saved returns a saved game of the level, in which everything was made at run time.
func saved(t testing.TB) []byte {
	d, drafts := dbtest.Open(t, db.Options{}), everything(t)
	_, err := d.Create(drafts[0], drafts[1:]...)
	require.NoError(t, err)
	dbtest.Spawn(t, d, "level")
	path := filepath.Join(t.TempDir(), "saved")
	require.NoError(t, d.Save(path, d.Scene().Root()))
	return bytesOf(t, path)
}

func mount(d *db.DB, name string, file []byte) error {
	return d.MountReader(name, bytes.NewReader(file), int64(len(file)))
}

func reader(file []byte, limits asset.Limits) (*pak.Reader, error) {
	return pak.NewReader(bytes.NewReader(file), int64(len(file)), "test.pak", pak.Options{Limits: limits})
}
