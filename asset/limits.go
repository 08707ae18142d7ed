package asset

import (
	"cmp"
	"fmt"

	"github.com/quarry/quarry/handle"
)

// Limits bound what input may make Quarry allocate. A zero field means its default.
type Limits struct {
	Assets    int64 // live assets and nodes in a database; default and most 2^26
	Nodes     int64 // nodes, or attachments, or tags and the like, in a scene with its prefabs expanded; default 2^24
	Depth     int64 // nesting of a hierarchy, a text or dependencies; default 65,536
	ImageSide int64 // pixels along one side of an image; default 16,384
	Bytes     int64 // decoded bytes of one asset; default 1 GiB
}

// A LimitError reports input that exceeds one of the [Limits].
type LimitError struct {
	Limit     string // the name of the field
	Got, Most int64  // Got may be only as much as had been counted by then
}

// Error names the limit, and gives both numbers.
func (e *LimitError) Error() string {
	return fmt.Sprintf("%d exceeds the %s limit of %d", e.Got, e.Limit, e.Most)
}

// CheckAssets returns a *LimitError if n is over the Assets limit.
func (l Limits) CheckAssets(n int64) error {
	return within("Assets", n, min(cmp.Or(l.Assets, handle.MaxSlots), handle.MaxSlots))
}

// CheckNodes returns a *LimitError if n is over the Nodes limit.
func (l Limits) CheckNodes(n int64) error { return within("Nodes", n, cmp.Or(l.Nodes, 1<<24)) }

// CheckDepth returns a *LimitError if n is over the Depth limit.
func (l Limits) CheckDepth(n int64) error { return within("Depth", n, cmp.Or(l.Depth, 1<<16)) }

// CheckImageSide returns a *LimitError if n is over the ImageSide limit.
func (l Limits) CheckImageSide(n int64) error {
	return within("ImageSide", n, cmp.Or(l.ImageSide, 1<<14))
}

// CheckBytes returns a *LimitError if n is over the Bytes limit.
func (l Limits) CheckBytes(n int64) error { return within("Bytes", n, cmp.Or(l.Bytes, 1<<30)) }

// within also refuses a negative n, which is a size that has overflowed.
func within(limit string, n, most int64) error {
	if n < 0 || n > most {
		return &LimitError{limit, n, most}
	}
	return nil
}
