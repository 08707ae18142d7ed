//go:build gl && cgo && linux

package viewer

import (
	"fmt"
	"image/color"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/simd"
)

func TestInstancesShareACall(t *testing.T) {
	nodes := place(0, 0, "quad", "red", "(hidden)") + place(9, 0, "quad", "red", "")
	for i := range 16 {
		nodes += place(float64(i%4*2-3), float64(i/4*2-3), "quad", "red", "(scale 0.5)")
	}
	v := show(t, nodes)
	p := frame(t, v)
	for i := range 16 {
		p.expect(t, float64(i%4*2-3), float64(i/4*2-3), red, "an instance")
	}
	require.Equal(t, 16*8*8, p.count(red))
	require.Contains(t, v.describe(), "drawn   triangles 32, calls 1")
}

func TestEachSubmeshHasItsOwnIndices(t *testing.T) {
	halves := quad()
	halves.Indices = [][]uint32{{0, 1, 2}, {0, 2, 3}}
	data := asset.MeshData{Submeshes: []asset.SubmeshData{{Slot: "low"}, {Slot: "high"}}, Levels: []asset.Geometry{halves}}
	draft, err := data.Draft()
	require.NoError(t, err)
	node := func(x int, high string) string {
		return fmt.Sprintf(`(transform (position %d 0 0) (mesh "halves" (material "red" (slot "low")) (material %q (slot "high"))))`, x, high)
	}
	p := frame(t, show(t, node(-3, "green")+node(0, "green")+node(3, "blue"), draft.As(asset.Named("halves"))))
	for x, high := range map[float64]color.RGBA{-3: green, 0: green, 3: blue} {
		p.expect(t, x+0.5, -0.5, red, "the first submesh")
		p.expect(t, x-0.5, 0.5, high, "the second")
	}
}

func TestMirroringKeepsTheFront(t *testing.T) {
	p := frame(t, show(t, place(-3, 2, "wedge", "red", "")+place(0, 2, "wedge", "red", "(scale -1 1 1)")+
		place(-3, -2, "quad", "red", "(euler 0 180 0)")+place(0, -2, "quad", "red", "(scale 1 1 -1)")+place(3, -2, "quad", "both", "(euler 0 180 0)"),
		mesh(t, "wedge", polygon([2]float32{0, -1}, [2]float32{1, 0}, [2]float32{0, 1})), material(t, "both", "(unlit) (double-sided)")))
	p.expect(t, -2.7, 2, red, "as it is")
	p.expect(t, -3.3, 2, empty, "as it is")
	p.expect(t, -0.3, 2, red, "mirrored")
	p.expect(t, 0.3, 2, empty, "mirrored")
	p.expect(t, -3, -2, empty, "from behind")
	p.expect(t, 0, -2, empty, "mirrored, from behind")
	p.expect(t, 3, -2, white, "double-sided, from behind")
}

func TestMorphsAddUpForEachInstance(t *testing.T) {
	shift := func(morph int, x, y float32) asset.Stream {
		return asset.Stream{Semantic: asset.Position, Morph: morph, Width: 3, Values: slices.Repeat([]float32{x, y, 0}, 4)}
	}
	v := show(t, `(transform (position -3 -3 0) (mesh "shifty" (material "red")) (mesh "shifty" (material "red") (weights 0 1)))
		(transform (position -3 -3 0) (mesh "shifty" (material "red") (weights 1 0.5)))`, mesh(t, "shifty", quad(shift(1, 6, 0), shift(2, 0, 6))))
	p := frame(t, v)
	p.expect(t, -3, -3, red, "at rest")
	p.expect(t, -3, 3, red, "the second morph")
	p.expect(t, 3, 0, red, "the first, and half of the second")
	require.Equal(t, 3*16*16, p.count(red))
}

func TestSkinsFollowAClip(t *testing.T) {
	// The bottom of the quad follows the first joint, and its top the mean of both.
	limb := mesh(t, "limb", quad(
		asset.Stream{Semantic: asset.Joints, Width: 4, Component: asset.Uint8, Values: slices.Repeat([]float32{0, 1, 0, 0}, 4)},
		asset.Stream{Semantic: asset.Weights, Width: 4, Values: []float32{1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0, 0.5, 0.5, 0, 0}}))
	skin, record := asset.SkinType.New()
	record.Joints = asset.Append(&skin.Tables, []asset.Key{0xa, 0xb})
	record.InverseBinds = asset.Append(&skin.Tables, []simd.Affine{simd.Identity().Affine(), simd.At(0, -1, 0).Affine()})
	clip, err := asset.AnimationDraft([]asset.ChannelData{{Node: 0xb, Target: asset.PositionTarget, Times: []float32{0, 2}, Values: []float32{0, 1, 0, 0, 9, 0}}})
	require.NoError(t, err)
	v := show(t, `(clip "stretch" "clip") (transform (key a) (position 2 0 0) (transform (key b) (position 0 1 0)))
		(transform (position -2 0 0) (mesh "limb" (skin "skin") (material "red")))`,
		limb, skin.As(asset.Named("skin")), clip.As(asset.Named("clip")))

	p := frame(t, v)
	p.expect(t, 2, 0, red, "where its joints are, and not its node")
	require.Equal(t, 16*16, p.count(red))

	require.NoError(t, v.play("stretch", 1))
	require.NoError(t, v.settle())
	p = frame(t, v)
	p.expect(t, 2, 2.9, red, "raised by half of 4")
	require.Equal(t, 16*32, p.count(red))
}

func TestDetailFollowsSizeOnScreen(t *testing.T) {
	// At 8 pixels a unit, the square is within the tolerance of the disc up to a scale of 1.25.
	v := show(t, place(-2, 0, "disc", "red", "(scale 2)")+place(2, 0, "disc", "red", `"small"`), mesh(t, "disc", disc(32, 0), disc(4, 0.1*tolerance)))
	p := frame(t, v)
	p.expect(t, -2+1.2, 1.2, red, "round")
	p.expect(t, 2+0.65, 0.6, empty, "square")
	p.expect(t, 2, 0, red, "square")
	require.EqualValues(t, 30+2, v.gpu.Stats().Triangles)

	grown := simd.Identity()
	grown.Scale = simd.Vec3{X: 2, Y: 2, Z: 2}
	v.db.Scene().SetLocal(dbtest.Node(t, v.db, v.root, "small"), grown)
	frame(t, v).expect(t, 2+1.2, 1.2, red, "round, once it is large")
}
