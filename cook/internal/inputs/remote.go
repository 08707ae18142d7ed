package inputs

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// ErrNoLoader is the error for a file whose loader is not here, or is of another version.
var ErrNoLoader = errors.New("no such loader")

// Remote is the [loaders.Files] of one conversion, which asks for all that it knows.
type Remote struct {
	Ask     func(Question) (Answer, error)
	Loaders loaders.Set

	mu     sync.Mutex
	broken error
}

// Err returns why some question went unanswered, or nil. A loader may have taken that
// for a fault of the file and gone on, so its result is then worthless.
func (r *Remote) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.broken
}

func (r *Remote) ask(kind Kind, file string) (a Answer, loader *loaders.Loader, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken == nil {
		a, r.broken = r.Ask(Question{kind, file})
	}
	if loader = a.Loader(r.Loaders); loader != nil {
		return a, loader, nil
	}
	if a.Format != "" {
		r.broken = fmt.Errorf("%w: %s", ErrNoLoader, strings.TrimSpace(a.Format+" "+a.Tool))
	}
	if a.Failure != nil {
		err = a.Failure.err(AnyRoot)
	}
	return a, nil, cmp.Or(r.broken, err)
}

// Find asks for a file's identity.
func (r *Remote) Find(file string) (asset.Dep, error) {
	a, _, err := r.ask(Identity, file)
	return a.Dep, err
}

// LoaderFor asks for a file's format.
func (r *Remote) LoaderFor(file string) (*loaders.Loader, error) {
	_, loader, err := r.ask(Format, file)
	return loader, err
}

// ReadFile asks for a file's content.
func (r *Remote) ReadFile(file string) ([]byte, error) {
	a, _, err := r.ask(Content, file)
	return a.Data, err
}
