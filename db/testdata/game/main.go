// Game is the least that a game does: it mounts a pak, spawns a scene, and draws it until its mesh has loaded.
package main

import (
	"os"
	"time"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/simd"
)

func main() {
	d, err := db.Open(db.Options{})
	check(err)
	defer d.Close()
	check(d.Mount(os.Args[1]))
	_, err = d.Spawn("level.scene")
	check(err)
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		d.Update()
		for draw := range d.Scene().Visible(simd.Orthographic(100, 100, -100, 100).Frustum()) {
			if d.State(draw.Mesh) == db.Ready {
				return
			}
		}
	}
	panic("nothing was drawn")
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
