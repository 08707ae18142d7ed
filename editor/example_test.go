package editor_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/simd"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	assets := must(os.MkdirTemp("", "assets"))
	defer os.RemoveAll(assets)
	file := filepath.Join(assets, "yard.scene")
	must(0, os.WriteFile(file, []byte(`(scene (transform "bench" (euler 0 90 0))) ; faces the pond`), 0o666))

	d := must(db.Open(db.Options{}))
	defer d.Close()
	e := must(editor.Mount(d, assets, editor.Options{}))
	defer e.Close()
	bench := must(d.Scene().Find(must(d.Spawn("yard.scene")), "bench"))

	yard := must(e.EditScene("yard.scene"))
	must(0, e.Do("move the bench", func(tx *editor.Tx) error {
		tx.Update(yard, d.Scene().Key(bench), func(n *editor.Node) { n.Local.Position = simd.Vec3{X: 3} })
		return nil
	}))
	d.Update()
	fmt.Println(d.Scene().Local(bench).Position, e.Events()[0].Kind, e.Divergent())

	must(e.Save())
	fmt.Printf("%s\n", must(os.ReadFile(file)))
	// Output:
	// {3 0 0} changed [{yard.scene [move the bench] false}]
	// (scene (transform "bench" (position 3 0 0) (euler 0 90 0))) ; faces the pond
}

func ExampleMount() {
	assets := must(os.MkdirTemp("", "assets"))
	defer os.RemoveAll(assets)
	file := filepath.Join(assets, "oak.material")
	must(0, os.WriteFile(file, []byte(`(material (roughness 0.5))`), 0o666))

	d := must(db.Open(db.Options{}))
	defer d.Close()
	e := must(editor.Mount(d, assets, editor.Options{}))
	defer e.Close()
	oak := must(d.Load(context.Background(), "oak.material"))

	must(0, os.WriteFile(file, []byte(`(material (roughness 0.25))`), 0o666))
	e.Scan() // a game need not: the change comes within a few frames
	d.Update()
	fmt.Println(db.Get(d, asset.MaterialType, oak).Roughness)
	// Output: 0.25
}

func ExampleFollow() {
	assets := must(os.MkdirTemp("", "assets"))
	defer os.RemoveAll(assets)
	must(0, os.WriteFile(filepath.Join(assets, "oak.material"), []byte(`(material (roughness 0.5))`), 0o666))
	hub := must(editor.Serve(assets, editor.HubOptions{})) // as "quarry watch" does, in another process
	defer hub.Close()

	d := must(db.Open(db.Options{}))
	defer d.Close()
	link := must(editor.Follow(d, assets, editor.FollowOptions{}))
	defer link.Close()
	oak := must(d.Load(context.Background(), "oak.material"))
	fmt.Println(db.Get(d, asset.MaterialType, oak).Roughness)
	// Output: 0.5
}
