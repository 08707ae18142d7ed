// Embedded carries its pak inside the program, and so runs from any folder.
package main

import (
	"context"
	"embed"
	"fmt"
	"log"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/simd"
)

// Go aligns an embedded file to nothing in particular. That is safe here: MountFS
// reads each part, when it is loaded, into aligned memory that counts against the budget.
//
//go:generate go run ../../cmd/quarry build assets --profile editor --no-cache -o menu.pak
//go:embed menu.pak
var files embed.FS

func main() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	check(d.MountFS(files, "menu.pak"))

	title := must(d.Load(context.Background(), "title.txt"))
	fmt.Printf("%s", d.Part(title, db.Get(d, asset.DataType, title).Bytes))

	button := must(d.Load(context.Background(), "button.collider"))
	corners := d.Part(button, db.Get(d, asset.ColliderType, button).Vertices)
	fmt.Println("the button's corners are", asset.Items[simd.Vec3](corners))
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
