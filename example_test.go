package quarry_test

import (
	"github.com/quarry/quarry"
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// This is all of an engine's main. Its program builds, lists and runs paks with height maps.
func ExampleMain() {
	type HeightMap struct {
		asset.Base
		Heights asset.Part
		Samples uint32
	}
	registry := asset.NewRegistry()
	heightMaps := asset.MustRegister(registry, asset.Spec[HeightMap]{Name: "HeightMap"})
	quarry.Main(quarry.Options{Registry: registry, Loaders: loaders.Set{{
		Name: "height map", Version: 1, Extensions: []string{".r16"},
		Load: func(src *loaders.Source) ([]*asset.Draft, error) {
			d, record := heightMaps.New()
			record.Heights, record.Samples = d.AddPart(src.Data), uint32(len(src.Data)/2)
			return []*asset.Draft{d.As(src.Dep)}, nil
		},
	}}})
}
