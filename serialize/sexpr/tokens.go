package sexpr

import (
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/token"
)

func init() {
	token.Scan = scan
	token.LayOut = func(tokens []token.Token, style any) ([]byte, error) { return layOut(tokens, style.(Style)) }
}

func newScanner(file string, data []byte) *Reader {
	return NewReader(file, data, asset.Limits{Depth: token.Deepest})
}

func scan(file string, data []byte) (string, []token.Token, error) {
	r := newScanner(file, data)
	text := r.text // a fault cuts it short
	tokens := slices.Collect(r.tokens)
	return text, tokens, r.Err()
}

// tokens yields all of the file, or as much as precedes its first fault.
func (r *Reader) tokens(yield func(token.Token) bool) {
	var outer []openForm
	for first := true; ; first = false {
		end := r.at
		if r.skipSpace(); r.at == len(r.text) {
			break
		}
		t := token.Token{Start: r.at, Kind: token.Comment, Breaks: 1}
		if !first {
			line, _ := token.Place(r.text[end:], r.at-end)
			t.Breaks = uint8(min(line-1, 2))
		}
		if r.text[r.at] != ';' {
			t.Kind = token.Kind(r.Next())
		}
		switch {
		case t.Kind == token.Comment:
			t.Text = strings.TrimRightFunc(r.scanComment(), token.IsSpace)
		case t.Kind == token.End && len(outer) > 0:
			r.close(outer[len(outer)-1])
			outer = outer[:len(outer)-1]
		case t.Kind == token.Form || len(outer) == 0:
			if outer = append(outer, r.form); r.open() {
				r.last = Pos(t.Start)
				r.enter(r.word())
			}
		case t.Kind == token.String:
			t.Text = r.scanString()
		default:
			t.Text = r.scanWord()
		}
		if t.End = r.at; t.Kind == token.Comment {
			t.End = t.Start + len(t.Text)
		}
		if !yield(t) {
			return
		}
	}
	if len(outer) > 0 {
		r.expected("its )", "")
	}
}
