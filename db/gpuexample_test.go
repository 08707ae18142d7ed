package db_test

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// openYard returns a database whose yard.scene has three instances of a triangle.
func openYard() (d *db.DB, closeYard func()) {
	sail := asset.MeshData{Submeshes: make([]asset.SubmeshData, 1), Levels: []asset.Geometry{{
		Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}}},
		Indices: [][]uint32{{0, 1, 2}},
	}}}
	yard := asset.NewScene()
	for x := range 3 {
		yard.Add(asset.Node{Name: fmt.Sprint(x), Local: simd.At(float32(x), 0, -10), Assets: []asset.Attachment{{Asset: asset.Named("sail")}}})
	}
	path := buildPak(orExit(yard.Draft()).As(asset.Named("yard.scene")), orExit(sail.Draft()).As(asset.Named("sail")))
	d = orExit(db.Open(db.Options{}))
	return orExit(d, d.Mount(path)), func() { d.Close(); removePak(path) }
}

func ExampleDB_AttachGPU() {
	d, closeYard := openYard()
	defer closeYard()

	d.SetProfile(profile.Desktop().Budget)
	g := orExit(d.AttachGPU(&gputest.Device{}, db.GPUOptions{})) // a game would use opengl.New
	orExit(d.Spawn("yard.scene"))

	camera := (&asset.Camera{FieldOfView: 60, Near: 0.1, Far: 100}).Matrix(16.0 / 9)
	var list scenegraph.DrawList
	var picture db.Picture
	for loading := true; loading; loading = !g.Settled() {
		waitForDisplay()
		d.Update()
		d.Scene().Cull(&list, camera.Frustum())
		g.See(&picture, &list, db.Viewpoint{ViewProjection: camera, Height: 1080})
	}
	for _, draw := range picture.Draws {
		fmt.Println(d.Identify(draw.Mesh).Name, draw.Indices.Count, "indices,", draw.Count, "instances")
	}
	// Output: sail 3 indices, 3 instances
}

func ExampleDB_Bill() {
	d, closeYard := openYard()
	defer closeYard()

	bill := d.Bill(orExit(d.Spawn("yard.scene")), db.Detail{})
	fmt.Println(bill.Triangles, "triangles in", profile.Bytes(bill.GPUBytes))
	// Output: 3 triangles in 42 B
}
