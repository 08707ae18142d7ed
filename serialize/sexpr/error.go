package sexpr

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/quarry/quarry/internal/names"
)

// An Error is a fault at one place in a file.
type Error struct {
	File         string // as the reader was given it
	Line, Column int    // from 1; a column is one character
	Err          error
}

// Error returns "file:line:column: cause".
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %v", names.Printable(e.File), e.Line, e.Column, e.Err)
}

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// A Pos is a place in the text of one [Reader].
type Pos int

// excerpt quotes the start of s for a message.
func excerpt(s string) string {
	const most = 40
	if utf8.RuneCountInString(s) > most {
		s = fmt.Sprintf("%.*s...", most, s)
	}
	return strconv.Quote(s)
}
