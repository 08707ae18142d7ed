package tree

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/token"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A sidecar is what a .meta file or the project file says. Once read, it never changes.
type sidecar struct {
	id      handle.ID
	ignore  []pattern
	cooking profile.Override
	parts   map[string]partOverride  // by label
	remaps  map[string]convert.Remap // by name
}

type partOverride struct {
	cooking profile.Override
	mention convert.Mention
}

// A syntax is the forms of one kind of sidecar. The form around them all is optional.
type syntax struct {
	head     string
	keywords *sexpr.Keywords
	ofFile   bool
}

var (
	fileSyntax    = syntax{"meta", sexpr.NewKeywords("meta", "id", "texture", "mesh", "compression", "part...", "remap..."), true}
	folderSyntax  = syntax{"meta", sexpr.NewKeywords("meta", "texture", "mesh", "compression", "part...", "remap..."), false}
	projectSyntax = syntax{"project", sexpr.NewKeywords("project", "ignore...", "texture", "mesh", "compression", "part...", "remap..."), false}
	partKeywords  = sexpr.NewKeywords("texture", "mesh", "compression")

	noSidecar = &sidecar{}
)

// sidecar returns what the named file says, which is nothing if it does not exist.
func (t *Tree) sidecar(name string, syntax syntax) (*sidecar, error) {
	read, _ := t.sidecars.LoadOrStore(names.FoldPath(name), sync.OnceValues(func() (*sidecar, error) {
		data, err := t.ReadFile(name)
		switch {
		case errors.Is(err, fs.ErrNotExist) || IsForeignSidecar(data):
			return noSidecar, nil
		case err != nil:
			return nil, About(name, err)
		}
		p := &parser{Reader: sexpr.NewReader(name, data, t.Limits), syntax: syntax, name: name, data: data}
		p.parts, p.remaps = map[string]partOverride{}, map[string]convert.Remap{}
		p.forms()
		return new(p.sidecar), p.Err()
	}))
	return read.(func() (*sidecar, error))()
}

// IsForeignSidecar reports whether a .meta file is Unity's, as come with many packs of models. It is passed over.
func IsForeignSidecar(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("fileFormatVersion:"))
}

// Pinned returns the ID that a file's sidecar gives it, or the zero ID.
func (t *Tree) Pinned(file string) (handle.ID, error) {
	s, err := t.pins.sidecar(file+".meta", fileSyntax)
	if err != nil {
		return handle.ID{}, err
	}
	return s.id, nil
}

type parser struct {
	*sexpr.Reader
	sidecar
	syntax syntax
	name   string
	data   []byte
	places map[string]convert.Mention // of the first string with each value; nil until needed
}

func (p *parser) forms() {
	for keyword := range p.Forms(p.syntax.keywords) {
		switch keyword {
		case p.syntax.head:
			p.forms()
		case "id":
			if p.id = p.ID(); p.id.IsZero() {
				p.Failf("the zero UUID cannot be an asset's ID")
			}
		case "ignore":
			for !p.AtEnd() {
				pattern, err := parsePattern(p.Text())
				p.FailAt(p.Pos(), err)
				p.ignore = append(p.ignore, pattern)
			}
		case "part":
			p.part()
		case "remap":
			p.remap()
		default:
			p.cooking.Read(p.Reader, keyword)
		}
	}
}

func (p *parser) part() {
	written := p.Text()
	label := names.NFC(written)
	if _, again := p.parts[label]; again {
		p.Failf("the part %q already has settings", label)
	} else if !strings.Contains(label, "/") {
		p.Failf(`%q is not the label of a part, such as "texture/Bark"`, label)
	}
	part := partOverride{mention: p.mention(written)}
	for keyword := range p.Forms(partKeywords) {
		part.cooking.Read(p.Reader, keyword)
	}
	p.parts[label] = part
}

func (p *parser) remap() {
	written := p.Text()
	name := names.NFC(written)
	if _, again := p.remaps[name]; again {
		p.Failf("the material %q is already remapped", name)
	}
	p.remaps[name] = convert.Remap{Name: name, To: p.Text(), Mention: p.mention(written)}
}

func (p *parser) mention(literal string) convert.Mention {
	if p.places == nil {
		p.places = map[string]convert.Mention{}
		text, tokens, _ := token.Scan(p.name, p.data) // the Reader meets the same fault
		at, m := 0, convert.Mention{File: p.name, Line: 1, Column: 1, Required: p.syntax.ofFile}
		for _, t := range tokens {
			if _, again := p.places[t.Text]; t.Kind != token.String || again {
				continue
			}
			lines, column := token.Place(text[at:], t.Start-at) // from the last one, or many would take quadratic time
			if lines == 1 {
				column += m.Column - 1
			}
			at, m.Line, m.Column = t.Start, m.Line+lines-1, column
			p.places[t.Text] = m
		}
	}
	return p.places[literal]
}
