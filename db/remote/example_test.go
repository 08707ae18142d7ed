package remote_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/db/remote"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

// gameServer serves a folder that has game.pak in it.
func gameServer() (address string, stop func()) {
	dir, err := os.MkdirTemp("", "example")
	if err == nil {
		err = pak.WriteFile(filepath.Join(dir, "game.pak"), pak.LZ4, dbtest.Data("news.txt", []byte("A new dungeon has opened.")))
	}
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	return server.URL, func() { server.Close(); os.RemoveAll(dir) }
}

func ExampleMount() {
	server, stop := gameServer()
	defer stop()
	d, _ := db.Open(db.Options{})
	defer d.Close()

	ctx := context.Background()
	if err := remote.Mount(ctx, d, server+"/game.pak", remote.Options{}); err != nil {
		fmt.Println(err)
		return
	}
	news, err := d.Load(ctx, "news.txt")
	fmt.Printf("%s %v\n", d.Parts(news), err)
	// Output: [A new dungeon has opened.] <nil>
}

func ExampleOpen() {
	server, stop := gameServer()
	defer stop()

	f, err := remote.Open(context.Background(), server+"/game.pak", remote.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer f.Close()
	r, err := pak.NewReader(f, f.Size(), f.Name(), pak.Options{})
	fmt.Println(r.Len(), err)
	// Output: 1 <nil>
}
