package sexpr

import (
	"bytes"
	"strings"

	"github.com/quarry/quarry/internal/token"
)

// Format returns a file in canonical form: UTF-8 with LF, keywords in lower case,
// one spelling for each number and string, and lines as style lays them out. It
// keeps every form and every comment, in order, and a blank line next to a
// comment. Its error is an [*Error].
func Format(file string, data []byte, style Style) ([]byte, error) {
	const batch = 64 // tokens take many times the memory of their text
	var out bytes.Buffer
	var tokens []token.Token
	r, w, first := newScanner(file, data), NewWriter(&out, style), 0
	for t := range r.tokens {
		if t.Kind == token.Form && len(tokens) >= batch { // no token's layout depends on what follows a (
			w.tokens(tokens, first)
			tokens, first = append(tokens[:0], tokens[len(tokens)-1]), 1
		}
		tokens = append(tokens, t)
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	w.tokens(tokens, first)
	err := w.Flush()
	return out.Bytes(), err
}

func layOut(tokens []token.Token, style Style) ([]byte, error) {
	var out bytes.Buffer
	w := NewWriter(&out, style)
	w.tokens(tokens, 0)
	err := w.Flush()
	return out.Bytes(), err
}

// tokens writes those from first on.
func (w *Writer) tokens(tokens []token.Token, first int) {
	for i := first; i < len(tokens); i++ {
		t := &tokens[i]
		if t.Kind == token.End && t.Breaks == 0 && w.innermost().broken {
			hoistComment(tokens[i:])
		}
		if i > 0 && t.Breaks > 1 && t.Kind != token.End && (t.Kind == token.Comment || (w.line == inComment && tokens[i-1].Breaks > 0)) {
			w.put("\n")
		}
		verbatim := w.innermost().verbatim
		switch {
		case t.Kind == token.Form:
			w.parenthesis(token.Keyword(tokens[i:]))
		case t.Kind == token.End:
			w.Close()
		case t.Kind == token.Comment:
			w.comment(t.Text, t.Breaks > 0)
		case t.Kind == token.String:
			w.Text(t.Text)
		case t.Kind != token.Word && !verbatim:
			w.Word(string(appendCanonical(nil, t.Text)))
		case isIdentifier(t.Text) && (!verbatim || !w.open[len(w.open)-2].verbatim && w.line == inParenthesis):
			w.Word(strings.ToLower(t.Text))
		default:
			w.Word(t.Text)
		}
	}
}

// hoistComment is given tokens that start with a ) which is about to leave its
// line. If a comment ends that line, it is moved to the front, and so stays there.
func hoistComment(tokens []token.Token) {
	for i, t := range tokens {
		switch {
		case t.Breaks == 0 && t.Kind == token.Comment:
			tokens[0], tokens[i] = t, tokens[0]
		case t.Breaks == 0 && t.Kind == token.End:
			tokens[i].Breaks = 1 // so that the run is searched only once
			continue
		}
		return
	}
}

func (w *Writer) comment(text string, ownLine bool) {
	if ownLine || w.line == inComment || w.line == inNothing {
		w.newLine(len(w.open) - 1)
	} else {
		w.put(" ")
	}
	w.put(text)
	w.innermost().broken, w.line = true, inComment
}
