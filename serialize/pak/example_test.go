package pak_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/pak"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	folder, err := os.MkdirTemp("", "quarry")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "game.pak")

	draft, record := asset.DataType.New()
	record.Bytes = draft.AddPart([]byte("Once upon a time"))
	check(pak.Create(path, func(w *pak.Writer) error {
		return w.Add(pak.Encode(draft.As(asset.Named("Story/Intro.txt")), pak.LZ4))
	}))

	r, err := pak.Open(path, pak.Options{})
	check(err)
	defer r.Close()
	check(r.Verify(asset.NewRegistry()))
	entry, _ := r.Find("story/intro.txt")
	loaded, err := entry.Draft()
	check(err)
	fmt.Printf("%s %v: %s\n", entry.Type(), entry.Dep(), loaded.Parts[0])
	// Output: Data Story/Intro.txt: Once upon a time
}
