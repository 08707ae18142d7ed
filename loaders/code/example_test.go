package code_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/code"
)

func Example() {
	files := fstest.MapFS{
		"shaders/sky.frag":     {Data: []byte(`#include "lib/fog.glsl"`)},
		"shaders/lib/fog.glsl": {Data: []byte("float fog;")},
	}
	project := loaders.Project{FS: files, Loaders: loaders.Set{code.Loader}}
	drafts, _, err := project.Load("shaders/sky.frag")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(asset.ShaderType.Record(drafts[0]).Stage == asset.FragmentStage, drafts[0].Deps)
	// Output: true [shaders/lib/fog.glsl]
}
