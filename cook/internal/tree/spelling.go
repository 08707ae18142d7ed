package tree

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// checkSpelling returns why a path on disk, with forward slashes, cannot be an asset's name.
// Archives from Windows leave both faults when they are unpacked elsewhere.
func checkSpelling(name string) error {
	switch {
	case !utf8.ValidString(name):
		return errors.New("its name is not UTF-8: rename it")
	case strings.Contains(name, `\`):
		return errors.New("its name has a backslash, which Quarry reads as a slash: rename it")
	}
	return nil
}
