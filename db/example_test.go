package db_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// buildPak stands in for "quarry build". The caller removes the file.
func buildPak(drafts ...*asset.Draft) string {
	path := filepath.Join(orExit(os.MkdirTemp("", "example")), "game.pak")
	return orExit(path, pak.WriteFile(path, pak.Raw, drafts...))
}

func removePak(path string) { os.RemoveAll(filepath.Dir(path)) }

// openGame returns a database with a small game mounted.
func openGame() (d *db.DB, closeGame func()) {
	level := asset.NewScene()
	level.Add(asset.Node{Name: "Sign", Local: simd.At(0, 2, 0), Assets: []asset.Attachment{{Asset: asset.Named("text/sign.txt")}}})
	path := buildPak(orExit(level.Draft()).As(asset.Named("dungeon.scene")), dbtest.Material("stone.material"),
		dbtest.Data("text/sign.txt", []byte("Keep out")), dbtest.Data("text/title.txt", []byte("The Dungeon")))
	d = orExit(db.Open(db.Options{}))
	return orExit(d, d.Mount(path)), func() { d.Close(); removePak(path) }
}

func ExampleOpen() {
	d := orExit(db.Open(db.Options{Budget: 256 << 20}))
	defer d.Close()

	fmt.Println(d.Mount("testdata/hello.pak"))
	for _, info := range d.List("", "") {
		fmt.Println(info.Type, info.Name, info.State)
	}
	// Output:
	// <nil>
	// Data hello.txt not loaded
}

func ExampleDB_Find() {
	d, closeGame := openGame()
	defer closeGame()

	sign := orExit(d.Find(`Text\Sign.txt`))
	fmt.Println(d.Identify(sign), "is", d.State(sign))
	_, err := d.Find("text/exit.txt")
	fmt.Println(errors.Is(err, db.ErrNotFound))
	// Output:
	// text/sign.txt is not loaded
	// true
}

func ExampleGet() {
	d, closeGame := openGame()
	defer closeGame()

	stone := orExit(d.Find("stone.material")) // a record needs no loading
	fmt.Println(db.Get(d, asset.MaterialType, stone).Roughness, db.Get(d, asset.MeshType, stone))
	// Output: 1 <nil>
}

func ExampleDB_Spawn() {
	d, closeGame := openGame()
	defer closeGame()

	level := orExit(d.Spawn("dungeon.scene")) // the nodes are in place, and their data streams in
	d.Update()
	sign := orExit(d.Scene().Find(level, "Sign"))
	fmt.Println(d.Scene().Local(sign).Position.Y)
	// Output: 2
}

func ExampleDB_Load() {
	d, closeGame := openGame()
	defer closeGame()

	h := orExit(d.Load(context.Background(), "text/title.txt"))
	defer d.Release(h)
	fmt.Printf("%s\n", d.Part(h, db.Get(d, asset.DataType, h).Bytes))
	// Output: The Dungeon
}

// waitForDisplay stands for the rest of a frame. On wasm, loads advance only meanwhile.
func waitForDisplay() { time.Sleep(time.Millisecond) }

func ExampleDB_Request() {
	d, closeGame := openGame()
	defer closeGame()

	r := orExit(d.Request(context.Background(), jobs.High, "dungeon.scene"))
	defer r.Release()
	running := true
	r.OnDone(func(err error) { running = false; fmt.Println(r.Progress().Assets, "assets, and the error is", err) })
	for running {
		waitForDisplay()
		d.Update()
	}
	// Output: 2 assets, and the error is <nil>
}

func ExampleDB_RequestFolder() {
	d, closeGame := openGame()
	defer closeGame()

	r := orExit(d.RequestFolder(context.Background(), jobs.Low, "text"))
	fmt.Println(r.Wait(context.Background()))
	r.Release() // they stay cached
	for _, info := range d.List("text", "") {
		fmt.Println(info.Name, info.State, info.CPUBytes)
	}
	// Output:
	// <nil>
	// text/sign.txt ready 8
	// text/title.txt ready 11
}

func ExampleDB_Usable() {
	d, closeGame := openGame()
	defer closeGame()

	stone, materials := orExit(d.Find("stone.material")), db.View(d, asset.MaterialType)
	fmt.Println(d.State(stone), materials.Get(d.Usable(stone)).BaseColor)
	d.Acquire(stone) // a material has no bulk data to wait for
	fmt.Println(d.State(stone), materials.Get(d.Usable(stone)).BaseColor)
	// Output:
	// not loaded [0.22 0.22 0.22 1]
	// ready [1 1 1 1]
}

