package gltf_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/gltf"
)

func Example() {
	files := fstest.MapFS{"lamp.gltf": {Data: []byte(`{
		"asset": {"version": "2.0"},
		"nodes": [{"name": "Bulb", "extensions": {"KHR_lights_punctual": {"light": 0}}}],
		"materials": [{"name": "Brass", "normalTexture": {"index": 0}}],
		"textures": [{"source": 0}],
		"images": [{"uri": "dents.png"}],
		"extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
	}`)}}
	project := loaders.Project{FS: files, Root: "art", Loaders: loaders.Set{gltf.Loader}}
	drafts, warnings, err := project.Load("lamp.gltf")
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range drafts {
		fmt.Println(d.Type, d.Name)
	}
	fmt.Println(warnings[0])
	// Output:
	// Scene lamp.gltf
	// Material lamp.gltf#material/Brass
	// Light lamp.gltf#light/Bulb
	// lamp.gltf: images[0]: texture/Brass is left out: dents.png does not exist under the project root art
}
