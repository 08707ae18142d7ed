// Package inputs is all that a conversion can learn of a project, as questions and
// answers of plain data. So it can run on any machine, and the list of its questions
// is the exact list of its dependencies.
package inputs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/loaders"
)

// A Kind is what a question asks about a file.
type Kind uint8

// The kinds of question.
const (
	Identity Kind = iota // its name as stored, and its ID
	Format               // which loader reads it
	Content              // its bytes
)

// A Question is about one file, which need not exist.
type Question struct {
	Kind Kind
	File string
}

// About returns the questions that every conversion of a file asks.
func About(file string) []Question {
	return []Question{{Identity, file}, {Format, file}, {Content, file}}
}

// An Answer has the field that its question asks for, or a Failure.
type Answer struct {
	Dep     asset.Dep
	Format  string // as FormatOf gives it
	Tool    string // with Format: the outside program that the loader runs, if any
	Vouched bool   // whether Tool is known to be the one on this machine
	Data    []byte
	Failure *Message
}

// A Digest identifies an answer. That of a file's content is its SHA-256.
type Digest = [sha256.Size]byte

// Digest returns the digest of an answer to q.
func (a Answer) Digest(q Question) Digest {
	if q.Kind == Content && a.Failure == nil {
		return sha256.Sum256(a.Data)
	}
	return wire.Hash(a)
}

// An Input is a question, and what the answer was.
type Input struct {
	Question
	Digest Digest
}

// Ask answers a question. An error means that there is no answer to be had.
type Ask func(context.Context, Question) (Answer, error)

// FormatOf names a loader and its version. For nil it is empty.
func FormatOf(l *loaders.Loader) string {
	if l == nil {
		return ""
	}
	return fmt.Sprintf("%s %d %s", l.Name, l.Version, l.Extensions)
}

func toolOf(l *loaders.Loader) string {
	if l == nil || l.Tool == nil {
		return ""
	}
	return l.Tool()
}

// Loader returns the one that an answer names, or nil if the set lacks it or this machine its tool.
func (a Answer) Loader(set loaders.Set) *loaders.Loader {
	for _, l := range slices.Backward(set) {
		if a.Format != "" && FormatOf(l) == a.Format && (a.Vouched || toolOf(l) == a.Tool) {
			return l
		}
	}
	return nil
}

// From answers a question from the files of a project, whose root is as given.
func From(files loaders.Files, root string, q Question) (a Answer) {
	var err error
	switch q.Kind {
	case Identity:
		a.Dep, err = files.Find(q.File)
	case Format:
		var l *loaders.Loader
		l, err = files.LoaderFor(q.File)
		a.Format, a.Tool = FormatOf(l), toolOf(l)
	case Content:
		a.Data, err = files.ReadFile(q.File)
	default:
		err = wire.ErrMalformed
	}
	if err != nil {
		return Answer{Failure: new(messageOf(err, root))}
	}
	return a
}
