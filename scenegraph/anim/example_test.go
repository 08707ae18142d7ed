package anim_test

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph/anim"
	"github.com/quarry/quarry/simd"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lift returns a database with one instance of a scene, and its node "cabin". The
// clip "Up" raises that by 10 m in a second, and "Wait" keeps it down.
func lift() (d *db.DB, cabin handle.Handle) {
	key := asset.KeyOf("node/cabin")
	clip := func(name string, height float32) *asset.Draft {
		rise := asset.ChannelData{Node: key, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 0, height, 0}}
		return must(asset.AnimationDraft([]asset.ChannelData{rise})).As(asset.Named(name))
	}
	triangle := asset.MeshData{Submeshes: make([]asset.SubmeshData, 1), Levels: []asset.Geometry{{
		Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Values: []float32{0, 0, 0, 1, 0, 0, 0, 0, 1}}},
		Indices: [][]uint32{{0, 1, 2}},
	}}}
	up, wait, floor := clip("up", 10), clip("wait", 0), must(triangle.Draft()).As(asset.Named("floor"))
	scene := asset.NewScene()
	scene.Add(asset.Node{Name: "cabin", Key: key, Local: simd.Identity(), Assets: []asset.Attachment{{Asset: floor.Dep()}}})
	scene.Clips = []asset.Clip{{Name: "Up", Animation: up.Dep()}, {Name: "Wait", Animation: wait.Dep()}}

	d = must(db.Open(db.Options{}))
	must(d.Create(must(scene.Draft()).As(asset.Named("lift.scene")), up, wait, floor))
	return d, must(d.Scene().Find(must(d.Spawn("lift.scene")), "cabin"))
}

func Example() {
	d, cabin := lift()
	defer d.Close()
	player := must(d.Animator().Player(cabin))
	track := must(player.Play("Up"))
	track.SetLoop(false)
	for !track.Done() {
		d.Animator().Advance(0.375)
		d.Update()
		fmt.Println(d.Scene().World(cabin).Column(3).Y)
	}
	_, err := player.Play("Wiat")
	fmt.Println(err)
	// Output:
	// 3.75
	// 7.5
	// 10
	// there is no clip "Wiat": did you mean "Wait"?
}

func ExamplePlayer_CrossFade() {
	d, cabin := lift()
	defer d.Close()
	player := must(d.Animator().Player(cabin))
	must(player.Play("Wait"))
	must(player.CrossFade("Up", 1))
	d.Animator().Advance(0.25)
	d.Update()
	var buffer [4]anim.Track
	for _, track := range player.Tracks(buffer[:0]) {
		name, _ := track.Clip()
		fmt.Println(name, track.Playhead().Weight)
	}
	// Output:
	// Wait 0.75
	// Up 0.25
}

func ExamplePlayer_Run() {
	d, cabin := lift()
	defer d.Close()
	graph := must(d.ReadText("lift.animgraph", []byte(`(animgraph
	  (trigger "call") (state "Wait") (state "Up" (once))
	  (transition "Wait" "Up" (when "call"))
	  (transition "Up" "Wait" (at-end)))`), nil))
	player := must(d.Animator().Player(cabin))
	if err := player.Run(graph); err != nil {
		panic(err)
	}
	if err := player.Trigger("call"); err != nil {
		panic(err)
	}
	for range 2 {
		d.Animator().Advance(0.5)
		d.Update()
		fmt.Println(player.State())
	}
	// Output:
	// Up
	// Wait
}

func ExampleAnimator_PosedVertices() {
	d, cabin := lift()
	defer d.Close()
	must(must(d.Animator().Player(cabin)).Play("Up")).Seek(0.5)
	d.Update()
	for _, instance := range d.Scene().All(asset.MeshType.ID()) {
		fmt.Println(must(d.Animator().PosedVertices(nil, instance)))
	}
	// Output: [{0 5 0} {1 5 0} {0 5 1}]
}
