package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
)

// An Error is a fault at one place in the text.
type Error struct {
	Line, Column int    // from 1; columns count characters
	Path         string // empty for the top value and for a syntax error
	Err          error
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Failf ends the visit with an error at v. It does not return.
func (v Value) Failf(format string, args ...any) {
	panic(complaint{errorAt(v.tree.text, int(v.tree.tokens[v.at].start), v.Path(), fmt.Errorf(format, args...))})
}

// Check fails at v unless err is nil.
func (v Value) Check(err error) {
	if err != nil {
		v.Failf("%w", err)
	}
}

// Path returns the way to v, such as "nodes[2].mesh", in printable form. It
// searches from the top, so keep it for messages.
func (v Value) Path() string {
	var path strings.Builder
	holdsV := func(w Value) bool { return v.at < v.tree.tokens[w.at].next }
	for here := (Value{tree: v.tree}); here.at != v.at; {
		if here.Kind() == Array {
			for i, item := range here.Items() {
				if holdsV(item) {
					fmt.Fprintf(&path, "[%d]", i)
					here = item
					break
				}
			}
			continue
		}
		for key, member := range here.written() {
			if holdsV(member) {
				path.WriteString("." + names.Printable(key))
				here = member
				break
			}
		}
	}
	if v.lacked {
		path.WriteString("." + v.lacking)
	}
	return strings.TrimPrefix(path.String(), ".")
}

func errorAt(text []byte, offset int, path string, err error) *Error {
	before := text[:offset]
	line := before[bytes.LastIndexAny(before, "\r\n")+1:]
	breaks := bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
	return &Error{breaks + 1, utf8.RuneCount(line) + 1, path, err}
}

// deepest is the nesting that package json allows, whatever the Depth limit is.
const deepest = 10000

// syntaxError explains text that is not JSON.
func syntaxError(text []byte) error {
	var syntax *json.SyntaxError
	// No JSON holds a NUL, so the offset tells a text that is cut short from a bad last byte.
	if err := json.Unmarshal(append(text[:len(text):len(text)], 0), new(json.RawMessage)); !errors.As(err, &syntax) {
		return err
	}
	offset := min(max(int(syntax.Offset)-1, 0), len(text))
	if strings.HasSuffix(syntax.Error(), "exceeded max depth") {
		return errorAt(text, offset, "", fmt.Errorf("the nesting of the JSON: %w", &asset.LimitError{Limit: "Depth", Got: deepest + 1, Most: deepest}))
	}
	before, rest := bytes.TrimSpace(text[:offset]), text[offset:]
	cause := "not JSON: " + syntax.Error()
	switch {
	case len(rest) == 0 && len(before) == 0:
		cause = "there is no JSON: the text is empty"
	case len(rest) == 0:
		cause = "the JSON ends too soon: the file may be cut short"
	case bytes.HasPrefix(rest, []byte("NaN")) || bytes.HasPrefix(rest, []byte("Infinity")):
		cause = "not JSON: a number is not finite"
	case bytes.HasSuffix(before, []byte(`\`)):
		cause += `: write a backslash as \\, or use /`
	case bytes.HasSuffix(before, []byte(",")) && (rest[0] == ']' || rest[0] == '}'):
		cause += ": remove the comma before it"
	case rest[0] >= utf8.RuneSelf: // of which package json shows only the first byte
		r, _ := utf8.DecodeRune(rest)
		cause = fmt.Sprintf("not JSON: %U %[1]q may only be in a string: use plain spaces and quotation marks", r)
	}
	return errorAt(text, offset, "", errors.New(cause))
}
