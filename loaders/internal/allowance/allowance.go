// Package allowance bounds what one model file may cost as a whole.
//
// The Bytes limit alone bounds each asset. But a model can compress its arrays, leave
// them implied, and use anything any number of times, so a few bytes could ask for any
// number of the largest assets. Importers therefore charge all that is not in proportion
// to the file, before they allocate it. docs/meshes.md states the rules.
package allowance

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/images"
)

const (
	// wholeFile is how many times the Bytes limit all of a model may decode to.
	wholeFile = 8
	// perByte is what each byte of the model earns, which is about the best that deflate can do.
	perByte = 1000
	// The smallest model may cost the Bytes limit divided by this.
	smallShare = 16

	// most keeps every sum and product here within an int64.
	most = 1 << 52
)

// An Allowance is the account of one import. Each of its errors wraps an
// *asset.LimitError, and must end the import. It is not safe for concurrent use.
type Allowance struct {
	limits asset.Limits
	bytes  int64 // the Bytes limit
	size   int64 // of the model and its side files

	data, pixels, work int64
}

// New returns the allowance of a model file of the given size.
func New(limits asset.Limits, size int) *Allowance {
	over, _ := errors.AsType[*asset.LimitError](limits.CheckBytes(-1)) // which knows the default
	return &Allowance{limits: limits, bytes: min(over.Most, most), size: int64(size)}
}

// Size returns count times each, or if that overflows a size beyond any limit.
func Size(count, each int) int64 { return int64(min(float64(count)*float64(each), most)) }

// Earn counts a side file as part of the model.
func (a *Allowance) Earn(size int) { a.size += int64(size) }

// Data charges bytes that the import will hold.
func (a *Allowance) Data(bytes int64) error {
	a.data += bytes
	if err := a.checkWhole(); err != nil {
		return err
	}
	return a.Work(bytes)
}

// Work charges something that holds no memory, as the bytes that take about as long to make.
func (a *Allowance) Work(bytes int64) error {
	a.work += bytes
	if allowed := a.bytes/smallShare + perByte*a.size; a.work > allowed {
		return fmt.Errorf("the model expands too far for its %d bytes: %w", a.size, &asset.LimitError{Limit: "Bytes", Got: a.work, Most: allowed})
	}
	return nil
}

// Image charges an embedded image by its header. One that cannot be read costs no pixels.
// These are counted apart, since even the largest image may fairly be a few bytes of one colour.
func (a *Allowance) Image(file []byte, name string) error {
	if err := a.Work(int64(len(file))); err != nil {
		return err
	}
	none := a.limits
	none.Bytes = 1
	_, err := images.Decode(file, name, none)
	need, limited := errors.AsType[*asset.LimitError](err)
	switch {
	case !limited:
		return nil
	case need.Limit != "Bytes":
		return err
	}
	if err := a.limits.CheckBytes(need.Got); err != nil {
		return fmt.Errorf("the size of its pixels: %w", err)
	}
	a.pixels += need.Got
	if allowed := a.bytes + perByte*a.size; a.pixels > allowed {
		return fmt.Errorf("the model's images expand too far for its %d bytes: %w", a.size, &asset.LimitError{Limit: "Bytes", Got: a.pixels, Most: allowed})
	}
	return a.checkWhole()
}

func (a *Allowance) checkWhole() error {
	if total, allowed := a.data+a.pixels, wholeFile*a.bytes; total > allowed {
		return fmt.Errorf("the model decodes to over %d times the limit for one asset, so split it: %w",
			wholeFile, &asset.LimitError{Limit: "Bytes", Got: total, Most: allowed})
	}
	return nil
}
