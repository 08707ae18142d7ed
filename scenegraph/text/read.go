// Package text turns Quarry's own text files into drafts, and back: scenes and
// prefabs, materials, animation graphs, colliders and physics materials.
// docs/text.md describes the syntax.
package text

import (
	"errors"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A Resolver gives a text what it refers to. A *loaders.Source is one.
type Resolver interface {
	// Refer resolves a root-relative name or a UUID.
	Refer(reference string) (asset.Dep, error)
	// Draft loads an asset that a material or a collider is made from.
	Draft(asset.Dep) (*asset.Draft, error)
	// ReadFile reads a scene's transform pack.
	ReadFile(asset.Dep) ([]byte, error)
}

var heads = sexpr.NewKeywords("scene", "prefab", "material", "animgraph", "collider", "physics-material")

// Read returns the assets of one file, whose first keyword says what it holds.
// The main asset comes first and is named file. A scene's inline lights, cameras
// and colliders follow as parts of it. The drafts share no memory with data.
//
// With a nil Resolver, IDs are derived from names, and a text that needs the
// contents of another file is refused. The error is a *sexpr.Error.
func Read(file asset.Dep, data []byte, r Resolver, limits asset.Limits) ([]*asset.Draft, error) {
	if r == nil {
		r = byName{}
	}
	p := &parser{Reader: sexpr.NewReader(file.Name, data, limits), files: r, limits: limits, known: map[string]asset.Dep{}}
	var drafts []*asset.Draft
	for head := range p.Forms(heads) {
		if drafts != nil {
			p.Failf("a file holds one asset: move this (%s) to a file of its own", head)
		}
		switch head {
		case "scene", "prefab":
			drafts = p.scene(file, data)
		case "material":
			drafts = append(drafts, p.material())
		case "animgraph":
			drafts = append(drafts, p.animationGraph())
		case "collider":
			drafts = append(drafts, p.collider())
		case "physics-material":
			drafts = append(drafts, p.physicsMaterial())
		}
	}
	if drafts == nil {
		p.Failf("the file is empty: it needs a form such as (scene) or (material)")
	}
	if err := p.Err(); err != nil {
		return nil, err
	}
	drafts[0].As(file)
	return drafts, nil
}

// A parser is a reader that also understands references.
type parser struct {
	*sexpr.Reader
	files  Resolver
	limits asset.Limits
	known  map[string]asset.Dep
}

// check fails at what was read last, unless err is nil.
func (p *parser) check(err error) { p.FailAt(p.Pos(), err) }

// partKinds are the kinds of label that loaders give, so a reference that has
// one of them says what it is.
var partKinds = []string{"scene", "node", "mesh", "material", "texture", "camera", "light", "skin", "animation", "collider"}

// kindOf returns the kind of part that a name stands for, or "" if it does not say.
func kindOf(name string) string {
	_, label := names.Split(name)
	if kind, _, _ := strings.Cut(label, "/"); slices.Contains(partKinds, kind) {
		return kind
	}
	return ""
}

// reference reads a reference to the given kind of asset, or for "" to any.
func (p *parser) reference(kind string) asset.Dep { return p.resolve(p.Borrow(), kind) }

// referenceOrNone also takes the word none, for the zero Dep.
func (p *parser) referenceOrNone(kind string) asset.Dep {
	if p.Next() == sexpr.Word {
		if word := p.Word(); !strings.EqualFold(word, "none") {
			p.Failf("%q is neither none nor a reference, which goes between double quotes", word)
		}
		return asset.Dep{}
	}
	return p.reference(kind)
}

func (p *parser) resolve(reference, kind string) asset.Dep {
	if reference == "" {
		p.Failf("this reference is empty")
	} else if is := kindOf(reference); kind != "" && is != "" && is != kind {
		p.Failf("%s names a part of the kind %q, where %q is needed", names.Printable(reference), is, kind)
	}
	dep, ok := p.known[reference]
	if !ok && p.Err() == nil {
		var err error
		if dep, err = p.files.Refer(strings.Clone(reference)); err == nil && dep.ID.IsZero() {
			err = errors.New("the zero UUID refers to nothing")
		}
		p.check(err)
		p.known[reference] = dep
	}
	return dep
}

// load reads a reference and returns the asset itself, or nil after a failure.
func (p *parser) load(kind string) *asset.Draft {
	dep := p.reference(kind)
	if p.Err() != nil {
		return nil
	}
	d, err := p.files.Draft(dep)
	if p.check(err); err != nil {
		return nil
	}
	return d
}

// flag reads an optional true or false, as a record stores it.
func (p *parser) flag() uint32 {
	if p.Bool() {
		return 1
	}
	return 0
}

// setBit reads an optional true or false into one bit of flags.
func setBit[F ~uint16 | ~uint32](p *parser, flags *F, bit F) {
	if *flags &^= bit; p.Bool() {
		*flags |= bit
	}
}

// A depList is a draft that may get too many dependencies for AddDep's search.
type depList struct {
	*asset.Draft
	refs map[handle.ID]asset.Ref
}

func newDepList(d *asset.Draft) depList { return depList{d, map[handle.ID]asset.Ref{}} }

func (l depList) add(dep asset.Dep) asset.Ref {
	if !dep.ID.IsZero() && l.refs[dep.ID] == 0 {
		l.Deps = append(l.Deps, dep)
		l.refs[dep.ID] = asset.Ref(len(l.Deps))
	}
	return l.refs[dep.ID]
}

// byName is the Resolver that has no files.
type byName struct{}

var errNoFiles = errors.New("this needs the contents of another file, and no Resolver was given")

func (byName) Draft(asset.Dep) (*asset.Draft, error) { return nil, errNoFiles }
func (byName) ReadFile(asset.Dep) ([]byte, error)    { return nil, errNoFiles }

func (byName) Refer(reference string) (asset.Dep, error) {
	if id, err := handle.ParseID(reference); err == nil {
		return asset.Dep{ID: id}, nil
	}
	return asset.Named(reference), nil
}
