package text

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A field ties a keyword to the numbers of a record that it sets. One list of
// them serves both reading and writing, so the two cannot drift apart.
type field struct {
	keyword string
	numbers []float32 // within the record
}

type fields []field

// floatsOf views a float32, or a struct of them, as a slice.
func floatsOf[T any](p *T) []float32 { return raw.Slice[float32](raw.Of(p)) }

func sameBits(a, b []float32) bool { return bytes.Equal(raw.Bytes(a), raw.Bytes(b)) }

// keywords returns the keywords of f and some others.
func (f fields) keywords(others ...string) *sexpr.Keywords {
	var words []string
	for _, field := range f {
		words = append(words, field.keyword)
	}
	return sexpr.NewKeywords(append(words, others...)...)
}

func (f fields) named(keyword string) []float32 {
	return f[slices.IndexFunc(f, func(f field) bool { return f.keyword == keyword })].numbers
}

// numbers reads a number into each element of dst.
func (p *parser) numbers(dst []float32) {
	pointers := make([]*float32, 0, 16)
	for i := range dst {
		pointers = append(pointers, &dst[i])
	}
	p.Floats(pointers...)
}

// fields reads forms that are all fields.
func (p *parser) fields(f fields, k *sexpr.Keywords) {
	for keyword := range p.Forms(k) {
		p.numbers(f.named(keyword))
	}
}

// fields writes those of f that differ from their defaults.
func (w printer) fields(f, defaults fields) {
	for i, field := range f {
		if w.explicit || !sameBits(field.numbers, defaults[i].numbers) {
			w.floats(field.keyword, field.numbers...)
		}
	}
}

func (f fields) checkNotNegative() error {
	for _, field := range f {
		if least := slices.Min(field.numbers); least < 0 {
			return fmt.Errorf("(%s) cannot be negative, and is %v", field.keyword, least)
		}
	}
	return nil
}
