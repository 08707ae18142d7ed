package inputs

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// AnyRoot stands for the project's root in messages, so that they hold wherever it is.
const AnyRoot = "‹root›"

func mention(root string) string { return "project root " + names.Printable(root) }

// A Message is an error as plain data.
type Message struct {
	File         string // empty unless it is a *loaders.Error
	Line, Column int
	Text         string
	Missing      bool // whether it is an fs.ErrNotExist

	original error `wire:"-"`
}

func messageOf(err error, root string) Message {
	m := Message{Missing: errors.Is(err, fs.ErrNotExist), original: err}
	if placed, ok := err.(*loaders.Error); ok && placed.File != "" && placed.Err != nil { //nolint:errorlint // only the outermost starts the text
		m.File, m.Line, m.Column, err = placed.File, placed.Line, placed.Column, placed.Err
	}
	m.Text = strings.ReplaceAll(names.Message(err), mention(root), mention(AnyRoot))
	return m
}

// Messages returns the errors of a conversion, and those that they join, as plain data.
func Messages(root string, errs ...error) (messages []Message) {
	for _, err := range errs {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			messages = append(messages, Messages(root, joined.Unwrap()...)...)
		} else if err != nil {
			messages = append(messages, messageOf(err, root))
		}
	}
	return messages
}

// Errors is the inverse of Messages, for a project at any root.
func Errors(root string, messages []Message) (errs []error) {
	for _, m := range messages {
		errs = append(errs, m.err(root))
	}
	return errs
}

func (m Message) err(root string) error {
	if m.original != nil && !strings.Contains(m.Text, AnyRoot) {
		return m.original
	}
	err := &recalled{names.Lines(strings.ReplaceAll(m.Text, mention(AnyRoot), mention(root))), m.Missing}
	if m.File == "" {
		return err
	}
	return &loaders.Error{File: m.File, Line: m.Line, Column: m.Column, Err: err}
}

type recalled struct {
	error
	missing bool
}

func (e *recalled) Unwrap() error        { return e.error }
func (e *recalled) Is(target error) bool { return e.missing && target == fs.ErrNotExist }
