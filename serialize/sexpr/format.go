package sexpr

import (
	"bytes"
	"strings"

	"github.com/quarry/quarry/asset"
)

// Format returns a file in canonical form: UTF-8 with LF, keywords in lower case,
// one spelling for each number and string, and lines as style lays them out. It
// keeps every form and every comment, in order, and a blank line next to a
// comment. Its error is an [*Error].
func Format(file string, data []byte, style Style) ([]byte, error) {
	r := NewReader(file, data, asset.Limits{Depth: deepest})
	tokens := r.tokens()
	if r.err != nil {
		return nil, r.err
	}
	return layOut(tokens, style)
}

func layOut(tokens []token, style Style) ([]byte, error) {
	var out bytes.Buffer
	w := NewWriter(&out, style)
	for i := range tokens {
		t := &tokens[i]
		if t.kind == End && t.breaks == 0 && w.innermost().broken {
			hoistComment(tokens[i:])
		}
		if i > 0 && t.breaks > 1 && t.kind != End && (t.kind == comment || (w.line == inComment && tokens[i-1].breaks > 0)) {
			w.put("\n")
		}
		verbatim := w.innermost().verbatim
		switch {
		case t.kind == Form:
			w.parenthesis(keywordOf(tokens[i:]))
		case t.kind == End:
			w.Close()
		case t.kind == comment:
			w.comment(t.text, t.breaks > 0)
		case t.kind == String:
			w.Text(t.text)
		case t.kind != Word && !verbatim:
			w.Word(string(appendCanonical(nil, t.text)))
		case isIdentifier(t.text) && (!verbatim || !w.open[len(w.open)-2].verbatim && w.line == inParenthesis):
			w.Word(strings.ToLower(t.text))
		default:
			w.Word(t.text)
		}
	}
	err := w.Flush()
	return out.Bytes(), err
}

// keywordOf returns the keyword, in lower case, of the form that tokens start with.
func keywordOf(tokens []token) string {
	for _, t := range tokens[1:] {
		if t.kind == Word || t.kind == String {
			return strings.ToLower(t.text)
		} else if t.kind != comment {
			break
		}
	}
	return ""
}

// hoistComment is given tokens that start with a ) which is about to leave its
// line. If a comment ends that line, it is moved to the front, and so stays there.
func hoistComment(tokens []token) {
	for i, t := range tokens {
		switch {
		case t.breaks == 0 && t.kind == comment:
			tokens[0], tokens[i] = t, tokens[0]
		case t.breaks == 0 && t.kind == End:
			tokens[i].breaks = 1 // so that the run is searched only once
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
