package text

import (
	"bytes"
	"fmt"
	"io"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/serialize/sexpr"
)

// WriteOptions adjust [Write] and [WriteScene]. The zero value writes every
// dependency as a reference and every transform as text.
type WriteOptions struct {
	// Type, if set, returns the type name of an attached asset, or "" if it is not
	// known, which decides between (mesh), (light), (script) and so on. Without it
	// the label decides, and what has none is written as (asset). All read back alike.
	Type func(asset.Dep) string
	// Inline, if set, may return an attached light, camera or collider, which is then
	// written in place. For nil, or a draft of another type, a reference is written.
	Inline func(asset.Dep) *asset.Draft

	// Pack, if set, receives the locals of a scene's nodes in binary, in place of
	// the text. PackName is the root-relative name under which it will be saved.
	Pack     io.Writer
	PackName string

	// Previous, if set, is the text that this one replaces. Its comments are kept.
	Previous []byte
	// Explicit has a material give every value, default or not, as one with a (from) may have to.
	Explicit bool
}

// Write writes a Scene, Material, AnimationGraph, Collider or PhysicsMaterial in
// canonical form. If the asset cannot be written, out receives nothing.
func Write(out io.Writer, d *asset.Draft, o WriteOptions) error {
	if d.Type == asset.SceneType.Name() {
		s, err := asset.ReadScene(d)
		if err != nil {
			return err
		}
		return WriteScene(out, s, o)
	}
	var text bytes.Buffer
	w := newPrinter(&text)
	w.explicit = o.Explicit
	switch d.Type {
	case asset.MaterialType.Name(), asset.AnimationGraphType.Name(), asset.ColliderType.Name(), asset.PhysicsMaterialType.Name():
		w.draft(d)
	default:
		return fmt.Errorf("%v is a %s, which has no text form", d.Dep(), names.Printable(d.Type))
	}
	if err := w.Flush(); err != nil {
		return fmt.Errorf("%v: %w", d.Dep(), err)
	}
	return o.deliver(out, text.Bytes(), nil)
}

// deliver sends a finished text, and its transform pack if it has one, to their destinations.
func (o *WriteOptions) deliver(out io.Writer, text, pack []byte) (err error) {
	if len(o.Previous) > 0 {
		if text, err = texts.KeepComments(text, o.Previous, texts.Style); err != nil {
			return fmt.Errorf("keeping comments: %w", err)
		}
	}
	if pack != nil {
		if _, err := o.Pack.Write(pack); err != nil {
			return err
		}
	}
	_, err = out.Write(text)
	return err
}

// A printer is a writer that also knows references and records.
type printer struct {
	*sexpr.Writer
	explicit bool
}

func newPrinter(out io.Writer) printer { return printer{Writer: sexpr.NewWriter(out, texts.Style)} }

var builtin = asset.NewRegistry()

// draft writes any asset with a text form, other than a scene.
func (w printer) draft(d *asset.Draft) {
	if err := builtin.Check(d); err != nil {
		w.Failf("%w", err)
		return
	}
	switch d.Type {
	case asset.MaterialType.Name():
		w.material(d)
	case asset.AnimationGraphType.Name():
		w.animationGraph(d)
	case asset.ColliderType.Name():
		w.collider(d)
	case asset.PhysicsMaterialType.Name():
		w.physicsMaterial(d)
	case asset.LightType.Name():
		w.light(d)
	case asset.CameraType.Name():
		w.camera(d)
	}
}

// reference writes a dependency by name if it has one, and the zero Dep as none.
func (w printer) reference(dep asset.Dep) {
	switch {
	case dep.ID.IsZero():
		w.Word("none")
	case dep.Name == "":
		w.Text(dep.ID.String())
	default:
		w.Text(dep.Name)
	}
}

// link writes (keyword REF), unless dep is zero.
func (w printer) link(keyword string, dep asset.Dep) {
	if !dep.ID.IsZero() {
		w.Open(keyword)
		w.reference(dep)
		w.Close()
	}
}

// flag writes (keyword) if it is set.
func (w printer) flag(keyword string, set bool) {
	if set {
		w.words(keyword)
	}
}

func (w printer) words(keyword string, words ...string) {
	w.Open(keyword)
	for _, word := range words {
		w.Word(word)
	}
	w.Close()
}

func (w printer) texts(keyword string, texts ...string) {
	w.Open(keyword)
	for _, text := range texts {
		w.Text(text)
	}
	w.Close()
}

func (w printer) floats(keyword string, numbers ...float32) {
	w.Open(keyword)
	w.Floats(numbers...)
	w.Close()
}

func (w printer) ints(keyword string, numbers ...uint32) {
	w.Open(keyword)
	for _, n := range numbers {
		w.Int(int64(n))
	}
	w.Close()
}
