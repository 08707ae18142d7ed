package obj

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders"
)

// weighNodes refuses a text whose o and g statements are beyond the Nodes limit, before they take any memory.
func weighNodes(text string, limits asset.Limits) error {
	if limits.CheckNodes(int64(len(text))) == nil || limits.CheckNodes(countAny(text, "ogOG")) == nil {
		return nil
	}
	var count int64
	for i := 0; i < len(text); i++ {
		for i < len(text)-1 && (text[i] == ' ' || text[i] == '\t') {
			i++
		}
		if c := text[i]; c != '\n' && (c < ' ' || c >= utf8.RuneSelf) {
			i = min(len(text)-len(strings.TrimLeftFunc(text[i:], unicode.IsSpace)), len(text)-1)
		}
		// A keyword that goes on in ASCII, such as "ogre", is another.
		if c := text[i] | ('a' - 'A'); (c == 'o' || c == 'g') && (i == len(text)-1 || !continuesWord(text[i+1])) {
			count++
		}
		for i < len(text) && text[i] != '\n' { // lines are too short for IndexByte to pay
			i++
		}
	}
	if err := limits.CheckNodes(count); err != nil {
		return fmt.Errorf("the objects and groups: %w", err)
	}
	return nil
}

func continuesWord(c byte) bool { return c > ' ' && c < utf8.RuneSelf && c != '\\' }

func countAny(text, letters string) (count int64) {
	for i := range len(letters) {
		count += int64(strings.Count(text, letters[i:i+1]))
	}
	return count
}

// weighCorners refuses a text whose corners alone are beyond the Bytes limit, before they take any memory.
func weighCorners(text string, limits asset.Limits) error {
	size := int64(raw.Size[corner]())
	if limits.CheckBytes(size*countAny(text, " \t")) == nil {
		return nil // a blank comes before each
	}
	var corners int64
	for s := range statements(text) {
		if s.keyword != "f" && s.keyword != "fo" && s.keyword != "l" && s.keyword != "p" {
			continue
		}
		values, blank := s.values(), true
		for i := range len(values) {
			if blank && values[i] > ' ' {
				corners++
			}
			blank = values[i] <= ' '
		}
		if err := limits.CheckBytes(size * corners); err != nil {
			return &loaders.Error{Line: s.line, Err: fmt.Errorf("the size of the corners so far: %w", err)}
		}
	}
	return nil
}
