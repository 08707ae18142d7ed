// Package token is a text file as a list of tokens, comments among them. Package sexpr makes
// and lays out such lists, and package texts edits files by them.
package token

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Package sexpr sets these when it is initialised.
var (
	// Scan returns a file's decoded text and its tokens: all of them, or with a *sexpr.Error those
	// that precede its first fault.
	Scan func(file string, data []byte) (text string, tokens []Token, err error)
	// LayOut writes tokens in canonical form, in a sexpr.Style.
	LayOut func(tokens []Token, style any) ([]byte, error)
)

// A Token is one piece of a file that is read without knowing its keywords.
type Token struct {
	Text       string // a string's value; otherwise as it is spelled
	Start, End int    // in the decoded text
	Kind       Kind
	Breaks     uint8 // the ends of lines since the token before, up to 2
}

// A Kind is a sexpr.Kind, or Comment.
type Kind uint8

// The kinds of token.
const (
	End  Kind = iota // a )
	Form             // a (
	String
	Integer
	Float
	Word
	Comment
)

// Keyword returns, in lower case, the keyword or the name of the form that tokens start with.
func Keyword(tokens []Token) string {
	for _, t := range tokens[1:] {
		if t.Kind == Word || t.Kind == String {
			return strings.ToLower(t.Text)
		} else if t.Kind != Comment {
			break
		}
	}
	return ""
}

// Deepest bounds nesting whatever the limits say, so that a reader may recurse
// for each form without overflowing a goroutine's stack.
const Deepest = 1 << 18

// CurlyQuotes are what word processors put around a string. Any of them starts or ends one.
const CurlyQuotes = "“”„"

// IsSpace includes what arrives unseen with pasted text, and the DOS end-of-file mark.
func IsSpace(c rune) bool {
	return unicode.IsSpace(c) || c == '\uFEFF' || c == '\u200B' || c == '\x1A'
}

// Place returns the line and the column of an offset, from 1. LF, CRLF and CR each end a line.
func Place(text string, offset int) (line, column int) {
	before := text[:offset]
	line = 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return line, 1 + utf8.RuneCountInString(before[strings.LastIndexAny(before, "\r\n")+1:])
}
