package text_test

import (
	"fmt"
	"log"
	"os"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

func ExampleRead() {
	const source = `(scene (transform "lamp" (position 0 2 0) (light point (intensity 40))))`
	drafts, err := text.Read(asset.Named("hall.scene"), []byte(source), nil, asset.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range drafts {
		fmt.Println(d.Type, d.Name)
	}
	// Output:
	// Scene hall.scene
	// Light hall.scene#light/lamp
}

func ExampleWriteScene() {
	scene := asset.NewScene()
	scene.Add(asset.Node{Name: "table", Local: simd.At(1, 0, 2), Assets: []asset.Attachment{{Asset: asset.Named("table.glb#mesh/Top")}}})
	if err := text.WriteScene(os.Stdout, scene, text.WriteOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// (scene
	//   (transform "table" (position 1 0 2)
	//     (mesh "table.glb#mesh/Top")
	//   )
	// )
}

func ExampleWrite() {
	m := asset.DefaultMaterial()
	m.Roughness = 0.4
	if err := text.Write(os.Stdout, asset.MaterialType.Draft(m), text.WriteOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// (material
	//   (roughness 0.4)
	// )
}

func ExampleFormat() {
	out, err := text.Format("hall.scene", []byte(`(Scene (Transform "lamp" (euler 0 +90. 0) (prefab "lamp.glb"))) ; faces the door`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(out))
	// Output:
	// (scene
	//   (transform "lamp" (euler 0 90 0)
	//     (prefab "lamp.glb") ; faces the door
	//   )
	// )
}
