//go:build js

package main

import (
	"context"
	"fmt"
	"os"
	"syscall/js"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/db/remote"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/simd"
)

func element(id string) js.Value { return js.Global().Get("document").Call("getElementById", id) }

func main() { element("status").Set("textContent", play(os.Args[1]).Error()) }

// play runs on main's goroutine. Whenever that waits, for the network or for
// the next frame, the browser has its event loop back.
func play(scene string) error {
	d, err := db.Open(db.Options{}) // with budgets that suit the device
	if err != nil {
		return err
	}
	defer d.Close()
	if err := remote.Mount(context.Background(), d, "game.pak", remote.Options{}); err != nil {
		return err
	}
	level, err := d.Spawn(scene)
	if err != nil {
		return err
	}

	// The callback only wakes this goroutine: one that waited for a load would hang the page.
	frames := make(chan float64, 1)
	onFrame := js.FuncOf(func(_ js.Value, args []js.Value) any { frames <- args[0].Float(); return nil })
	defer onFrame.Release()
	for frame := 1; ; frame++ {
		js.Global().Call("requestAnimationFrame", onFrame)
		milliseconds := <-frames

		turntable := simd.Identity()
		turntable.Rotation = simd.Euler(25, 0, 0).Mul(simd.Euler(0, milliseconds/100, 0))
		d.Scene().SetLocal(level, turntable)
		d.Update()
		drawn, m := draw(d), d.Metrics()
		element("status").Set("textContent", fmt.Sprintf("frame %d: %d draws, %d loading, %d failed, within %v",
			frame, drawn, m.States[db.Loading], m.States[db.Failed], profile.Bytes(m.Budget)))
	}
}

// draw stands for a renderer: it outlines the bounds of each mesh that has arrived.
func draw(d *db.DB) (drawn int) {
	const width, height, pixelsPerMetre = 960, 600, 16
	pen := element("view").Call("getContext", "2d")
	pen.Call("reset")
	pen.Set("strokeStyle", "#e8b05c80")
	camera := simd.Orthographic(width/2.0/pixelsPerMetre, height/2.0/pixelsPerMetre, -1000, 1000)
	for draw := range d.Scene().Visible(camera.Frustum()) {
		if d.State(draw.Mesh) == db.Ready {
			box := d.Scene().Bounds(draw.Instance)
			size := box.Max.Sub(box.Min).Scale(pixelsPerMetre)
			pen.Call("strokeRect", width/2+box.Min.X*pixelsPerMetre, height/2-box.Max.Y*pixelsPerMetre, size.X, size.Y)
			drawn++
		}
	}
	return drawn
}
