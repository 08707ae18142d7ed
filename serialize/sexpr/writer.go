package sexpr

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/internal/raw"
)

// A Layout says how one form is written.
type Layout uint8

// The layouts.
const (
	// Inline continues the line, unless an earlier form within the same parent has ended it.
	Inline Layout = iota
	// OwnLine starts a line. Its parent then closes on a line of its own too, so
	// that adding a sibling changes no other line.
	OwnLine
	// Verbatim is Inline for a form of the author's own data, within which
	// [Format] respells no word or number and starts no line.
	Verbatim
)

// A Style chooses the layout of a form from its lower-case keyword and the
// number of forms around it. The nil Style gives the two outermost levels their
// own lines, and keeps (props ...) verbatim.
type Style func(keyword string, depth int) Layout

func plainStyle(keyword string, depth int) Layout {
	switch {
	case keyword == "props":
		return Verbatim
	case depth <= 1:
		return OwnLine
	}
	return Inline
}

// A Writer writes forms in the canonical layout, which [Format] leaves as it is.
// Its first error sticks, and Flush returns it.
type Writer struct {
	out     *bufio.Writer
	style   Style
	open    []writtenForm // the file itself, and then the forms that are not closed yet
	line    lineState
	scratch []byte
	err     error
}

type writtenForm struct {
	verbatim bool
	broken   bool // it spans several lines
}

// lineState says what the current line ends in.
type lineState uint8

const (
	inNothing lineState = iota
	inParenthesis
	inArgument
	inComment
)

// NewWriter returns a Writer of UTF-8 to out.
func NewWriter(out io.Writer, style Style) *Writer {
	if style == nil {
		style = plainStyle
	}
	return &Writer{out: bufio.NewWriterSize(out, 1<<16), style: style, open: []writtenForm{{broken: true}}}
}

// Open starts a form. A name for [Reader.Names] is quoted if it has to be.
func (w *Writer) Open(keyword string) {
	w.parenthesis(keyword)
	if isIdentifier(keyword) {
		w.Word(keyword)
	} else {
		w.Text(keyword)
	}
}

func (w *Writer) parenthesis(keyword string) {
	parent, layout := w.innermost(), Verbatim
	if !parent.verbatim {
		layout = w.style(keyword, len(w.open)-1)
	}
	if layout == OwnLine || parent.broken {
		w.newLine(len(w.open) - 1)
	}
	w.Word("(")
	w.open, w.line = append(w.open, writtenForm{verbatim: layout == Verbatim}), inParenthesis
}

// Close ends the innermost form.
func (w *Writer) Close() {
	broken := w.innermost().broken
	if w.open = w.open[:len(w.open)-1]; broken {
		w.newLine(len(w.open) - 1)
	}
	w.put(")")
	w.line = inArgument
}

// Word writes a word as it is.
func (w *Writer) Word(word string) {
	switch w.line {
	case inComment:
		w.newLine(len(w.open) - 1)
	case inArgument:
		w.put(" ")
	}
	w.put(word)
	w.line = inArgument
}

// Text writes a string, which may hold any bytes.
func (w *Writer) Text(s string) {
	if utf8.ValidString(s) && !strings.HasSuffix(s, `\`) && !strings.ContainsFunc(s, isUnseen) {
		w.Word(`"`)
		w.put(strings.ReplaceAll(s, `"`, `\"`))
		w.put(`"`)
	} else {
		w.Word("#" + strconv.QuoteToGraphic(s))
	}
}

// Bool writes true or false.
func (w *Writer) Bool(b bool) { w.Word(strconv.FormatBool(b)) }

// Int writes an Integer.
func (w *Writer) Int(n int64) { w.Word(strconv.FormatInt(n, 10)) }

// Floats writes each number with the fewest digits that read back exactly.
// One that is not finite is an error.
func (w *Writer) Floats(numbers ...float32) {
	for _, x := range numbers {
		w.Word(raw.String(w.spell(float64(x), 32)))
	}
}

// Float64 is Floats in double precision. It always writes a point or an
// exponent, so that within a Verbatim form the number stays a Float.
func (w *Writer) Float64(x float64) {
	number := raw.String(w.spell(x, 64))
	if w.Word(number); w.innermost().verbatim && !strings.ContainsAny(number, ".e") {
		w.put(".0")
	}
}

// spell returns the canonical spelling of x, which lasts until the next call.
func (w *Writer) spell(x float64, bits int) []byte {
	if x-x != 0 {
		w.Failf("%v is not a finite number", x)
	}
	if size := max(x, -x); size == 0 || (size > 1e-6 && size < 1e20) {
		w.scratch = strconv.AppendFloat(w.scratch[:0], x, 'f', -1, bits)
	} else {
		w.scratch = appendCanonical(w.scratch[:0], strconv.FormatFloat(x, 'e', -1, bits))
	}
	return w.scratch
}

// Failf records an error of the caller's own.
func (w *Writer) Failf(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

// Err returns the first error so far, other than those of the destination.
func (w *Writer) Err() error { return w.err }

// Flush ends the last line and writes what is buffered. Call it once, at the end.
func (w *Writer) Flush() error {
	if w.err != nil {
		return w.err
	}
	w.newLine(0)
	return w.out.Flush()
}

func (w *Writer) innermost() *writtenForm { return &w.open[len(w.open)-1] }

// indentation is the most that a line gets, so that a file's size is linear in its depth.
const indentation = "                                                                "

func (w *Writer) newLine(depth int) {
	if w.line != inNothing {
		w.put("\n")
	}
	w.put(indentation[:min(2*depth, len(indentation))])
	w.innermost().broken, w.line = true, inNothing
}

func (w *Writer) put(s string) { _, _ = w.out.WriteString(s) } // Flush returns the error

func isUnseen(c rune) bool { return !strconv.IsGraphic(c) }

// isIdentifier reports whether s is an ASCII letter followed by letters, digits, '-' and '_'.
func isIdentifier(s string) bool {
	for i := range len(s) {
		c := s[i]
		if letter := (c|('a'-'A'))-'a' < 26; !letter && (i == 0 || (c-'0' > 9 && c != '-' && c != '_')) {
			return false
		}
	}
	return s != ""
}
