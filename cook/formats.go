package cook

import (
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/audio"
	"github.com/quarry/quarry/loaders/blend"
	"github.com/quarry/quarry/loaders/code"
	"github.com/quarry/quarry/loaders/data"
	"github.com/quarry/quarry/loaders/fbx"
	"github.com/quarry/quarry/loaders/font"
	"github.com/quarry/quarry/loaders/gltf"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/loaders/obj"
	"github.com/quarry/quarry/loaders/scenetext"
	"github.com/quarry/quarry/loaders/video"
)

var builtinLoaders = loaders.Set{
	data.Loader, code.Loader, font.Loader, video.Loader, audio.Loader, images.Loader,
	obj.Loader, fbx.Loader, gltf.Loader, blend.Loader, scenetext.Loader,
}
