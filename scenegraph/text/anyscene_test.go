package text_test

import (
	"math"

	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

var (
	anyName    = rapid.SampledFrom([]string{"", "a", "a", "a.2", "A b", "é", "e\u0301", `x\`, `"q"`, "a/b", "two\nlines", "\xff", "1.0", "props", "transform", "#node/"})
	anyFloat32 = rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32)
	anyFloat64 = rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64)
	anyDep     = rapid.SampledFrom([]asset.Dep{asset.Named("a.glb"), asset.Named("b/Ü #1.dat"), asset.Named("c.pak#thing/X"), {ID: handle.ID{1}}})
	anyDepOr0  = rapid.OneOf(anyDep, rapid.Just(asset.Dep{}))
	anyValue   = rapid.OneOf(rapid.Bool().AsAny(), rapid.Int64().AsAny(), anyFloat64.AsAny(), anyName.AsAny(), rapid.SliceOfN(anyFloat64, 0, 3).AsAny())
)

func few(t *rapid.T) int { return max(0, rapid.IntRange(-2, 2).Draw(t, "count")) }

func sometimes(t *rapid.T) bool { return rapid.Bool().Draw(t, "whether") }

func anyVector(t *rapid.T) simd.Vec3 {
	return simd.Vec3{X: anyFloat32.Draw(t, "x"), Y: anyFloat32.Draw(t, "y"), Z: anyFloat32.Draw(t, "z")}
}

// anyScene draws a scene that uses every field, with its rows in any order that has parents first.
func anyScene(t *rapid.T) *asset.SceneData {
	s := asset.NewScene()
	if s.Nodes[0].Details = anyDetails(t); sometimes(t) {
		s.Nodes[0].Local.Position, s.Nodes[0].Flags = anyVector(t), asset.Hidden
	}
	for range few(t) {
		s.Nodes[0].Assets = append(s.Nodes[0].Assets, asset.Attachment{Asset: anyDep.Draw(t, "asset")})
	}
	for row := range uint32(rapid.IntRange(0, 12).Draw(t, "rows")) {
		parent, kinds := rapid.Uint32Range(0, row).Draw(t, "parent"), asset.OverrideNode
		if s.Nodes[parent].Kind == asset.TransformNode {
			kinds = asset.PrefabNode
		}
		n := anyNode(t, asset.NodeKind(rapid.Uint8Max(uint8(kinds)).Draw(t, "kind")))
		if n.Parent = parent; sometimes(t) {
			n.Key = asset.Key(0x12e0 + row)
		}
		s.Add(n)
	}
	for _, name := range rapid.SliceOfNDistinct(anyName, 0, 2, rapid.ID).Draw(t, "clips") {
		s.Clips = append(s.Clips, asset.Clip{Name: name, Animation: anyDepOr0.Draw(t, "animation")})
	}
	for range min(few(t), len(s.Nodes)-1) {
		last := uint32(len(s.Nodes) - 1)
		s.Moves = append(s.Moves, asset.Move{Node: rapid.Uint32Range(1, last).Draw(t, "node"), Parent: rapid.Uint32Max(last).Draw(t, "to")})
	}
	return s
}

func anyNode(t *rapid.T, kind asset.NodeKind) asset.Node {
	n := asset.Node{Kind: kind, Name: anyName.Draw(t, "name"), Local: simd.Identity(), Details: anyDetails(t)}
	n.Flags = asset.NodeFlags(rapid.Uint16Max(uint16(2*asset.DropsDetails-1)).Draw(t, "flags"))
	if n.Flags&asset.Hidden != 0 {
		n.Flags &^= asset.Shown
	}
	if n.Flags&asset.SetsPosition != 0 {
		n.Local.Position = anyVector(t)
	}
	if n.Flags&asset.SetsRotation != 0 {
		v := anyVector(t)
		n.Local.Rotation = simd.Quat{X: v.X, Y: v.Y, Z: v.Z, W: 1}.Normalize()
	}
	if n.Flags&asset.SetsScale != 0 {
		n.Local.Scale = anyVector(t)
	}
	if kind != asset.OverrideNode {
		n.Flags &= asset.Hidden
	}
	if n.Flags&asset.SetsName != 0 {
		n.Detail().NewName = anyName.Draw(t, "new name")
	}
	if kind == asset.PrefabNode {
		n.Detail().Prefab = anyDep.Draw(t, "prefab")
	}
	for range few(t) {
		a := asset.Attachment{Skin: anyDepOr0.Draw(t, "skin"), Weights: rapid.SliceOfN(anyFloat32, 0, 2).Draw(t, "weights")}
		if kind != asset.OverrideNode || sometimes(t) {
			a.Asset = anyDep.Draw(t, "asset")
		}
		for range few(t) {
			a.Materials = append(a.Materials, asset.MaterialOverride{Slot: anyName.Draw(t, "slot"), Submesh: uint32(few(t)), Material: anyDepOr0.Draw(t, "material")})
		}
		n.Assets = append(n.Assets, a)
	}
	return n
}

func anyDetails(t *rapid.T) *asset.Details {
	if sometimes(t) {
		return nil
	}
	d := &asset.Details{ID: handle.ID{byte(few(t))}, Tags: rapid.SliceOfN(anyName, 0, 2).Draw(t, "tags")}
	for range few(t) {
		d.Props = d.Props.With(anyName.Draw(t, "prop"), anyValue.Draw(t, "value"))
	}
	for range few(t) {
		v := anyVector(t)
		d.Playing.Tracks = append(d.Playing.Tracks, asset.Track{
			Clip: anyName.Draw(t, "clip"), Animation: anyDepOr0.Draw(t, "animation"),
			Playhead: asset.Playhead{Time: v.X, Speed: v.Y, Weight: v.Z, Fade: float32(few(t)), Once: uint32(few(t) % 2)},
		})
	}
	if sometimes(t) {
		d.Playing.Graph, d.Playing.State = anyDepOr0.Draw(t, "graph"), anyName.Draw(t, "state")
		for range few(t) {
			d.Playing.Parameters = d.Playing.Parameters.With(anyName.Draw(t, "parameter"), anyFloat64.Draw(t, "value"))
		}
	}
	return d
}
