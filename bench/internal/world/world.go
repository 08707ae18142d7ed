// Package world writes large paks of mixed assets for the streaming benchmarks.
package world

import (
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// CellSize is the side of a cell, in metres.
const CellSize = 10

// Cell returns the name of the scene at a place in the grid.
func Cell(x, z int) string { return fmt.Sprintf("cells/%d/%d.scene", z, x) }

// Write writes a square grid of cells whose parts decode to at least the given
// bytes, and returns how many lie along a side. A cell is a scene with a terrain
// mesh, its material, a texture with mips, a sound and a few small files. Cells
// differ in size, from half a MiB to eight, and share no large part.
func Write(path string, codec pak.Codec, bytes int64) (side int, err error) {
	g := newGenerator()
	err = pak.Create(path, func(w *pak.Writer) error {
		for ; g.written < bytes; side++ {
			for i := range 2*side + 1 { // the next row and column
				drafts, err := g.cell(min(i, side), min(2*side-i, side))
				if err == nil {
					err = g.add(w, codec, drafts...)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
	return side, err
}

// WriteFiles writes a Data asset of the given size under each name.
func WriteFiles(path string, codec pak.Codec, size int, names []string) error {
	g := newGenerator()
	return pak.Create(path, func(w *pak.Writer) error {
		for _, name := range names {
			if err := g.add(w, codec, g.file(size).As(asset.Named(name))); err != nil {
				return err
			}
		}
		return nil
	})
}

type generator struct {
	*rand.Rand
	stock   []byte // every part is a different stretch of this
	written int64
}

// newGenerator makes its stock as game data looks to LZ4, which shrinks it to a
// little over half: short stretches of noise, between repeats of what came before.
func newGenerator() *generator {
	const stockSize = 32 << 20
	g := &generator{Rand: rand.New(rand.NewPCG(1, 2)), stock: make([]byte, 0, stockSize+64)}
	for len(g.stock) < stockSize {
		for range 1 + g.IntN(16) {
			g.stock = append(g.stock, byte(g.Uint32()))
		}
		from := len(g.stock) - 1 - g.IntN(min(len(g.stock), 4096))
		for i := range 4 + g.IntN(36) {
			g.stock = append(g.stock, g.stock[from+i])
		}
	}
	return g
}

func (g *generator) bytes(n int) []byte { return g.stock[g.IntN(len(g.stock)-n):][:n] }

func (g *generator) add(w *pak.Writer, codec pak.Codec, drafts ...*asset.Draft) error {
	for _, d := range drafts {
		e := pak.Encode(d, codec)
		for _, p := range e.Parts {
			if !w.Has(p.Hash) {
				g.written += p.Size
			}
		}
		if err := w.Add(e); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) cell(x, z int) ([]*asset.Draft, error) {
	self := asset.Named(Cell(x, z))
	texture := g.texture().As(self.Part("texture/ground"))
	material, record := asset.MaterialType.New()
	*record = asset.DefaultMaterial()
	record.Textures = asset.Append(&material.Tables, []asset.TextureBinding{asset.Bind(asset.BaseColorMap, material.AddDep(texture.Dep()))})
	material.As(self.Part("material/ground"))
	mesh, err := g.terrain(material.Dep())
	if err != nil {
		return nil, err
	}
	attached := []*asset.Draft{mesh.As(self.Part("mesh/ground")), g.sound().As(self.Part("audio/wind"))}
	for i := range 4 {
		attached = append(attached, g.file(1<<10+g.IntN(31<<10)).As(self.Part(fmt.Sprint("data/", i))))
	}
	node := asset.Node{Name: "ground", Local: simd.At(float32(x*CellSize), 0, float32(z*CellSize))}
	for _, d := range attached {
		node.Assets = append(node.Assets, asset.Attachment{Asset: d.Dep()})
	}
	data := asset.NewScene()
	data.Add(node)
	scene, err := data.Draft()
	if err != nil {
		return nil, err
	}
	return append(attached, texture, material, scene.As(self)), nil
}

func (g *generator) texture() *asset.Draft {
	side := uint32(512) << g.IntN(3)
	t := asset.Texture{Width: side, Height: side, Layers: 1, Mips: uint32(bits.Len32(side)), Format: asset.BC7}
	d := asset.TextureType.Draft(t)
	for mip := range int(t.Mips) {
		d.AddPart(g.bytes(int(t.Format.Size(t.MipSize(mip)))))
	}
	return d
}

func (g *generator) terrain(material asset.Dep) (*asset.Draft, error) {
	side := uint32(32 + g.IntN(96))
	positions := asset.Stream{Semantic: asset.Position, Width: 3}
	var indices []uint32
	for i := range side * side {
		x, z := i%side, i/side
		positions.Values = append(positions.Values, float32(x*CellSize)/float32(side-1), g.Float32(), float32(z*CellSize)/float32(side-1))
		if x > 0 && z > 0 {
			indices = append(indices, i-side-1, i-1, i, i-side-1, i, i-side)
		}
	}
	m := asset.MeshData{
		Submeshes: []asset.SubmeshData{{Material: material}},
		Levels:    []asset.Geometry{{Streams: []asset.Stream{positions}, Indices: [][]uint32{indices}}},
	}
	return m.Draft()
}

func (g *generator) sound() *asset.Draft {
	d, record := asset.AudioType.New()
	frames := 24_000 + g.IntN(480_000)
	*record = asset.Audio{Frames: uint64(frames), Rate: 48_000, Channels: 1, Encoding: asset.PCM16, Data: d.AddPart(g.bytes(2 * frames))}
	return d
}

func (g *generator) file(size int) *asset.Draft {
	d, record := asset.DataType.New()
	record.Bytes = d.AddPart(g.bytes(size))
	return d
}
