package tree

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/quarry/quarry/internal/raw"
)

// The ASCII encoding. Line ends mean nothing, except to a comment.
//
//	; comment
//	Name: 1, 2.5, "text", Word { records }
//	Name: *3 { a: 1, 2, 3 }

var (
	banner   = regexp.MustCompile(`^\x{feff}?\s*; FBX (\d)\.(\d)\.\d+ project file`)
	entities = strings.NewReplacer("&quot;", `"`, "&cr;", "\r", "&lf;", "\n")

	// notFinite matches what C libraries print for infinities and NaNs.
	notFinite = regexp.MustCompile(`(?i)^[+-]?(1\.#[a-z]+\d*|nan(\(\w*\))?|inf)$`)
)

type asciiParser struct {
	budget
	rest string
	line int
}

func parseASCII(data []byte, b budget) (_ *File, err error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		if data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	f := &File{Node: Node{line: 1}, ASCII: true}
	if m := banner.FindSubmatch(data); m != nil {
		f.Version = int64(m[1][0]-'0')*1000 + int64(m[2][0]-'0')*100
	}
	p := &asciiParser{budget: b, rest: strings.TrimPrefix(raw.String(data), "\ufeff"), line: 1}
	if b.mayOverspend(len(data)) {
		if err := p.weigh(); err != nil {
			return nil, err
		}
	}
	err = p.children(&f.Node, 1)
	// The version comes before a fault, which it may well explain.
	if stated := f.Child("FBXHeaderExtension").Child("FBXVersion"); stated != nil {
		f.Version = stated.Int(0)
	}
	if f.Version == 0 {
		return nil, errors.New("not an FBX file: it has neither the binary signature nor an ASCII header")
	}
	if err := checkVersion(f.Version); err != nil {
		return nil, err
	}
	return f, err
}

// more skips white space, commas and comments, and reports whether anything follows.
func (p *asciiParser) more() bool {
	for comment := false; p.rest != ""; p.rest = p.rest[1:] {
		switch c := p.rest[0]; {
		case c == '\n' || (c == '\r' && !strings.HasPrefix(p.rest, "\r\n")):
			p.line++
			comment = false
		case c == ';':
			comment = true
		case c > ' ' && c != ',' && !comment:
			return true
		}
	}
	return false
}

// eat consumes c if it comes next.
func (p *asciiParser) eat(c byte) bool {
	if !p.more() || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// word returns the unquoted text at the parser's place, and whether a colon makes it a name.
func (p *asciiParser) word() (word string, name bool) {
	for i := range len(p.rest) {
		if c := p.rest[i]; c <= ' ' || c == ',' || c == ':' || c == ';' || c == '"' || c == '{' || c == '}' {
			return p.rest[:i], c == ':'
		}
	}
	return p.rest, false
}

func (p *asciiParser) errorf(in *Node, format string, args ...any) error {
	return (&Node{Name: in.Name, line: p.line}).Errorf(format, args...)
}

// children reads records up to the closing brace, or at the top to the end of the text.
func (p *asciiParser) children(parent *Node, depth int64) error {
	for p.more() {
		if depth > 1 && p.eat('}') {
			return nil
		}
		name, ok := p.word()
		if !ok {
			return p.errorf(parent, "expected a name and a colon, found %.20q", p.rest)
		}
		p.rest = p.rest[len(name)+1:]
		n := &Node{Name: name, line: p.line}
		parent.Children = append(parent.Children, n)
		if err := p.enter(depth); err != nil {
			return n.Errorf("%w", err)
		}
		if err := p.record(n, depth); err != nil {
			return err
		}
	}
	if depth > 1 {
		return parent.Errorf("its brace is never closed: the file is cut short or damaged")
	}
	return nil
}

func (p *asciiParser) record(n *Node, depth int64) error {
	if p.eat('*') {
		return p.array(n)
	}
	for p.more() && p.rest[0] != '}' {
		if p.eat('{') {
			return p.children(n, depth+1)
		}
		if err := p.spend(valueSize); err != nil {
			return n.Errorf("%w", err)
		}
		if p.eat('"') {
			text, rest, closed := strings.Cut(p.rest, `"`)
			if !closed {
				return p.errorf(n, "a string is never closed: the file is cut short or damaged")
			}
			p.rest, p.line = rest, p.line+strings.Count(text, "\n")
			n.Values = append(n.Values, entities.Replace(text))
			continue
		}
		word, name := p.word()
		if name {
			break
		}
		value, err := scalar(word)
		if err != nil {
			return p.errorf(n, "%w", err)
		}
		p.rest, n.Values = p.rest[len(word):], append(n.Values, value)
	}
	if p.rest == "" && n.Values == nil {
		return n.Errorf("nothing follows the name: the file is cut short or damaged")
	}
	return nil
}

// scalar reads a number, or a bare word such as T or Y.
func scalar(word string) (Value, error) {
	if i, ok := integer(word); ok {
		return i, nil
	}
	x, err := float(word)
	if letter := word[0] | 0x20; err != nil && letter >= 'a' && letter <= 'z' {
		return word, nil
	}
	return x, err
}

func integer(word string) (int64, bool) {
	if strings.Contains(word, ".") {
		return 0, false // without the cost of an error
	}
	if i, err := strconv.ParseInt(word, 10, 64); err == nil {
		return i, true
	}
	id, err := strconv.ParseUint(word, 10, 64)
	return int64(id), err == nil
}

func float(word string) (float64, error) {
	x, err := strconv.ParseFloat(word, 64)
	switch {
	case err == nil || errors.Is(err, strconv.ErrRange):
		return x, nil
	case notFinite.MatchString(word):
		return math.NaN(), nil
	}
	return 0, fmt.Errorf("%.20q is not a number", word)
}

// array reads what follows the star. The stated count is checked, and trusted for nothing.
func (p *asciiParser) array(n *Node) error {
	word, _ := p.word()
	count, err := strconv.ParseUint(word, 10, 32)
	if p.rest = p.rest[len(word):]; err != nil || !p.eat('{') {
		return p.errorf(n, "expected the length of an array and a brace")
	}
	if err := p.spend(int64(count) * elementSize); err != nil {
		return n.Errorf("%w", err)
	}
	p.more()
	p.rest = strings.TrimPrefix(p.rest, "a:")
	for range count {
		if !p.more() || p.rest[0] == '}' {
			return p.errorf(n, "the array ends after %d of its %d numbers", n.Len(), count)
		}
		if err := p.element(n); err != nil {
			return p.errorf(n, "%w", err)
		}
	}
	if !p.eat('}') {
		return p.errorf(n, "the array does not end after its %d numbers", count)
	}
	return nil
}

// element appends to an array, which holds integers until it meets another number.
func (p *asciiParser) element(n *Node) error {
	word, _ := p.word()
	p.rest = p.rest[len(word):]
	if n.floats == nil {
		if i, ok := integer(word); ok {
			n.ints = append(n.ints, i)
			return nil
		}
		n.floats, n.ints = n.Floats(), nil
	}
	x, err := float(word)
	n.floats = append(n.floats, x)
	return err
}
