// Heightmap adds an asset type with its own loader and rule, and reloads it as its file is saved.
package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/loaders"
)

//go:embed assets
var originals embed.FS

func main() {
	// This program also plays the artist, so it works on a copy.
	scratch := must(os.MkdirTemp("", "heightmap"))
	defer os.RemoveAll(scratch)
	check(os.CopyFS(scratch, originals))
	folder := filepath.Join(scratch, "assets")

	d := must(db.Open(db.Options{Registry: registry}))
	defer d.Close()
	check(d.Scene().AddRule(groundRule))
	sources := must(editor.Mount(d, folder, editor.Options{Cook: cook.Options{Loaders: loaders.Set{loader}}}))
	defer sources.Close()

	must(d.Spawn("island.scene"))
	_, err := d.Spawn("overlap.scene")
	fmt.Println("refused:", err)

	hills := must(d.Load(context.Background(), "hills.heights")) // the handle outlasts every reload
	describe := func() string {
		m := db.Get(d, heightMapType, hills)
		heights := asset.Items[float32](d.Part(hills, m.Heights))
		return fmt.Sprintf("%d×%d, up to %g m", m.Columns, m.Rows, slices.Max(heights))
	}
	fmt.Println("loaded:", describe())

	// saveAndPlay saves the file, and runs frames until the editor has the expected news of it.
	saveAndPlay := func(text string, expected editor.EventKind) editor.Event {
		draft := filepath.Join(scratch, "draft")
		check(os.WriteFile(draft, []byte(text), 0o666))
		check(os.Rename(draft, filepath.Join(folder, "hills.heights")))
		for ; ; time.Sleep(time.Second / 60) {
			d.Update()
			for _, event := range sources.Events() {
				if event.Kind == expected && event.Name == "hills.heights" {
					return event
				}
			}
		}
	}
	saveAndPlay("0 1 0\n1 90 1\n", editor.Changed)
	fmt.Println("reloaded:", describe())
	fmt.Println("failed:", saveAndPlay("0 1 0\n1 9O 1\n", editor.Failed).Err)
	fmt.Println("kept:", describe())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
