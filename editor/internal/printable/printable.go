// Package printable makes an error fit for a terminal, whatever names it holds.
package printable

import (
	"strings"

	"github.com/quarry/quarry/internal/names"
)

// Error returns err, with each line of its text quoted that a terminal would obey instead of showing.
func Error(err error) error {
	if err == nil {
		return nil
	}
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = names.Printable(line)
	}
	if text := strings.Join(lines, "\n"); text != err.Error() {
		return quoted{err, text}
	}
	return err
}

type quoted struct {
	cause error
	text  string
}

func (q quoted) Error() string { return q.text }
func (q quoted) Unwrap() error { return q.cause }
