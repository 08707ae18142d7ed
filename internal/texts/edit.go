package texts

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/quarry/quarry/internal/charset"
	"github.com/quarry/quarry/internal/token"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A Literal is one string of a file, and where it stands.
type Literal struct {
	Value string
	Forms []string // the keywords of the forms around it, in lower case, the innermost last
	Index int      // how many strings precede it within that form
}

// Rewrite gives each string of a file the value that change returns for it. All other
// bytes stay as they are, in the file's encoding. Change must not keep the literal's
// Forms. The error is an [*sexpr.Error].
func Rewrite(file string, data []byte, change func(Literal) string) ([]byte, error) {
	text, tokens, err := token.Scan(file, data)
	if err != nil {
		return nil, err
	}
	var edits []edit
	var forms []string
	var counts []int
	for i, t := range tokens {
		switch inner := len(forms) - 1; t.Kind {
		case token.Form:
			forms, counts = append(forms, keywordAfter(tokens, i)), append(counts, 0)
		case token.End:
			forms, counts = forms[:inner], counts[:inner]
		case token.String:
			if value := change(Literal{t.Text, forms, counts[inner]}); value != t.Text {
				gap := "" // so that a # cannot join the token before, nor that one's # the new string
				if before := tokens[i-1]; before.End == t.Start && before.Kind != token.Form && before.Kind != token.End {
					gap = " "
				}
				edits = append(edits, edit{t.Start, t.End, gap + quote(value), gap + "#" + strconv.QuoteToASCII(value)})
			}
			counts[inner]++
		}
	}
	return applyEdits(file, data, text, edits)
}

// Insert adds a form, which must be ASCII, to a file: first within the outermost form
// that has the keyword, or else on a line of its own at the end. All other bytes stay
// as they are, in the file's encoding. The error is an [*sexpr.Error].
func Insert(file string, data []byte, keyword, form string) ([]byte, error) {
	text, tokens, err := token.Scan(file, data)
	if err != nil {
		return nil, err
	}
	depth := 0
	for i, t := range tokens {
		switch t.Kind {
		case token.End:
			depth--
		case token.Form:
			if depth++; depth == 1 && keywordAfter(tokens, i) == keyword {
				word := tokens[i+slices.IndexFunc(tokens[i:], func(t token.Token) bool { return t.Kind == token.Word })]
				at := word.End
				return applyEdits(file, data, text, []edit{{at, at, " " + form, " " + form}})
			}
		}
	}
	lineEnd := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	if form += lineEnd; text != "" && !strings.HasSuffix(text, "\n") {
		form = lineEnd + form
	}
	return applyEdits(file, data, text, []edit{{len(text), len(text), form, form}})
}

// SavedLike returns a newly written text with the line ends, the encoding and the byte-order mark
// of the file that it replaces. If that encoding cannot hold it, it stays UTF-8.
func SavedLike(text, previous []byte) []byte {
	old, err := token.Decode(previous)
	if err != nil {
		return text
	}
	if strings.Contains(old, "\r\n") {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	encoded := encodeLike(previous, old, string(text))
	if again, err := token.Decode(encoded); err == nil && again == string(text) {
		return encoded
	}
	return text
}

// keywordAfter returns the keyword of the form that token i opens, or "" if it has none.
func keywordAfter(tokens []token.Token, i int) string {
	for i++; tokens[i].Kind == token.Comment; {
		i++
	}
	if tokens[i].Kind != token.Word {
		return ""
	}
	return strings.ToLower(tokens[i].Text)
}

func quote(value string) string {
	var quoted strings.Builder
	w := sexpr.NewWriter(&quoted, nil)
	w.Text(value)
	_ = w.Flush() // a Builder takes everything
	return strings.TrimSpace(quoted.String())
}

// An edit replaces a span of the decoded text. Ascii means the same as text, for a
// file whose encoding cannot hold that.
type edit struct {
	start, end  int
	text, ascii string
}

// applyEdits returns the file that has text with the edits made, encoded as data is.
func applyEdits(file string, data []byte, text string, edits []edit) ([]byte, error) {
	if len(edits) == 0 {
		return data, nil
	}
	var plain, ascii strings.Builder
	at := 0
	for _, e := range edits {
		plain.WriteString(text[at:e.start] + e.text)
		ascii.WriteString(text[at:e.start] + e.ascii)
		at = e.end
	}
	for _, wanted := range [...]string{plain.String() + text[at:], ascii.String() + text[at:]} {
		edited := encodeLike(data, text, wanted)
		if again, err := token.Decode(edited); err == nil && again == wanted {
			return edited, nil
		}
	}
	return nil, &sexpr.Error{File: file, Line: 1, Column: 1, Err: errors.New("it cannot be changed in its encoding: save it as UTF-8")}
}

// encodeLike encodes text as data encodes old, after the same byte-order mark if that has
// one. It returns nil for text that the encoding cannot hold.
func encodeLike(data []byte, old, text string) []byte {
	encoders := []func(string) ([]byte, bool){func(s string) ([]byte, bool) { return []byte(s), true }, charset.ToWestern}
	if wide := charset.Wide(data); wide != nil {
		encoders = append(encoders, func(s string) ([]byte, bool) {
			encoded, err := wide.NewEncoder().Bytes([]byte(s))
			return encoded, err == nil
		})
	}
	const longestMark = 4
	for _, encode := range encoders {
		body, fits := encode(old)
		if mark, ok := bytes.CutSuffix(data, body); fits && ok && len(mark) <= longestMark {
			if body, fits = encode(text); fits {
				return slices.Concat(mark, body)
			}
			break
		}
	}
	return nil
}
