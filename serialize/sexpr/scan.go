package sexpr

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/internal/token"
)

// endsWord marks the ASCII characters that cannot be part of a word.
var endsWord = func() (table [256]bool) {
	for c := range ' ' {
		table[c] = true
	}
	for _, c := range " ()\";\x7f" {
		table[c] = true
	}
	return table
}()

// startsToken reports whether c is certain to be the first byte of a token, if one may start there.
func startsToken(c byte) bool { return c-'!' <= '~'-'!' && c != ';' }

// eight returns the first eight bytes of s, with the first lowest. It compiles to one load.
func eight(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// peek moves to the next token and returns its first byte, or 0 at the end of the text.
func (r *Reader) peek() byte {
	text, i := r.text, r.at
	if uint(i) < uint(len(text)) && text[i] == ' ' {
		i++
	}
	if uint(i) < uint(len(text)) && startsToken(text[i]) {
		r.at = i
		return text[i]
	}
	return r.peekPastLines()
}

// peekPastLines passes indentation eight bytes at a time.
func (r *Reader) peekPastLines() byte {
	const spaces = 0x20202020_20202020
	for text, i := r.text, r.at; i+8 <= len(text); {
		other := eight(text[i:]) ^ spaces
		if other == 0 {
			i += 8
			continue
		}
		i += bits.TrailingZeros64(other) / 8
		if c := text[i]; startsToken(c) {
			r.at = i
			return c
		} else if c != '\n' && c != '\r' && c != '\t' {
			break
		}
		i++
	}
	return r.peekPastComments()
}

func (r *Reader) peekPastComments() byte {
	for r.skipSpace(); r.at < len(r.text); r.skipSpace() {
		c := r.text[r.at]
		if c < ' ' || c == '\x7f' {
			r.failAt(Pos(r.at), "the control character %U cannot stand here: is this a text file?", c)
		} else if c != ';' {
			return c
		}
		r.scanComment()
	}
	return 0
}

func (r *Reader) skipSpace() {
	r.at = len(r.text) - len(strings.TrimLeftFunc(r.text[r.at:], token.IsSpace))
}

func (r *Reader) scanComment() string {
	comment := r.text[r.at:]
	if end := strings.IndexAny(comment, "\r\n"); end >= 0 {
		comment = comment[:end]
	}
	r.at += len(comment)
	return comment
}

// word returns the word that the reader has reached, without passing it.
func (r *Reader) word() string {
	rest := r.text[r.at:]
	for i := range len(rest) {
		if c := rest[i]; endsWord[c] {
			return rest[:i]
		} else if c >= utf8.RuneSelf {
			if c, _ := utf8.DecodeRuneInString(rest[i:]); token.IsSpace(c) || strings.ContainsRune(token.CurlyQuotes, c) {
				return rest[:i]
			}
		}
	}
	return rest
}

func (r *Reader) scanWord() string {
	word := r.word()
	r.last, r.at = Pos(r.at), r.at+len(word)
	return word
}

// atString reports whether the token that the reader has reached is a string.
func (r *Reader) atString() bool {
	rest := r.text[r.at:]
	c, _ := utf8.DecodeRuneInString(rest)
	return c == '"' || strings.HasPrefix(rest, `#"`) || (c >= utf8.RuneSelf && strings.ContainsRune(token.CurlyQuotes, c))
}

// scanString returns the value of the string that the reader has reached.
func (r *Reader) scanString() (value string) {
	r.last = Pos(r.at)
	rest, size := r.text[r.at:], 0
	switch rest[0] {
	case '"':
		value, size = plainString(rest)
	case '#':
		quoted, _ := strconv.QuotedPrefix(rest[1:])
		var err error
		if value, err = strconv.Unquote(quoted); err != nil {
			r.Failf(`this string is not closed on its line, or has an unknown escape: after #, write a backslash as \\`)
			return ""
		}
		size = 1 + len(quoted)
	default:
		value, size = curlyString(rest)
	}
	if size == 0 {
		r.Failf("this string is not closed on its line%s", unclosedHint(r.scanComment()))
		return ""
	}
	r.at += size
	if r.at < len(r.text) && !endsWord[r.text[r.at]] && r.word() != "" {
		r.Failf(`this string runs into the word after it: is a " missing? Within a string, write one as \"`)
	}
	return value
}

// plainString and curlyString return the string at the start of s, and its size
// in the text, which is 0 if it is not closed.
func plainString(s string) (value string, size int) {
	escapes := false
	for i := 1; i < len(s) && s[i] != '\n' && s[i] != '\r'; i++ {
		switch {
		case s[i] != '"':
		case s[i-1] == '\\':
			escapes = true
		case escapes:
			return strings.ReplaceAll(s[1:i], `\"`, `"`), i + 1
		default:
			return s[1:i], i + 1
		}
	}
	return "", 0
}

func curlyString(s string) (value string, size int) {
	const opening = len("“")
	end := opening + strings.IndexAny(s[opening:], token.CurlyQuotes+"\"\r\n")
	if end < opening || s[end] == '\r' || s[end] == '\n' {
		return "", 0
	}
	_, closing := utf8.DecodeRuneInString(s[end:])
	return s[opening:end], end + closing
}

func unclosedHint(line string) string {
	switch {
	case strings.Contains(line, `\"`):
		return `: \" is a quotation mark, so take the backslash off the end`
	case line[0] == '"' && strings.ContainsAny(line, token.CurlyQuotes):
		return `: end it with a straight ", not a curly one`
	}
	return ""
}
