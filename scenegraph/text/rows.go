package text

import (
	"bytes"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/token"
)

const (
	// manyRows is the most that get memory on the strength of a guess.
	manyRows    = 1 << 20
	shortestRow = len(`(at"")`)
)

// guessRows estimates a scene's rows, a little generously, from samples of its text.
func guessRows(data []byte) (rows int) {
	const sample, apart = 2 << 10, 32
	for part := range slices.Chunk(data, sample*apart) {
		start := part[:min(len(part), sample)]
		rows += (bytes.Count(start, []byte("(transform")) + bytes.Count(start, []byte("(prefab"))) * len(part) / len(start)
	}
	return 1 + rows + rows/16
}

// countRows returns how many rows a sound scene has besides its root, without keeping any. It
// misses a keyword that is spaced off, and stops at a curly quotation mark that is not within a
// string or a comment; reading holds those to the limit as it comes to them.
func countRows(data []byte) (rows int) {
	text, _ := token.Decode(data)
	depth, named := 0, 0 // named is the depth of the form whose own are headed by the author's names
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ';':
			for i < len(text) && text[i] != '\n' && text[i] != '\r' {
				i++
			}
		case '"':
			i = stringEnd(text, i)
		case ')':
			if depth--; depth < named {
				named = 0
			}
		case '(':
			start := i + 1
			for i+1 < len(text) && (text[i+1]|('a'-'A'))-'a' < 26 {
				i++
			}
			depth++
			switch word := text[start : i+1]; {
			case named > 0 || depth == 1:
			case word == "transform" || word == "at" || isAny(word, "transform", "at", "prefab", "instance"):
				rows++
			case word == "" || isAny(word, "props", "parameters"):
				named = depth
			}
		case "“"[0]:
			if strings.HasPrefix(text[i:], "“") || strings.HasPrefix(text[i:], "”") || strings.HasPrefix(text[i:], "„") {
				return rows
			}
		}
	}
	return rows
}

// stringEnd returns the place of the quotation mark that ends the string which one at i starts.
func stringEnd(text string, i int) int {
	escapes := i > 0 && text[i-1] == '#'
	for i++; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' && (escapes || strings.HasPrefix(text[i+1:], `"`)) {
			i++
		}
	}
	return i
}

func isAny(word string, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(k string) bool { return len(k) == len(word) && strings.EqualFold(k, word) })
}
