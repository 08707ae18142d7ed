package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/quarry/quarry/internal/home"
	"github.com/quarry/quarry/internal/names"
)

const historyLength = 1000

// A lineHistory is the lines that have been typed, in this run and in earlier ones. Each
// is appended to a file at once, so that several consoles can share that.
type lineHistory struct {
	lines []string // the oldest first
	path  string   // "" once it has failed
	err   error
}

func openHistory() *lineHistory {
	path, err := home.Path("history")
	if err != nil {
		return &lineHistory{err: err}
	}
	h := &lineHistory{path: path}
	text, _ := os.ReadFile(h.path) // at first there is none
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && names.Printable(line) == line {
			h.lines = append(h.lines, line)
		}
	}
	if len(h.lines) > 2*historyLength {
		h.lines = h.lines[len(h.lines)-historyLength:]
		h.err = writeWhole(h.path, []byte(strings.Join(h.lines, "\n")+"\n"))
	}
	return h
}

func (h *lineHistory) Len() int { return len(h.lines) }

func (h *lineHistory) At(back int) string { return h.lines[len(h.lines)-1-back] }

func (h *lineHistory) Add(line string) {
	if line = strings.TrimSpace(line); line == "" || (h.Len() > 0 && h.At(0) == line) {
		return
	}
	if h.lines = append(h.lines, line); h.path != "" {
		if h.err = appendLine(h.path, line); h.err != nil {
			h.path = ""
		}
	}
}

func appendLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), home.Private); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

// trouble returns, once, why the history cannot be kept.
func (h *lineHistory) trouble() (err error) {
	if h.err != nil {
		err, h.err = fmt.Errorf("warning: the history is not kept: %w", h.err), nil
	}
	return err
}
