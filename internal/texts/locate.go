package texts

import (
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/token"
)

// Locate returns the place of the first string in a file that equals literal, or
// else of the first that is the same asset name by Quarry's rule. If there is
// none, it returns zeros.
func Locate(data []byte, literal string) (line, column int) {
	text, tokens, _ := token.Scan("", data)
	for _, spell := range [...]func(string) string{func(s string) string { return s }, names.Fold} {
		wanted := spell(literal)
		for _, t := range tokens {
			if t.Kind == token.String && spell(t.Text) == wanted {
				return token.Place(text, t.Start)
			}
		}
	}
	return 0, 0
}
