package images_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log"
	"testing/fstest"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/images"
)

func greyPNG() []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 64, 32))); err != nil {
		log.Fatal(err)
	}
	return file.Bytes()
}

func ExampleDecode() {
	draft, err := images.Decode(greyPNG(), "", asset.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	texture := asset.TextureType.Record(draft)
	fmt.Println(texture.Width, texture.Height, texture.Format, len(draft.Parts[0]))
	// Output: 64 32 RGBA8 8192
}

func Example() {
	project := loaders.Project{FS: fstest.MapFS{"wall.png": {Data: greyPNG()}}, Loaders: loaders.Set{images.Loader}}
	drafts, _, err := project.Load("wall.png")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(drafts[0].Name, drafts[0].Type)
	// Output: wall.png Texture
}
