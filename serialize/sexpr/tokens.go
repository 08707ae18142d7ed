package sexpr

import (
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
)

// A token is one piece of a file that is read without knowing its keywords.
type token struct {
	text   string // a string's value; otherwise as it is spelled
	start  Pos
	kind   Kind  // Form for a (, End for a ), or comment
	breaks uint8 // the ends of lines since the token before, up to 2
}

const comment = Word + 1

// tokens returns all of the file, or as much as precedes its first fault.
func (r *Reader) tokens() []token {
	var tokens []token
	var outer []openForm
	for {
		end := r.at
		if r.skipSpace(); r.at == len(r.text) {
			break
		}
		t := token{start: Pos(r.at), kind: comment, breaks: 1}
		if len(tokens) > 0 {
			line, _ := lineAndColumn(r.text[end:], Pos(r.at-end))
			t.breaks = uint8(min(line-1, 2))
		}
		if r.text[r.at] != ';' {
			t.kind = r.Next()
		}
		switch {
		case t.kind == comment:
			t.text = strings.TrimRightFunc(r.scanComment(), isSpace)
		case t.kind == End && len(outer) > 0:
			r.close(outer[len(outer)-1])
			outer = outer[:len(outer)-1]
		case t.kind == Form || len(outer) == 0:
			if outer = append(outer, r.form); r.open() {
				r.last = t.start
				r.enter(r.word())
			}
		case t.kind == String:
			t.text = r.scanString()
		default:
			t.text = r.scanWord()
		}
		tokens = append(tokens, t)
	}
	if len(outer) > 0 {
		r.expected("its )", "")
	}
	return tokens
}

// Locate returns the place of the first string in a file that equals literal, or
// else of the first that is the same asset name by Quarry's rule. If there is
// none, it returns zeros.
func Locate(data []byte, literal string) (line, column int) {
	r := NewReader("", data, asset.Limits{Depth: deepest})
	text, tokens := r.text, r.tokens()
	for _, spell := range [...]func(string) string{func(s string) string { return s }, names.Fold} {
		wanted := spell(literal)
		for _, t := range tokens {
			if t.kind == String && spell(t.text) == wanted {
				return lineAndColumn(text, t.start)
			}
		}
	}
	return 0, 0
}
