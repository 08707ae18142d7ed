package names

import (
	"fmt"
	"strings"
)

// Suggest returns advice to end a message about an unknown word: the known one
// that it most resembles, or else a list of them.
func Suggest(word string, known []string) string {
	const longest = 64
	word = strings.ToLower(word[:min(len(word), longest)])
	best, least := "", 2+len(word)/4
	for _, candidate := range known {
		lower := strings.ToLower(candidate[:min(len(candidate), longest)])
		d := distance(word, lower)
		if len(word) >= 3 && strings.HasPrefix(lower, word) {
			d = min(d, 1)
		}
		if d < least {
			best, least = candidate, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(known) == 0:
		return "there is none"
	case len(known) > longest:
		return fmt.Sprintf("none of the %d is like it", len(known))
	}
	return "expected one of " + Printable(strings.Join(known, ", "))
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(row[j], old[j+1], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
