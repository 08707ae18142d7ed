package video_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/video"
)

func Example() {
	files := fstest.MapFS{"intro.webm": {Data: video.SampleWebM}}
	project := loaders.Project{FS: files, Loaders: loaders.Set{video.Loader}}
	drafts, _, err := project.Load("intro.webm")
	if err != nil {
		log.Fatal(err)
	}
	film := asset.VideoType.Record(drafts[0])
	fmt.Println(film.Width, film.Height, film.Duration, film.Codec.Text(drafts[0].Tables))
	// Output: 320 180 2.5 vp9
}
