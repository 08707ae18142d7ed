package console

import (
	"strings"
	"unicode"
)

// An ending says how a line ends, for completion.
type ending struct {
	start int  // of the word that is being typed; the line's length if none is
	open  bool // whether that word's quote has yet to be closed
}

// split cuts a line at spaces. A word that begins with a quote, of either kind, runs to the
// next such quote that is not doubled. A backslash is no escape, since paths have them.
func split(line string) (words []string, last ending) {
	for rest := line; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		if last.start = len(line) - len(rest); rest == "" {
			return words, last
		}
		var word string
		if isQuote(rest[0]) {
			word, rest, last.open = cutQuoted(rest)
		} else {
			end := strings.IndexFunc(rest+" ", unicode.IsSpace)
			word, rest = rest[:end], rest[end:]
		}
		if words = append(words, word); rest == "" {
			return words, last
		}
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func cutQuoted(text string) (word, rest string, open bool) {
	quote := text[:1]
	for rest = text; ; word += quote {
		piece, after, closed := strings.Cut(rest[1:], quote)
		if word, rest = word+piece, after; !strings.HasPrefix(rest, quote) {
			return word, rest, !closed
		}
	}
}

// spell returns a word as split would read it. Unless it is whole, any quote is left open.
func spell(word string, whole bool) string {
	if word != "" && (isQuote(word[0]) || strings.ContainsFunc(word, unicode.IsSpace)) {
		if word = `"` + strings.ReplaceAll(word, `"`, `""`); whole {
			word += `"`
		}
	}
	return word
}
