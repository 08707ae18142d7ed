package gpu

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// A Layout is an asset as a GPU sees it: buffers and textures, in levels of detail, with
// level 0 the finest. A queue keeps it, so it must share no memory with a pak or a pool.
type Layout struct {
	Levels    int
	Resources []Resource
	// Info is what drawing needs besides the objects. It stays with them, so it is still
	// right for the old copy of an asset whose record has been replaced.
	Info any
}

// EveryLevel is the Level of a buffer that all levels of detail use.
const EveryLevel = -1

// A Resource is a texture if Texture is set, and otherwise a buffer. An empty buffer gets no object.
type Resource struct {
	// Part holds the data. A texture's mip n is in Part+n, each layer in turn.
	Part asset.Part

	Buffer BufferSpec
	Level  int // that uses the buffer

	// Texture serves level n with mip n, or failing that with its last mip.
	Texture TextureSpec
}

// A Range is Count levels of detail, or mips, from First on. A Count of 0 runs to the
// coarsest, so the zero Range is everything. A range past the end is the coarsest level.
type Range struct{ First, Count int }

// within returns r cut to the given number of levels, with a Count of at least 1.
func (r Range) within(levels int) Range {
	r.First = min(max(r.First, 0), levels-1)
	if r.Count <= 0 || r.Count > levels-r.First {
		r.Count = levels - r.First
	}
	return r
}

func (r Range) end() int { return r.First + r.Count }

func (r Range) has(level int) bool { return r.First <= level && level < r.end() }

func (r Range) union(s Range) Range {
	if r.Count == 0 {
		return s
	}
	first := min(r.First, s.First)
	return Range{first, max(r.end(), s.end()) - first}
}

func (r *Resource) isTexture() bool { return r.Texture != TextureSpec{} }

// mips returns what the given levels need of r, counting a buffer as one mip.
// Nothing is the zero Range.
func (r *Resource) mips(levels Range) Range {
	switch {
	case levels.Count == 0:
		return Range{}
	case r.isTexture():
		return levels.within(r.Texture.Mips)
	case r.Buffer.Size > 0 && (r.Level == EveryLevel || levels.has(r.Level)):
		return Range{0, 1}
	}
	return Range{}
}

// Parts yields the parts that hold a range of a well-formed layout.
func (l *Layout) Parts(levels Range) iter.Seq[asset.Part] {
	return func(yield func(asset.Part) bool) {
		for i := range l.Resources {
			r := &l.Resources[i]
			mips := r.mips(levels.within(l.Levels))
			for mip := mips.First; mip < mips.end(); mip++ {
				if !yield(r.Part + asset.Part(mip)) {
					return
				}
			}
		}
	}
}

// These keep sizes from overflowing.
const (
	maxSide   = 1 << 19
	maxBuffer = 1 << 48
	maxLevels = 1 << 10
)

func (l *Layout) check() error {
	if l.Levels < 1 || l.Levels > maxLevels {
		return fmt.Errorf("a layout cannot have %d levels", l.Levels)
	}
	for i := range l.Resources {
		if err := l.Resources[i].check(l.Levels); err != nil {
			return fmt.Errorf("resource %d: %w", i, err)
		}
	}
	return nil
}

func (r *Resource) check(levels int) error {
	t := r.Texture
	switch {
	case r.Part == 0 && (r.isTexture() || r.Buffer.Size != 0):
		return errors.New("it names no part")
	case !r.isTexture():
		if r.Buffer.Size < 0 || r.Buffer.Size > maxBuffer || r.Level < EveryLevel || r.Level >= levels {
			return fmt.Errorf("a buffer cannot have %d bytes at level %d of %d", r.Buffer.Size, r.Level, levels)
		}
	case t.Format.Size(1, 1) == 0:
		return fmt.Errorf("unknown pixel format %d", t.Format)
	case min(t.Width, t.Height, t.Layers) < 1 || max(t.Width, t.Height, t.Layers) > maxSide:
		return fmt.Errorf("a texture cannot be %d×%d with %d layers", t.Width, t.Height, t.Layers)
	case t.Mips < 1 || t.Mips > bits.Len(uint(max(t.Width, t.Height))):
		return fmt.Errorf("a %d×%d texture cannot have %d mips", t.Width, t.Height, t.Mips)
	case t.Cube && (t.Layers%6 != 0 || t.Width != t.Height):
		return fmt.Errorf("a cube map cannot be %d×%d with %d layers", t.Width, t.Height, t.Layers)
	}
	return nil
}

// A Describer makes the layout of an asset from its checked record, at its type's full
// size, and its tables. It needs no bulk data.
type Describer func(record, tables []byte) Layout

// Describers holds the describer of each GPU-backed type, by the type's name.
type Describers map[string]Describer

// Builtin returns a new set that has the describers of meshes and textures.
func Builtin() Describers {
	d := Describers{}
	Register(d, asset.MeshType, describeMesh)
	Register(d, asset.TextureType, describeTexture)
	return d
}

// Register sets the describer of a type.
func Register[T any](d Describers, t asset.Type[T], describe func(record *T, tables []byte) Layout) {
	d[t.Name()] = func(record, tables []byte) Layout { return describe(raw.At[T](record), tables) }
}
