package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf16"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

// print writes a command's result to stdout: value for --json, and else what text writes.
// No control gets past it, but text must use names.Printable to keep a name on its line.
func (in *invocation) print(value any, text func(w io.Writer)) error {
	in.progress.stop()
	var result strings.Builder
	screen := names.Screen
	if in.json {
		encoder := json.NewEncoder(&result)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(value); err != nil {
			return err
		}
		screen = screenJSON
	} else {
		text(&result)
	}
	if result.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(in.Stdout, screen(result.String()))
	return err
}

// screenJSON escapes the controls that JSON allows in a string, such as C1 and the bidi overrides.
func screenJSON(text string) string {
	return names.ReplaceControls(text, func(control string) (escaped string) {
		if control == "\n" {
			return control
		}
		for _, unit := range utf16.Encode([]rune(control)) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}

// say writes a message to stderr for each of the errors, and each that those join.
func (in *invocation) say(prefix string, errs ...error) {
	in.progress.stop()
	writeErrors(in.Stderr, prefix, errs...)
}

func writeErrors(w io.Writer, prefix string, errs ...error) {
	for _, line := range messages(errs...) {
		fmt.Fprintln(w, prefix+line)
	}
}

// messages returns the distinct lines of errors, fit for a terminal. It never returns nil.
func messages(errs ...error) []string {
	lines, seen := []string{}, map[string]bool{}
	if err := errors.Join(errs...); err != nil {
		for line := range strings.SplitSeq(names.Message(err), "\n") {
			if !seen[line] {
				seen[line], lines = true, append(lines, line)
			}
		}
	}
	return lines
}

// about puts a file's name before an error, in place of the OS's own way to say it.
func about(file string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", names.Printable(file), err)
}

// size returns a number of bytes, rounded for people to read.
func size(bytes int64) string { return profile.Bytes(bytes).String() }

// count returns a number with its noun, which must have a regular plural.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
