package scenegraph_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	g := d.Scene()
	cart := must(g.Create(g.Root(), "cart", simd.At(10, 0, 0)))
	wheel := must(g.Create(cart, "wheel", simd.At(1, 0, 0)))
	must(g.Create(g.Root(), "tree", simd.Identity()))
	d.Update()

	g.SetLocal(cart, simd.At(20, 0, 0))
	d.Update()
	for node := range g.Moved() {
		fmt.Println(g.Path(node), "moved")
	}
	fmt.Println(g.World(wheel).Column(3))
	// Output:
	// cart moved
	// cart/wheel moved
	// {21 0 0}
}

func ExampleGraph_Reparent() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	g := d.Scene()
	hand := must(g.Create(g.Root(), "hand", simd.At(0, 1, 0)))
	cup := must(g.Create(g.Root(), "cup", simd.At(2, 1, 0)))

	fmt.Println(g.Reparent(cup, hand, scenegraph.KeepWorld), g.Path(cup), g.Local(cup).Position)
	// Output: <nil> hand/cup {2 0 0}
}

func ExampleGraph_Attach() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	g := d.Scene()
	flame := must(d.Create(asset.LightType.Draft(asset.Light{Color: [3]float32{1, 0.5, 0}, Intensity: 40})))
	must(g.Attach(must(g.Create(g.Root(), "torch", simd.Identity())), flame))
	d.Release(flame) // the node holds it now

	for node, light := range g.All(asset.LightType.ID()) {
		fmt.Println(g.Name(node), db.Get(d, asset.LightType, light).Intensity)
	}
	// Output: torch 40
}

func ExampleGraph_Bind() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	g := d.Scene()
	arm := must(g.Create(g.Root(), "arm", simd.Identity()))
	hand := must(g.Create(arm, "hand", simd.Identity()))

	pose := g.Bind([]handle.Handle{arm, hand}) // once
	pose.Set([]simd.Transform{simd.At(0, 1, 0), simd.At(0, 2, 0)})
	d.Update()
	fmt.Println(g.World(hand).Column(3))
	// Output: {0 3 0}
}

func ExampleGraph_AddRule() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	g := d.Scene()
	err := g.AddRule(scenegraph.NewRule("nodes have names", func(g *scenegraph.Graph, e scenegraph.Edge) error {
		if e.ChildType == asset.TransformType.ID() && g.Name(e.Child) == "" {
			return errors.New("a child has none")
		}
		return nil
	}))
	if err != nil {
		log.Panic(err)
	}
	_, err = g.Create(must(g.Create(g.Root(), "hall", simd.Identity())), "", simd.Identity())
	fmt.Println(err)
	// Output: "hall" breaks the rule "nodes have names": a child has none
}

func ExampleGraph_Cull() {
	d := must(db.Open(db.Options{}))
	defer d.Close()
	g := d.Scene()
	triangle := asset.MeshData{Submeshes: make([]asset.SubmeshData, 1), Levels: []asset.Geometry{{
		Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}}},
		Indices: [][]uint32{{0, 1, 2}},
	}}}
	mesh := must(d.Create(must(triangle.Draft())))
	for _, z := range []float32{-5, -10, 5} { // the last is behind the camera
		must(g.Attach(must(g.Create(g.Root(), "", simd.At(0, 0, z))), mesh))
	}
	d.Update()

	var list scenegraph.DrawList // kept from frame to frame
	g.Cull(&list, simd.Perspective(60, 16.0/9, 0.1, 100).Frustum())
	for _, batch := range list.Batches {
		fmt.Println("one call draws", len(list.Worlds[batch.First:][:batch.Count]), "instances")
	}
	// Output: one call draws 2 instances
}
