package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

// print writes a command's result to stdout: value for --json, and else what text writes.
func (in *invocation) print(value any, text func(w io.Writer)) error {
	in.progress.stop()
	w := bufio.NewWriter(in.Stdout)
	if in.json {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(value); err != nil {
			return err
		}
	} else {
		text(w)
	}
	return w.Flush()
}

// say writes a message to stderr for each of the errors, and each that those join.
func (in *invocation) say(prefix string, errs ...error) {
	in.progress.stop()
	for _, line := range messages(errs...) {
		fmt.Fprintln(in.Stderr, prefix+line)
	}
}

// messages returns the distinct lines of errors, fit for a terminal. It never returns nil.
func messages(errs ...error) []string {
	lines, seen := []string{}, map[string]bool{}
	if err := errors.Join(errs...); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			if !seen[line] {
				seen[line], lines = true, append(lines, names.Printable(line))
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
