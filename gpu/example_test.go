package gpu_test

import (
	"fmt"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
)

func ExampleQueue() {
	q := gpu.NewQueue(new(gputest.Device), nil)
	defer q.Close()

	source, parts := gputest.Noise(gpu.TextureSpec{Format: asset.RGBA8, Width: 16, Height: 16, Layers: 1, Mips: 5}, 1)
	u, err := q.Add(source)
	if err != nil {
		panic(err)
	}
	for frame := 1; u.State() != gpu.Whole; frame++ {
		if err := q.Update(gpu.Budget{Bytes: 512, Time: time.Second}); err != nil {
			panic(err)
		}
		for _, u := range q.Changed() {
			if u.State() == gpu.NeedsData {
				u.Supply(parts, func() { fmt.Println("the CPU copy may go") })
			}
			if texture, ok := gpu.TextureOf(u); ok {
				fmt.Println("frame", frame, "samples from mip", texture.Mip)
			}
		}
	}
	// Output:
	// frame 2 samples from mip 1
	// the CPU copy may go
	// frame 4 samples from mip 0
}

func ExampleRegister() {
	type Terrain struct {
		asset.Base
		Side             uint32
		Patches, Heights asset.Part
		_                uint32
	}
	terrainType, err := asset.Register(asset.NewRegistry(), asset.Spec[Terrain]{Name: "Terrain", Version: 1, Storage: asset.GPUBacked})
	if err != nil {
		panic(err)
	}
	describers := gpu.Builtin()
	gpu.Register(describers, terrainType, func(t *Terrain, _ []byte) gpu.Layout {
		side := int(t.Side)
		return gpu.Layout{Levels: 2, Resources: []gpu.Resource{
			{Part: t.Patches, Level: gpu.EveryLevel, Buffer: gpu.BufferSpec{Usage: gpu.IndexBuffer, Size: 12}},
			{Part: t.Heights, Texture: gpu.TextureSpec{Format: asset.R8, Width: side, Height: side, Layers: 1, Mips: 2}},
		}}
	})

	d := terrainType.Draft(Terrain{Side: 8, Patches: 1, Heights: 2})
	q := gpu.NewQueue(new(gputest.Device), nil)
	defer q.Close()
	u, err := q.Add(gpu.Source{Layout: describers[d.Type](d.Record, d.Tables)})
	if err != nil {
		panic(err)
	}
	u.SetRange(gpu.Range{First: 1})
	u.Supply([][]byte{make([]byte, 12), nil, make([]byte, 4*4)}, nil)
	fmt.Println(q.Update(gpu.Budget{Time: time.Second}), u.State(), u.Has(0), u.Has(1), u.Bytes())
	// Output: <nil> whole false true 28
}
