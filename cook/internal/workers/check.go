package workers

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// Answers reports whether a product has the shape that a job's must have. It is cheap.
func (p *Product) Answers(job convert.Job) bool {
	switch {
	case job.IDsOnly:
		return len(p.Assets) == 0 && !p.NeedsUsage
	case p.NeedsUsage:
		return len(p.Assets) == 0 && job.Usage == nil // or the build would ask again for ever
	}
	return len(p.Assets) > 0 && !slices.ContainsFunc(p.Assets, func(e *pak.Encoded) bool { return e == nil || len(e.Stored) != len(e.Parts) })
}

// Verify is Answers for a product from another machine. It also checks names, and every
// byte as quarry verify would, so that nothing unsound gets into a pak or a cache.
func (p *Product) Verify(order Order, registry *asset.Registry) error {
	if !p.Answers(order.Job) {
		return errors.New("it does not answer the job")
	}
	var file memoryFile
	w := pak.NewWriter(&file)
	for _, e := range p.Assets {
		if file, _ := names.Split(e.Head.Name); names.FoldPath(file) != names.FoldPath(order.Job.File) {
			return fmt.Errorf("%v is no part of that file", e.Head.Dep())
		}
		for i, part := range e.Parts { // the writer passes over one that claims to be like an earlier one
			if err := part.Check(e.Stored[i]); err != nil {
				return fmt.Errorf("%v: %w", e.Head.Dep(), err)
			}
		}
		if err := w.Add(e); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	r, err := pak.NewReader(bytes.NewReader(file), int64(len(file)), "its assets", pak.Options{Limits: order.Limits})
	if err != nil {
		return err
	}
	return r.Verify(registry)
}

type memoryFile []byte

func (f *memoryFile) WriteAt(data []byte, offset int64) (int, error) {
	*f = append(*f, make([]byte, max(int(offset)+len(data)-len(*f), 0))...)
	return copy((*f)[offset:], data), nil
}
