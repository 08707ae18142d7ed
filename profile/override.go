package profile

import (
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

// The most that a text may ask for.
const (
	mostSide   = 1 << 30
	mostLevels = 16
)

var (
	textureKeywords = sexpr.NewKeywords("mips", "compression", "max-side", "format", "color-space", "normal-map", "alpha-cutoff")
	meshKeywords    = sexpr.NewKeywords("optimize", "compact", "levels")

	// Each of these is in the order of its constants.
	compressions = sexpr.NewKeywords("none", "fast", "best")
	colorSpaces  = sexpr.NewKeywords("auto", "srgb", "linear")
	codecs       = sexpr.NewKeywords("none", "lz4")
	formats      = sexpr.NewKeywords(formatWords()...)
)

func formatWords() []string {
	words := []string{"auto"}
	for f := asset.R8; f <= asset.BC7; f++ {
		words = append(words, strings.ToLower(strings.ReplaceAll(f.String(), " ", "-")))
	}
	return words
}

// An Override is the cooking settings that a text gives, without those that it
// leaves out. The zero Override changes nothing.
type Override struct{ changes []func(*Cooking) }

// Read adds the rest of a (texture), (mesh) or (compression) form, whose keyword r
// has just yielded. Failures are left in r.
func (o *Override) Read(r *sexpr.Reader, keyword string) {
	switch keyword {
	case "texture":
		o.readTexture(r)
	case "mesh":
		o.readMesh(r)
	case "compression":
		set(o, r.Choice(codecs) != 0, func(c *Cooking) *bool { return &c.LZ4 })
	}
}

func (o *Override) readTexture(r *sexpr.Reader) {
	for keyword := range r.Forms(textureKeywords) {
		switch keyword {
		case "mips":
			set(o, r.Bool(), func(c *Cooking) *bool { return &c.Texture.Mips })
		case "compression":
			set(o, Compression(r.Choice(compressions)), func(c *Cooking) *Compression { return &c.Texture.Compression })
		case "max-side":
			set(o, int(r.Int(0, mostSide)), func(c *Cooking) *int { return &c.Texture.MaxSide })
		case "format":
			set(o, asset.PixelFormat(r.Choice(formats)), func(c *Cooking) *asset.PixelFormat { return &c.Texture.Format })
		case "color-space":
			set(o, ColorSpace(r.Choice(colorSpaces)), func(c *Cooking) *ColorSpace { return &c.Texture.ColorSpace })
		case "normal-map":
			set(o, r.Bool(), func(c *Cooking) *bool { return &c.Texture.NormalMap })
		case "alpha-cutoff":
			cutoff := r.Float32()
			if cutoff < 0 || cutoff > 1 {
				r.Failf("an alpha cutoff must be from 0 to 1")
			}
			set(o, cutoff, func(c *Cooking) *float32 { return &c.Texture.AlphaCutoff })
		}
	}
}

func (o *Override) readMesh(r *sexpr.Reader) {
	for keyword := range r.Forms(meshKeywords) {
		switch keyword {
		case "optimize":
			set(o, r.Bool(), func(c *Cooking) *bool { return &c.Mesh.Optimize })
		case "compact":
			set(o, r.Bool(), func(c *Cooking) *bool { return &c.Mesh.Compact })
		case "levels":
			set(o, int(r.Int(0, mostLevels)), func(c *Cooking) *int { return &c.Mesh.Levels })
		}
	}
}

func set[T any](o *Override, value T, field func(*Cooking) *T) {
	o.changes = append(o.changes, func(c *Cooking) { *field(c) = value })
}

func (o Override) apply(c Cooking) Cooking {
	for _, change := range o.changes {
		change(&c)
	}
	return c
}

// With returns p with a sidecar's settings, or as many of them as Locked allows.
func (p Profile) With(o Override) Profile {
	c := o.apply(p.Cooking)
	if !p.Locked {
		p.Cooking = c
		return p
	}
	t := &p.Cooking.Texture
	t.ColorSpace, t.NormalMap, t.AlphaCutoff = c.Texture.ColorSpace, c.Texture.NormalMap, c.Texture.AlphaCutoff
	return p
}
