// Package names holds the one rule by which asset names are spelled and compared.
//
// A name is a root-relative path, optionally followed by '#' and the label of
// a part of that file: "models/table.glb#mesh/Top".
package names

import (
	"encoding/binary"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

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
	var folded []byte
	for rest := file; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		folded, rest = appendFolded(folded, r, rest[:size]), rest[size:]
	}
	return norm.NFC.String(string(folded))
}

// appendFolded appends the full case folding of r, which is spelt char, in a form that
// is yet to be composed. Package cases would bring its tables of languages into every game.
func appendFolded(dst []byte, r rune, char string) []byte {
	form := norm.NFD
	switch {
	case r == 'ß' || r == 'ẞ':
		return append(dst, "ss"...)
	case r == 'ı' || r == utf8.RuneError:
		return append(dst, char...)
	case unicode.Is(unicode.Cherokee, r): // the one script that folds to upper case
		return utf8.AppendRune(dst, unicode.ToUpper(r))
	case r == 'ŉ' || r == 'և' || r == 'ẚ' || 'ﬀ' <= r && r <= 'ﬗ': // ligatures that have case
		form = norm.NFKD
	}
	for _, part := range form.String(char) {
		dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(part)))
	}
	return dst
}

// FolderPrefix returns what the folded names in a folder, and below it, start with.
func FolderPrefix(folder string) string {
	if folded := strings.Trim(FoldPath(folder), "/"); folded != "" && folded != "." {
		return folded + "/"
	}
	return ""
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
