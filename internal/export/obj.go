package export

import (
	"bufio"
	"io"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// An OBJ writes the triangles of any number of mesh instances as one Wavefront OBJ
// file of v and f lines.
type OBJ struct {
	out      *bufio.Writer
	vertices int64 // written so far
}

// NewOBJ returns an OBJ that writes to w. Call Flush at the end.
func NewOBJ(w io.Writer) *OBJ { return &OBJ{out: bufio.NewWriterSize(w, 1<<16)} }

// Add writes a mesh at full detail, placed by world, without its skin, morphs, lines
// and points. If world mirrors it, its corners are reversed so that faces stay outward.
func (o *OBJ) Add(mesh *asset.MeshData, world simd.Affine) error {
	level := &mesh.Levels[0]
	corners := [3]int{0, 1, 2}
	if world.Mirrors() {
		corners = [3]int{0, 2, 1}
	}
	positions := level.Positions()
	numbers := make([]int64, len(positions)) // in the file; zero until a triangle needs the vertex
	for i, indices := range level.Indices {
		if mesh.Submeshes[i].Topology != asset.Triangles {
			continue
		}
		for _, index := range indices {
			if numbers[index] == 0 {
				o.vertices++
				numbers[index] = o.vertices
				o.vertex(world.Point(positions[index]))
			}
		}
		for ; len(indices) >= len(corners); indices = indices[len(corners):] {
			line := append(o.out.AvailableBuffer(), 'f')
			for _, corner := range corners {
				line = strconv.AppendInt(append(line, ' '), numbers[indices[corner]], 10)
			}
			if _, err := o.out.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *OBJ) vertex(p simd.Vec3) {
	line := append(o.out.AvailableBuffer(), 'v')
	for _, x := range [...]float32{p.X, p.Y, p.Z} {
		line = strconv.AppendFloat(append(line, ' '), float64(x), 'g', -1, 32)
	}
	_, _ = o.out.Write(append(line, '\n')) // an error sticks, and the next face returns it
}

// Flush writes what is buffered.
func (o *OBJ) Flush() error { return o.out.Flush() }
