package sexpr

import (
	"fmt"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/token"
)

// A Reader goes through one file from start to end. Range over [Reader.Forms]
// and, for each form, read its arguments in order and then range over its forms.
//
// The first error sticks: from then on loops end, reads give zero values and
// further failures are dropped, so check [Reader.Err] once, at the end.
// A copy of a Reader is independent of it, and so can look ahead.
type Reader struct {
	file    string
	text    string
	limits  asset.Limits
	at      int // the next byte to read
	last    Pos // where the token that was read last starts
	form    openForm
	allowed int    // the greatest depth that has been checked against the limits
	taken   uint64 // a bit for each keyword that Vectors has read ahead of Forms
	err     error
}

// An openForm is the form whose arguments are being read. At four words, it stays in registers.
type openForm struct {
	keyword string
	start   Pos
	depth   int // 0 outside any form
}

// NewReader returns a reader of a file's bytes, which must not change while it
// is in use. They may be UTF-8, UTF-16, UTF-32 or Windows-1252. The file's name
// is for errors, and limits bound its nesting.
func NewReader(file string, data []byte, limits asset.Limits) *Reader {
	text, err := token.Decode(data)
	r := &Reader{file: file, text: text, limits: limits}
	r.FailAt(Pos(len(text)), err)
	return r
}

// Err returns the first error, which is an [*Error], or nil.
func (r *Reader) Err() error { return r.err }

// Pos returns the place of the keyword or argument that was read last.
func (r *Reader) Pos() Pos { return r.last }

// Failf records an error at the keyword or argument that was read last.
func (r *Reader) Failf(format string, args ...any) { r.failAt(r.last, format, args...) }

// FailAt records an error at an earlier place. It does nothing if err is nil.
func (r *Reader) FailAt(p Pos, err error) {
	if err != nil && r.err == nil {
		line, column := token.Place(r.text, int(p))
		r.err = &Error{r.file, line, column, err}
		r.text, r.at = "", 0 // every read now finds the end
	}
}

func (r *Reader) failAt(p Pos, format string, args ...any) {
	if r.err == nil {
		r.FailAt(p, fmt.Errorf(format, args...))
	}
}

// A Kind is a sort of argument.
type Kind uint8

// The kinds of argument.
const (
	End     Kind = iota // there are no more
	Form                // (keyword ...)
	String              // "text"
	Integer             // -12
	Float               // a number with a point or an exponent
	Word                // anything else
)

// Next says what kind of argument comes next, without reading it.
func (r *Reader) Next() Kind {
	switch c := r.peek(); {
	case c == 0 || c == ')':
		return End
	case c == '(':
		return Form
	case c == '"' || r.atString():
		return String
	}
	_, kind := splitNumber(r.word())
	return kind
}

// AtEnd reports whether the open form has no more arguments.
func (r *Reader) AtEnd() bool {
	c := r.peek()
	return c == 0 || c == ')'
}

// Text reads a string.
func (r *Reader) Text() string { return strings.Clone(r.Borrow()) }

// Borrow is Text without the copy: the result may share memory with the file's bytes.
func (r *Reader) Borrow() string {
	switch r.Next() {
	case String:
		return r.scanString()
	case End, Form:
		r.expected("a string", "")
	default:
		r.expected("a string", `: put it between double quotes, "like this"`)
	}
	return ""
}

// Word reads a word, a number or a string as it is spelled, for the caller to
// parse: 64MiB, say. [Format] may change its case.
func (r *Reader) Word() string {
	switch r.Next() {
	case String:
		return r.Text()
	case End, Form:
		r.expected("a value", "")
		return ""
	}
	return strings.Clone(r.scanWord())
}

// Choice reads one of a set of words, and returns its number within the set.
func (r *Reader) Choice(k *Keywords) int {
	if kind := r.Next(); kind == End || kind == Form {
		r.expected("one of "+strings.Join(k.words, ", "), "")
	}
	word := r.Word()
	i := k.index(word)
	if i < 0 {
		r.Failf("unknown word %s in %s: %s", excerpt(word), r.within(), names.Suggest(word, k.words))
	}
	return max(i, 0)
}

var booleans = NewKeywords("false", "true")

// Bool reads true or false. At the end of a form it gives true, so that (flag) means (flag true).
func (r *Reader) Bool() bool { return r.AtEnd() || r.Choice(booleans) == 1 }

// ID reads a UUID, with or without quotes.
func (r *Reader) ID() handle.ID {
	word := r.Word()
	id, err := handle.ParseID(word)
	if err != nil {
		r.Failf("%s is not a UUID, such as 123e4567-e89b-42d3-a456-426614174000", excerpt(word))
	}
	return id
}

// within names the open form for a message.
func (r *Reader) within() string {
	if r.form.depth == 0 {
		return "the file"
	}
	return "(" + names.Printable(r.form.keyword) + ")"
}

// expected fails at the next token, which is not what the open form needs.
func (r *Reader) expected(what, hint string) {
	if r.peek() == 0 && r.form.depth > 0 {
		r.failAt(r.form.start, "the file ends before %s is closed: a ) is missing", r.within())
	}
	r.failAt(Pos(r.at), "%s needs %s here, not %s%s", r.within(), what, r.describeNext(), hint)
}

func (r *Reader) describeNext() string {
	switch r.Next() {
	case End:
		return "its end"
	case Form:
		return "a ("
	case String:
		return "a string"
	}
	return excerpt(r.word())
}
