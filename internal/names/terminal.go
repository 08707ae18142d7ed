package names

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shows reports whether a terminal shows all of s, and obeys none of it.
func shows(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// Printable returns s, quoted if it holds anything that a terminal would obey
// instead of showing.
func Printable(s string) string {
	if shows(s) {
		return s
	}
	return strconv.QuoteToGraphic(s)
}

// ReplaceControls replaces each character that a terminal would obey, and each byte
// that is not UTF-8, with what spell returns for it.
func ReplaceControls(s string, spell func(control string) string) string {
	var safe strings.Builder
	copied := 0
	for at := 0; at < len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		if !unicode.IsGraphic(r) || r == utf8.RuneError && size == 1 {
			safe.WriteString(s[copied:at])
			safe.WriteString(spell(s[at : at+size]))
			copied = at + size
		}
		at += size
	}
	if copied == 0 {
		return s
	}
	return safe.String() + s[copied:]
}

func escapeControl(control string) string {
	quoted := strconv.QuoteToASCII(control)
	return quoted[1 : len(quoted)-1]
}

// Screen returns a text with Go's escapes in place of all controls but tabs and line feeds.
func Screen(text string) string {
	return ReplaceControls(text, func(control string) string {
		if control == "\n" || control == "\t" {
			return control
		}
		return escapeControl(control)
	})
}

// Message returns an error's text with Go's escapes in place of all controls. The only
// line feeds that stay are those between joined errors, so a name cannot forge a line.
func Message(err error) string {
	text := err.Error()
	if !strings.Contains(text, "\n") {
		return ReplaceControls(text, escapeControl)
	}
	causes := []error{errors.Unwrap(err)}
	joined, isJoin := err.(interface{ Unwrap() []error })
	if isJoin {
		causes = joined.Unwrap()
	}
	var safe strings.Builder
	for _, cause := range causes {
		if cause == nil {
			continue
		}
		if before, after, found := strings.Cut(text, cause.Error()); found {
			if !isJoin || before != "\n" {
				before = ReplaceControls(before, escapeControl)
			}
			safe.WriteString(before + Message(cause))
			text = after
		}
	}
	return safe.String() + ReplaceControls(text, escapeControl)
}

// Lines returns an error with a text of several lines, which [Message] keeps apart.
func Lines(text string) error {
	var lines []error
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, errors.New(line))
	}
	return errors.Join(lines...)
}
