package asset_test

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

func ExampleRegister() {
	type HeightMap struct {
		asset.Base
		Side    uint32
		Heights asset.Part
	}
	registry := asset.NewRegistry()
	heightMaps, err := asset.Register(registry, asset.Spec[HeightMap]{
		Name: "HeightMap", Under: []string{"Transform"},
		Check: func(h *HeightMap, shape asset.Shape) error {
			side := int64(min(h.Side, 1<<20)) // so that the size cannot overflow
			return shape.CheckPart("heights", h.Heights, side*side)
		},
	})
	if err != nil {
		panic(err)
	}
	d, record := heightMaps.New()
	record.Side, record.Heights = 4, d.AddPart(make([]byte, 15))
	fmt.Println(registry.Check(d))
	// Output: heights: part 1 has 15 bytes where 16 are needed
}

func ExampleMustRegister() {
	type Route struct {
		asset.Base
		Points asset.Part // simd.Vec3s
		Closed uint32
	}
	routes := asset.MustRegister(asset.NewRegistry(), asset.Spec[Route]{Name: "Route"})
	fmt.Println(routes.Name())
	// Output: Route
}

func ExampleItems() {
	d, record := asset.DataType.New()
	record.Bytes = asset.AddItems(d, []simd.Vec3{{X: 1}, {Y: 2}})

	part := record.Bytes.In(d.Parts) // in a database, DB.Part
	fmt.Println(len(part), asset.Items[simd.Vec3](part))
	// Output: 24 [{1 0 0} {0 2 0}]
}

func ExampleNamed() {
	top := asset.Named(`Models\Table.glb#mesh/Top`)
	fmt.Println(top, top.ID == asset.Named("models/table.glb").Part("mesh/Top").ID)
	// Output: Models/Table.glb#mesh/Top true
}

func ExampleMeshData() {
	triangle := asset.MeshData{
		Submeshes: []asset.SubmeshData{{Slot: "Wood", Material: asset.Named("oak.material")}},
		Levels: []asset.Geometry{{
			Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 2, 0, 0, 0, 1, 0}}},
			Indices: [][]uint32{{0, 1, 2}},
		}},
	}
	d, err := triangle.Draft()
	if err != nil {
		panic(err)
	}
	fmt.Println(asset.MeshType.Record(d).Bounds, d.Deps)
	// Output: {{0 0 0} {2 1 0}} [oak.material]
}

func ExampleSceneData() {
	scene := asset.NewScene()
	table := scene.Add(asset.Node{Name: "table", Local: simd.At(1, 0, 2)})
	scene.Add(asset.Node{Parent: table, Name: "radio", Local: simd.At(0, 1, 0), Assets: []asset.Attachment{{Asset: asset.Named("hum.wav")}}})
	d, err := scene.Draft()
	if err != nil {
		panic(err)
	}
	columns := asset.SceneType.Record(d).Columns(d.Parts, d.Deps)
	fmt.Println(columns.Parents, columns.Name(2), d.Deps)
	// Output: [0 0 1] radio [hum.wav]
}

func ExampleAnimationDraft() {
	d, err := asset.AnimationDraft([]asset.ChannelData{{
		Node: asset.KeyOf("node/Lift"), Target: asset.PositionTarget,
		Times: []float32{0, 2.5}, Values: []float32{0, 0, 0, 0, 10, 0},
	}})
	fmt.Println(asset.AnimationType.Record(d).Duration, err)
	// Output: 2.5 <nil>
}
