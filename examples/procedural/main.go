// Procedural makes a mesh and its material at run time, puts it in the scene, and reshapes it.
package main

import (
	"fmt"
	"log"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/simd"
)

var sand = asset.Named("sand")

// dune returns a mound on a grid of 32 by 32 metres. Cooking gives it normals and levels of detail.
func dune(height float64) *asset.Draft {
	const side = 33
	var positions []float32
	var indices []uint32
	for i := range uint32(side * side) {
		x, z := float64(i%side)-side/2, float64(i/side)-side/2
		positions = append(positions, float32(x), float32(height*math.Exp(-(x*x+z*z)/50)), float32(z))
		if i%side > 0 && i/side > 0 {
			indices = append(indices, i, i-side, i-1, i-1, i-side, i-side-1) // counter-clockwise from above
		}
	}
	return must(cook.Mesh(&asset.MeshData{
		Submeshes: []asset.SubmeshData{{Slot: "Ground", Material: sand}},
		Levels: []asset.Geometry{{
			Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: positions}},
			Indices: [][]uint32{indices},
		}},
	}, profile.Mesh{Optimize: true, Levels: 2}))
}

func main() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	g := d.Scene()

	material := asset.DefaultMaterial()
	material.BaseColor, material.Metallic = [4]float32{0.8, 0.6, 0.3, 1}, 0
	mesh := must(d.Create(dune(4), asset.MaterialType.Draft(material).As(sand)))

	node := must(g.Create(g.Root(), "dune", simd.At(0, -10, -50)))
	must(g.Attach(node, mesh))
	d.Release(mesh) // the node holds it now, and it ends with the node
	for level, cost := range d.Costs(mesh) {
		fmt.Printf("level %d: %d triangles\n", level, cost.Triangles)
	}

	frame := func() {
		d.Update()
		for draw := range g.Visible(simd.Perspective(60, 16.0/9, 0.1, 1000).Frustum()) {
			fmt.Printf("drawn in %v, up to y = %.0f\n", d.Identify(draw.Material), g.Bounds(draw.Instance).Max.Y)
		}
	}
	frame()
	check(d.Replace(mesh, dune(12))) // the handle stays, and every instance follows
	frame()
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