func ExampleDB_Mount() {
	d, closeGame := openGame()
	mod := buildPak(dbtest.Data("text/sign.txt", []byte("Come in")))
	defer removePak(mod)
	defer closeGame()

	sign := orExit(d.Load(context.Background(), "text/sign.txt"))
	fmt.Println(d.Mount(mod))
	for d.Revision(sign) == 0 {
		waitForDisplay()
		d.Update()
	}
	fmt.Printf("%s\n", d.Parts(sign)[0])
	// Output:
	// <nil>
	// Come in
}

func ExampleDB_MountFS() {
	d := orExit(db.Open(db.Options{}))
	defer d.Close()

	fmt.Println(d.MountFS(embedded, "testdata/hello.pak")) // an embed.FS
	fmt.Println(d.List("", "")[0].Name)
	// Output:
	// <nil>
	// hello.txt
}

func ExampleDB_MountReader() {
	d := orExit(db.Open(db.Options{}))
	defer d.Close()

	download := orExit(os.ReadFile("testdata/hello.pak"))
	fmt.Println(d.MountReader("download", bytes.NewReader(download), int64(len(download))), d.Mounts())
	// Output: <nil> [download]
}

func ExampleDB_SetBudget() {
	d, closeGame := openGame()
	defer closeGame()

	d.Release(orExit(d.Load(context.Background(), "text/sign.txt")))
	d.Release(orExit(d.Load(context.Background(), "text/title.txt")))
	d.SetBudget(d.Metrics().Bytes - 1)
	d.Update()
	for _, event := range d.Events() {
		fmt.Println(event.Kind, d.Identify(event.Asset))
	}
	// Output:
	// loaded text/sign.txt
	// loaded text/title.txt
	// evicted text/sign.txt
}

func ExampleDB_Create() {
	d := orExit(db.Open(db.Options{}))
	defer d.Close()

	gold := asset.DefaultMaterial()
	gold.Roughness = 0.25
	h := orExit(d.Create(asset.MaterialType.Draft(gold)))
	fmt.Println(d.State(h), db.Get(d, asset.MaterialType, h).Roughness)
	d.Release(h)
	d.Update()
	fmt.Println(db.Get(d, asset.MaterialType, h))
	// Output:
	// ready 0.25
	// <nil>
}

func ExampleDB_Replace() {
	d := orExit(db.Open(db.Options{}))
	defer d.Close()

	paint := asset.DefaultMaterial()
	h := orExit(d.Create(asset.MaterialType.Draft(paint)))
	paint.Roughness = 0.5
	fmt.Println(d.Replace(h, asset.MaterialType.Draft(paint)), db.Get(d, asset.MaterialType, h).Roughness)
	// Output: <nil> 0.5
}

func ExampleDB_ReadText() {
	d, closeGame := openGame()
	defer closeGame()

	orExit(d.ReadText("cellar.scene", []byte(`(scene (transform "cellar" (position 0 -5 0) (prefab "dungeon.scene")))`), nil))
	sign := orExit(d.Scene().Find(orExit(d.Spawn("cellar.scene")), "cellar/Sign"))
	d.Update()
	fmt.Println(d.Scene().World(sign).Column(3))
	// Output: {0 -3 0}
}

func ExampleDB_WriteText() {
	d := orExit(db.Open(db.Options{}))
	defer d.Close()

	g := d.Scene()
	orExit(g.Create(g.Root(), "camp", simd.At(4, 0, 1)))
	fmt.Println(d.WriteText(os.Stdout, g.Root(), text.WriteOptions{}))
	// Output:
	// (scene
	//   (transform "camp" (position 4 0 1))
	// )
	// <nil>
}

func ExampleDB_Save() {
	d, closeGame := openGame()
	defer closeGame()
	folder := orExit(os.MkdirTemp("", "saves"))
	defer os.RemoveAll(folder)
	slot := filepath.Join(folder, "quick.save")

	g := d.Scene()
	level := orExit(d.Spawn("dungeon.scene"))
	g.SetLocal(orExit(g.Find(level, "Sign")), simd.At(7, 0, 0))
	fmt.Println(d.Save(slot, level), g.Destroy(level))

	restored := orExit(d.Restore(slot, g.Root()))
	fmt.Println(g.Local(orExit(g.Find(restored.Nodes[0], "Sign"))).Position)
	// Output:
	// <nil> <nil>
	// {7 0 0}
}
