package main

import (
	"math/rand/v2"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

const (
	worldSide = 12 // zones
	zoneSide  = 32 // metres
)

// writeWorld stands in for a game's artists, and for "quarry build".
func writeWorld(path string) error {
	random := rand.New(rand.NewPCG(1, 2))
	drafts := villager()
	for i := range worldSide * worldSide {
		name := asset.Named(cell{i % worldSide, i / worldSide}.String())
		ground := name.Part("mesh/Ground")
		scene := asset.NewScene()
		scene.Add(asset.Node{Name: "ground", Local: simd.Identity(), Assets: []asset.Attachment{{Asset: ground}}})
		for range 4 {
			at := simd.At(random.Float32()*zoneSide, 0, random.Float32()*zoneSide)
			scene.Add(asset.Node{Name: "home", Local: at, Details: &asset.Details{Tags: []string{"home"}}})
		}
		drafts = append(drafts, must(scene.Draft()).As(name), roughGround(random).As(ground))
	}
	return pak.WriteFile(path, pak.LZ4, drafts...)
}

func roughGround(random *rand.Rand) *asset.Draft {
	const side, step = 49, zoneSide / 48.0
	var positions []float32
	var indices []uint32
	for i := range uint32(side * side) {
		positions = append(positions, float32(i%side)*step, -random.Float32()/20, float32(i/side)*step)
		if i%side > 0 && i/side > 0 {
			indices = append(indices, i, i-side, i-1, i-1, i-side, i-side-1)
		}
	}
	return mesh(positions, indices)
}

// villager returns a figure of five spikes, with a camera for eyes, and its three clips.
func villager() []*asset.Draft {
	name := asset.Named("villager")
	spike := mesh([]float32{0, -0.8, 0, -0.1, 0, -0.1, 0.1, 0, -0.1, 0, 0, 0.1}, []uint32{0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2}).As(name.Part("mesh/Spike"))
	eyes := asset.CameraType.Draft(asset.Camera{FieldOfView: 60, Near: 0.5, Far: 2 * zoneSide}).As(name.Part("camera/Eyes"))
	scene := asset.NewScene()
	add := func(node string, x, y float32, holds *asset.Draft) {
		scene.Add(asset.Node{Name: node, Key: asset.KeyOf(node), Local: simd.At(x, y, 0), Assets: []asset.Attachment{{Asset: holds.Dep()}}})
	}
	add("eyes", 0, 1.7, eyes)
	add("body", 0, 1.6, spike)
	add("left arm", -0.2, 1.5, spike)
	add("right arm", 0.2, 1.5, spike)
	add("left leg", -0.1, 0.8, spike)
	add("right leg", 0.1, 0.8, spike)

	drafts := []*asset.Draft{spike, eyes}
	clip := func(clip string, channels ...asset.ChannelData) {
		draft := must(asset.AnimationDraft(channels)).As(name.Part("animation/" + clip))
		drafts, scene.Clips = append(drafts, draft), append(scene.Clips, asset.Clip{Name: clip, Animation: draft.Dep()})
	}
	clip("Idle", swing("left arm", -3, 3), swing("right arm", 3, -3))
	clip("Wave", swing("right arm", 140, 175))
	clip("Walk", swing("left leg", -30, 30), swing("right leg", 30, -30))
	return append(drafts, must(scene.Draft()).As(name))
}

// swing turns a limb about X from one angle to another and back, once a second.
func swing(node string, from, to float64) asset.ChannelData {
	a, b := simd.Euler(from, 0, 0), simd.Euler(to, 0, 0)
	return asset.ChannelData{
		Node: asset.KeyOf(node), Target: asset.RotationTarget,
		Times: []float32{0, 0.5, 1}, Values: []float32{a.X, a.Y, a.Z, a.W, b.X, b.Y, b.Z, b.W, a.X, a.Y, a.Z, a.W},
	}
}

func mesh(positions []float32, indices []uint32) *asset.Draft {
	data := asset.MeshData{
		Submeshes: []asset.SubmeshData{{}},
		Levels:    []asset.Geometry{{Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: positions}}, Indices: [][]uint32{indices}}},
	}
	return must(data.Draft())
}
