package profile

import (
	"bytes"
	"errors"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

// Format returns p as a .profile file in canonical form, without the settings that
// are zero. It fails if a setting is one that [Parse] would refuse.
func (p Profile) Format() ([]byte, error) {
	t, m, b := p.Cooking.Texture, p.Cooking.Mesh, p.Budget
	if t.Compression > Best || t.ColorSpace > Linear || t.Format > asset.BC7 || b.Quality > LowQuality {
		return nil, errors.New("the profile's compression, colour space, pixel format or texture quality is unknown")
	}
	var text bytes.Buffer
	w := printer{sexpr.NewWriter(&text, nil)}
	w.form("profile", true, func() {
		w.form("texture", t != Texture{}, func() {
			w.flag("mips", t.Mips)
			w.choice("compression", compressions, int(t.Compression))
			w.count("max-side", int64(t.MaxSide))
			w.choice("format", formats, int(t.Format))
			w.choice("color-space", colorSpaces, int(t.ColorSpace))
			w.flag("normal-map", t.NormalMap)
			w.form("alpha-cutoff", t.AlphaCutoff != 0, func() { w.Floats(t.AlphaCutoff) })
		})
		w.form("mesh", m != Mesh{}, func() {
			w.flag("optimize", m.Optimize)
			w.flag("compact", m.Compact)
			w.count("levels", int64(m.Levels))
		})
		w.form("compression", p.Cooking.LZ4, func() { w.Word("lz4") })
		w.flag("locked", p.Locked)
		w.form("budget", b != Budget{}, func() {
			w.amount("cpu-memory", byteUnits, int64(b.CPUMemory))
			w.amount("gpu-memory", byteUnits, int64(b.GPUMemory))
			w.count("triangles", b.Triangles)
			w.amount("read-rate", rateUnits, b.ReadRate)
			w.count("workers", int64(b.Workers))
			w.amount("frame-time", timeUnits, int64(b.FrameTime))
			w.choice("texture-quality", qualities, int(b.Quality))
		})
	})
	if err := w.Flush(); err != nil {
		return nil, err
	}
	if _, err := Parse("profile", text.Bytes()); err != nil {
		return nil, errors.Unwrap(err)
	}
	return text.Bytes(), nil
}

// A printer writes the forms whose values are not zero.
type printer struct{ *sexpr.Writer }

func (w printer) form(keyword string, given bool, arguments func()) {
	if given {
		w.Open(keyword)
		arguments()
		w.Close()
	}
}

func (w printer) flag(keyword string, on bool) { w.form(keyword, on, func() {}) }

func (w printer) count(keyword string, n int64) { w.form(keyword, n != 0, func() { w.Int(n) }) }

func (w printer) choice(keyword string, words *sexpr.Keywords, i int) {
	w.form(keyword, i != 0, func() { w.Word(words.Word(i)) })
}

func (w printer) amount(keyword string, u units, n int64) {
	w.form(keyword, n != 0, func() { w.Word(strings.ToLower(u.format(n))) })
}
