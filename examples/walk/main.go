// Walk loads the demo level and prints where each part of its crane is.
package main

import (
	"fmt"
	"log"
	"slices"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
)

func main() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	sources := must(editor.Mount(d, "testdata/demo", editor.Options{})) // a shipped game mounts a pak
	defer sources.Close()

	level := must(d.Spawn("level.glb")) // the nodes are there at once, and their data streams in
	d.Update()

	g := d.Scene()
	for node := range g.Walk(must(g.Find(level, "Crane"))) {
		depth := len(slices.Collect(g.Ancestors(node)))
		fmt.Printf("%*s%s at %.1f\n", 2*(depth-3), "", g.Name(node), g.World(node).Column(3))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
