package token

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/internal/charset"
	"github.com/quarry/quarry/internal/raw"
)

// Decode returns a file's text as UTF-8, in place if it is that already.
// With an error, it returns the text that precedes the fault.
func Decode(data []byte) (string, error) {
	narrow, intact := charset.Narrow(data)
	text := raw.String(narrow)
	if !intact {
		before, _, _ := strings.Cut(text, string(utf8.RuneError))
		return before, errors.New("the UTF-16 or UTF-32 text is damaged or cut short: save the file as UTF-8")
	}
	// Even in a comment, this could make a rewritten file pass for UTF-16.
	if before, _, found := strings.Cut(text, "\x00"); found {
		return before, errors.New("the control character U+0000 cannot stand here: is this a text file?")
	}
	switch {
	case utf8.ValidString(text):
		return text, nil
	case isWestern(text):
		return raw.String(charset.Mend(narrow)), nil
	}
	valid := 0
	for {
		c, size := utf8.DecodeRuneInString(text[valid:])
		if c == utf8.RuneError && size == 1 {
			return text[:valid], errors.New("this is not UTF-8, UTF-16 or Windows-1252 text: save the file as UTF-8")
		}
		valid += size
	}
}

// isWestern reports whether text that is not UTF-8 can be taken for Windows-1252.
// It cannot if it is partly UTF-8, or has the runs of high bytes that the code
// pages of other scripts produce.
func isWestern(text string) bool {
	const longestRun = 3
	run := 0
	for i := range len(text) {
		if run++; text[i] < utf8.RuneSelf || text[i] == noBreakSpace {
			run = 0
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		if size > 1 || run > longestRun || charset.Western(text[i]) == utf8.RuneError {
			return false
		}
	}
	return true
}

const noBreakSpace = 0xA0
