// Package names holds the one rule by which asset names are spelled and compared.
//
// A name is a root-relative path, optionally followed by '#' and the label of
// a part of that file: "models/table.glb#mesh/Top".
package names

import (
	"encoding/binary"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Split cuts a name into its file and its label. File names may hold '#' too,
// so a label begins at the first '#' that follows an extension and comes before
// a lower-case kind and a slash.
func Split(name string) (file, label string) {
	extension := false
	for i := range len(name) {
		switch name[i] {
		case '.':
			extension = true
		case '/', '\\':
			extension = false
		case '#':
			if extension && startsWithKind(name[i+1:]) {
				return name[:i], name[i+1:]
			}
		}
	}
	return name, ""
}

func startsWithKind(s string) bool {
	kind, _, found := strings.Cut(s, "/")
	return found && kind != "" && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz-") == ""
}

// Join is the inverse of Split.
func Join(file, label string) string {
	if label == "" {
		return file
	}
	return file + "#" + label
}

// Clean returns a path as it is stored: forward slashes, no "." or inner "..", NFC.
func Clean(file string) string {
	return NFC(path.Clean(strings.ReplaceAll(file, `\`, "/")))
}

// Hidden reports whether any step of a cleaned path starts with a dot.
func Hidden(file string) bool { return strings.Contains("/"+Clean(file), "/.") }

// NFC returns s in Unicode normal form C.
func NFC(s string) string {
	if ascii(s) {
		return s
	}
	return norm.NFC.String(s)
}

// Fold returns the form in which names are compared: the path cleaned and fully
// case-folded, and the label with its case kept.
func Fold(name string) string {
	file, label := Split(name)
	folded := FoldPath(file)
	if folded == file && ascii(label) {
		return name
	}
	return Join(folded, NFC(label))
}

// FoldPath is Fold for a name that is known to have no label.
func FoldPath(file string) string {
	file = Clean(file)
	if ascii(file) {
		return strings.ToLower(file)
	}
	return norm.NFC.String(upperCherokee(cases.Fold().String(file)))
}

// upperCherokee mends the one script that Unicode folds to upper case. Package
// cases swaps its letters instead, so that no spelling would equal another.
func upperCherokee(s string) string {
	cherokee := func(r rune) bool { return unicode.Is(unicode.Cherokee, r) }
	if !strings.ContainsFunc(s, cherokee) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if cherokee(r) {
			return unicode.ToUpper(r)
		}
		return r
	}, s)
}

// FolderPrefix returns what the folded names in a folder, and below it, start with.
func FolderPrefix(folder string) string {
	if folded := strings.Trim(FoldPath(folder), "/"); folded != "" && folded != "." {
		return folded + "/"
	}
	return ""
}

// Printable returns s, quoted if it holds anything that a terminal would obey
// instead of showing.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return s
	}
	return strconv.QuoteToGraphic(s)
}

func ascii(s string) bool {
	var all uint64
	if len(s) < 8 {
		for i := range len(s) {
			all |= uint64(s[i])
		}
		return all < utf8.RuneSelf
	}
	for i := 0; i < len(s); i += 8 {
		all |= binary.LittleEndian.Uint64([]byte(s[min(i, len(s)-8):][:8]))
	}
	return all&0x80808080_80808080 == 0
}
