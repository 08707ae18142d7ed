package text

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/token"
)

const (
	// many is the most rows that get memory on the strength of a guess.
	many = 1 << 20
	// shortestItem is the fewest bytes that add one to a count of a census.
	shortestItem = len(`""`)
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

// A census counts what the Nodes limit bounds in a sound scene, many times faster than
// reading it would, and in no memory. It leaves out the root, and what other files add.
type census struct {
	rows, attachments int
	trimmings         int // tags, properties, material overrides, tracks, parameters and moves
}

// check refuses only a large scene. A smaller one fails at the very row, or when it is spawned.
func (c census) check(limits asset.Limits) error {
	for _, count := range [...]struct {
		of string
		n  int
	}{{"nodes", c.rows}, {"attachments", c.attachments}, {"tags, properties, materials, clips and moves", c.trimmings}} {
		if err := limits.CheckNodes(int64(count.n)); err != nil && count.n >= many {
			return fmt.Errorf("too many %s: %w", count.of, err)
		}
	}
	return nil
}

// A role is what a form holds, as far as a census cares.
type role uint8

const (
	holdsNothing role = iota
	holdsScene
	holdsRows
	holdsMaterials
	holdsMachine
	holdsNames
	holdsTags
)

func takeCensus(data []byte) (c census) {
	text, _ := token.Decode(data)
	within, outer := holdsScene, []role(nil)
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '(':
			if len(outer) > token.Deepest {
				return c
			}
			var word [len("transforms")]byte
			n := 0
			if i++; i < len(text) && text[i] == ' ' {
				i++
			}
			if i < len(text) && !isLetter(text[i]) {
				i = pastBlanks(text, i)
			}
			for ; n < len(word) && i+n < len(text) && isLetter(text[i+n]); n++ {
				word[n] = text[i+n] | lowerCase
			}
			outer, i = append(outer, within), i+n-1
			within = c.enter(within, word[:n])
		case b == ')' && len(outer) > 0:
			within, outer = outer[len(outer)-1], outer[:len(outer)-1]
		case b == ';':
			i = pastBlanks(text, i) - 1
		case b == '"' || b == token.CurlyQuotes[0] && startsCurly(text[i:]):
			if i = stringEnd(text, i); within == holdsTags {
				c.trimmings++
			}
		}
	}
	return c
}

// enter counts a form, and returns its role.
func (c *census) enter(within role, keyword []byte) role {
	switch within {
	case holdsScene:
		return holdsRows
	case holdsRows:
		switch string(keyword) {
		case "transform", "prefab", "instance", "at":
			c.rows++
			return holdsRows
		case "mesh", "meshes":
			c.attachments++
			return holdsMaterials
		case "light", "camera", "collider", "audio", "video", "script", "asset":
			c.attachments++
		case "material":
			c.attachments++
			c.trimmings++
		case "play", "move":
			c.trimmings++
		case "animgraph":
			return holdsMachine
		case "props":
			return holdsNames
		case "tags":
			return holdsTags
		}
	case holdsMaterials:
		if string(keyword) == "material" {
			c.trimmings++
		}
	case holdsMachine:
		if string(keyword) == "parameters" {
			return holdsNames
		}
	case holdsNames:
		c.trimmings++
	}
	return holdsNothing
}

const lowerCase = 'a' - 'A'

func isLetter(c byte) bool { return (c|lowerCase)-'a' < 26 }

func startsCurly(text string) bool {
	c, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(token.CurlyQuotes, c)
}

// pastBlanks returns the first place from i on that is neither space nor comment.
func pastBlanks(text string, i int) int {
	for comment := false; i < len(text); {
		c, size := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRuneInString(text[i:])
		}
		if comment = c == ';' || comment && c != '\n' && c != '\r'; !comment && c != ' ' && !token.IsSpace(c) {
			break
		}
		i += size
	}
	return i
}

// stringEnd returns the place of the last byte of the string that a quotation mark at i starts.
func stringEnd(text string, i int) int {
	if text[i] != '"' {
		for i += len("“"); i < len(text) && text[i] != '"'; i++ {
			if text[i] == token.CurlyQuotes[0] && startsCurly(text[i:]) {
				return i + len("”") - 1
			}
		}
		return i
	}
	escapes := i > 0 && text[i-1] == '#'
	for i++; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' && (escapes || strings.HasPrefix(text[i+1:], `"`)) {
			i++
		}
	}
	return i
}
