package audio_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/audio"
)

func Example() {
	const wav = "RIFF\x28\x00\x00\x00WAVE" +
		"fmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00" +
		"data\x04\x00\x00\x00\x80\xff\x80\x00"
	files := fstest.MapFS{"click.wav": {Data: []byte(wav)}}
	project := loaders.Project{FS: files, Loaders: loaders.Set{audio.Loader}}
	drafts, _, err := project.Load("click.wav")
	if err != nil {
		log.Fatal(err)
	}
	sound := asset.AudioType.Record(drafts[0])
	fmt.Printf("%d frames at %d Hz: %d\n", sound.Frames, sound.Rate, sound.Data.In(drafts[0].Parts))
	// Output: 4 frames at 8000 Hz: [128 255 128 0]
}
