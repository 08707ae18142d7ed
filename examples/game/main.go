// Game is a frame loop without a window. A player crosses a world of 144 zones, which
// stream in around it and out behind it, each with its animated villagers.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

const (
	frameTime = 1.0 / 60
	speed     = 8 // metres a second
)

func main() {
	scratch := must(os.MkdirTemp("", "game"))
	defer os.RemoveAll(scratch)
	pak := filepath.Join(scratch, "world.pak")
	check(writeWorld(pak))

	d := must(db.Open(db.Options{Budget: 2 << 20})) // room for about a quarter of the world
	defer d.Close()
	check(d.Mount(pak))
	g := d.Scene()

	player := must(d.Spawn("villager"))
	must(must(d.Animator().Player(player)).Play("Walk"))
	camera := must(g.Find(player, "eyes"))

	zones := streamer{db: d, zones: map[cell]*zone{}}
	var list scenegraph.DrawList
	for frame := range 48 * 60 {
		position := simd.Vec3{X: 5.5 * zoneSide, Z: (worldSide-0.25)*zoneSide - float32(frame)*speed*frameTime}
		g.SetLocal(player, simd.At(position.X, 0, position.Z))
		check(zones.follow(cellAt(position)))
		check(greet(d, position))

		d.Animator().Advance(frameTime)
		d.Update()
		g.Cull(&list, must(g.ViewProjection(camera, 16.0/9)).Frustum())
		// A renderer would draw list.Batches here: see docs/integrating.md.

		if frame%(8*60) == 2*60 {
			fmt.Printf("%2d s: in %v, %3d nodes, %2d draws, %d waving\n", frame/60, cellAt(position), g.Len(), len(list.Worlds), raisedArms(g))
		}
	}
	d.Settle()
	d.Update()
	fmt.Printf("%.0f MiB in memory\n", float64(d.Metrics().Bytes)/(1<<20))
}

// greet has the villagers near the player wave, and the others stand about.
func greet(d *db.DB, player simd.Vec3) error {
	for home := range d.Scene().Tagged("home") {
		clip := "Idle"
		if d.Scene().World(home).Column(3).Sub(player).Length() < 12 {
			clip = "Wave"
		}
		villager, err := d.Animator().Player(home) // of the one instance under that node
		if err != nil {
			return err
		}
		if _, err := villager.CrossFade(clip, 0.3); err != nil { // asking again changes nothing
			return err
		}
	}
	return nil
}

// raisedArms counts the limbs that point upward.
func raisedArms(g *scenegraph.Graph) (n int) {
	for node := range g.Walk(g.Root()) {
		if g.World(node).Column(1).Y < 0 {
			n++
		}
	}
	return n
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
