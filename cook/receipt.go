package cook

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/wire"
)

// A receipt says that a build succeeded, and what it saw and left. While all of that
// is as it was, the same build has nothing to do.
type receipt struct {
	Tree   tree.State
	Output output

	Sources, Assets int
	Bytes           int64
	Skipped         Skipped
	Warnings        []inputs.Message
	Work            []Work
}

// program identifies the running code, or is zero. Conversions have versions, but what
// a build checks and how it packs do not.
var program = sync.OnceValue(func() tree.Stamp {
	path, _ := os.Executable()
	return tree.StampOf(path)
})

// receiptKey covers all of a request that could change its pak or its report.
func (b *build) receiptKey(out string, sources []string) Key {
	o := b.options
	o.Jobs, o.CacheLimit, o.Progress, o.Processes = 0, 0, nil, nil // these could not
	o.Profile, o.Loaders, o.Registry, o.Farm = nil, nil, nil, nil  // and these count by what they hold
	var paths []string
	for _, path := range append([]string{b.tree.Root, out}, sources...) {
		absolute, _ := filepath.Abs(path)
		paths = append(paths, absolute)
	}
	for _, path := range sources {
		name, _ := b.tree.Name(path)
		paths = append(paths, name)
	}
	plain := fmt.Sprintf("%#v %#v", o, *b.options.Profile)
	return wire.Hash("receipt", program(), plain, paths, b.supplier.rules, b.supplier.local.Converters, b.options.Farm != nil)
}

// upToDate fills in the report from the receipt of the last such build, if that still holds.
func (b *build) upToDate(key Key, out string) bool {
	r, ok := cache.Load[receipt](b.ctx, b.supplier.cache, key)
	if !ok || outputAt(out) != r.Output || !r.Tree.Holds(b.tree.Root, b.options.Jobs) {
		return false
	}
	b.report.Cached, b.report.Assets, b.report.Bytes, b.report.Skipped = r.Sources, r.Assets, r.Bytes, r.Skipped
	b.report.Warnings, b.report.Work = inputs.Errors(b.tree.Root, r.Warnings), r.Work
	return b.ctx.Err() == nil
}

// leaveReceipt records a build that succeeded, if any change to its files is sure to show.
// Out is empty if it keeps no pak.
func (b *build) leaveReceipt(key Key, out string) {
	unwatched := len(b.paks) > 0 || len(b.options.PatchOf) > 0 || b.supplier.ledger.SawTool() // by the tree
	if b.supplier.cache == nil || unwatched || program() == (tree.Stamp{}) || len(b.supplier.noticed()) > 0 {
		return
	}
	left := outputAt(out)
	state, sure := b.tree.State()
	if !sure || out != "" && left.Header != b.header { // another build may have replaced it
		return
	}
	done := b.summary()
	r := receipt{state, left, done.Converted + done.Cached, done.Assets, done.Bytes, done.Skipped, inputs.Messages(b.tree.Root, done.Warnings...), nil}
	for _, w := range done.Work {
		r.Work = append(r.Work, Work{Source: w.Source, Converter: w.Converter, Cached: true, Cost: Cost{OutputBytes: w.OutputBytes}})
	}
	b.supplier.cache.Put(b.ctx, key, wire.Marshal(r))
}

// An output identifies a pak on disk. The header tells it from another that was written
// in the same tick of the clock.
type output struct {
	Stamp  tree.Stamp
	Header pakHeader
}

func outputAt(path string) (o output) {
	if o.Stamp = tree.StampOf(path); o.Stamp.Mode.IsRegular() {
		if f, err := os.Open(path); err == nil {
			o.Header = headerOf(f)
			f.Close()
		}
	}
	return o
}

// A pakHeader is the start of a pak, which has a hash of its assets and a checksum of its index.
type pakHeader [128]byte

func headerOf(f *os.File) (h pakHeader) {
	_, _ = f.ReadAt(h[:], 0) // what is not read stays zero
	return h
}
