package cook_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/profile"
)

// scratch returns a new folder that has one file.
func scratch(name, content string) string {
	folder, err := os.MkdirTemp("", "example")
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
	return folder
}

func ExampleBuild() {
	assets := scratch("hall.scene", `(scene (transform "lamp" (light point)))`)
	defer os.RemoveAll(assets)

	out := filepath.Join(assets, "game.pak")
	report, err := cook.Build(context.Background(), out, []string{assets}, cook.Options{Profile: new(profile.Low())})
	fmt.Println(report.Converted, "source,", report.Assets, "assets;", err)
	// Output: 1 source, 2 assets; <nil>
}

func ExampleCheck() {
	assets := scratch("hall.scene", `(scene (transform "room" (prefab "hall.scene")))`)
	defer os.RemoveAll(assets)

	_, err := cook.Check(context.Background(), []string{assets}, cook.Options{})
	fmt.Println(err)
	// Output: hall.scene:1:34: it contains itself: hall.scene -> hall.scene
}

func ExampleMesh() {
	triangle := &asset.MeshData{
		Submeshes: []asset.SubmeshData{{Slot: "Floor"}},
		Levels: []asset.Geometry{{
			Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 0, 0, 1, 1, 0, 0}}},
			Indices: [][]uint32{{0, 1, 2}},
		}},
	}
	draft, err := cook.Mesh(triangle, profile.Desktop().Cooking.Mesh)
	if err != nil {
		log.Fatal(err)
	}
	cooked, err := asset.ReadMesh(draft)
	fmt.Println(cooked.Levels[0].Stream(asset.Normal, 0).Values[:3], err)
	// Output: [0 1 0] <nil>
}
