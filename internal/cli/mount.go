package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// pakFlags name the pak that a command reads.
type pakFlags struct {
	Pak  string   `arg:"" name:"pak" help:"The pak."`
	Base []string `sep:"none" placeholder:"PAK" help:"A pak to mount below it, such as the base of a patch. Repeatable, the lowest first."`
}

func (f *pakFlags) paths() []string { return append(slices.Clip(f.Base), f.Pak) }

func (f *pakFlags) mount(in *invocation) (*db.DB, error) {
	options := db.Options{}
	options.Jobs.NoPin = true
	d, err := in.mount(options, f.paths())
	if err != nil && len(f.Base) == 0 {
		if r, _ := readIndex(f.Pak); r != nil {
			if _, isPatch := r.Base(); isPatch {
				err = fmt.Errorf("%w: give that pak with --base", err)
			}
		}
	}
	return d, err
}

// mount returns a database that has the paks, for the caller to close.
func (in *invocation) mount(o db.Options, paks []string) (*db.DB, error) {
	o.Registry = in.Registry
	d, err := db.Open(o)
	if err != nil {
		return nil, err
	}
	for _, path := range paks {
		if err := d.Mount(path); err != nil {
			d.Close()
			return nil, err
		}
	}
	return d, nil
}

// readIndex returns a closed reader of a pak, which can tell all but its bulk data.
func readIndex(path string) (*pak.Reader, error) {
	r, err := pak.Open(path, pak.Options{})
	if err != nil {
		return nil, err
	}
	return r, r.Close()
}

// mainAsset returns the name of the pak's main asset, or "" if it has none.
// A patch that has none takes that of the pak below it.
func (f *pakFlags) mainAsset() (string, error) {
	for _, path := range slices.Backward(f.paths()) {
		r, err := readIndex(path)
		if err != nil {
			return "", err
		}
		if main, ok := r.Main(); ok {
			return main.Dep().Name, nil
		}
		if _, isPatch := r.Base(); !isPatch {
			break
		}
	}
	return "", nil
}

// find is Find, with advice if there is no such asset.
func find(d *db.DB, name string) (handle.Handle, error) {
	h, err := d.Find(name)
	if chain, ok := errors.AsType[*db.ChainError](err); !ok || len(chain.Chain) > 1 || !errors.Is(err, db.ErrNotFound) {
		return h, err
	}
	var known []string
	for _, info := range d.List("", "") {
		known = append(known, info.Name)
	}
	advice := "it is empty"
	if known != nil {
		advice = facts.Advice(name, known)
	}
	paks := d.Mounts()
	return 0, fmt.Errorf("%s has no asset %q (quarry ls lists them): %s", names.Printable(paks[len(paks)-1]), name, advice)
}
