package cook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// A build is the state of one call to Build or Check. Only that call's goroutine
// touches it: workers are given a job, and give back a result.
type build struct {
	ctx      context.Context
	options  Options // with the defaults filled in
	tree     *tree.Tree
	supplier *supplier
	closing  sync.Once

	sources  []*source             // in the order found
	byName   map[string]*source    // the files among them, by folded name
	byID     map[handle.ID]*source // the same, by ID
	paks     []sourcePak
	buffers  buffers
	unsought []reference // by UUID alone
	index    *idIndex    // nil until one of those is sought

	// Images wait until all else is done, and with it every use of them is known.
	queue, images []task
	usages        map[handle.ID]textures.Usage
	progress      Progress

	writer  *pak.Writer
	header  pakHeader // of the pak that was written last
	main    handle.ID
	written map[handle.ID]bool

	report   Report
	failures []error
	reported map[string]bool // the texts of failures and warnings
}

// A source is one file that is being cooked.
type source struct {
	asset.Dep
	neededBy *source // the first to refer to it; nil if the caller asked for it
	pending  int     // its tasks that have yet to finish
	failed   bool
	work     Work
}

func newBuild(ctx context.Context, o Options) (*build, error) {
	o = o.withDefaults()
	t, err := tree.Open(o.Root, builtinLoaders, o.Loaders, o.Limits)
	if err != nil {
		return nil, err
	}
	return &build{
		ctx: ctx, options: o, tree: t, supplier: newSupplier(newEngine(o), t),
		byName: map[string]*source{}, byID: map[handle.ID]*source{}, usages: map[handle.ID]textures.Usage{},
		written: map[handle.ID]bool{}, reported: map[string]bool{}, report: Report{Root: t.Root},
	}, nil
}

// close ends the build's context by cancel, and lets go of all else. It may be called again.
func (b *build) close(cancel func()) {
	b.closing.Do(func() {
		cancel()
		b.supplier.close()
		b.closePaks()
		b.tree.Close()
	})
}

// write cooks everything into an empty file and checks it. Name is what messages call it.
func (b *build) write(f *os.File, name string) error {
	b.writer = pak.NewWriter(f)
	b.writer.SetMain(b.main)
	if err := b.cookAll(); err != nil {
		return err
	}
	b.closePaks() // one may be about to be replaced, which Windows allows only now
	if err := b.writer.Close(); err != nil {
		return err
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	b.header = headerOf(f)
	if err := b.checkLinksOnce(f, info.Size(), name); err != nil {
		return err
	}
	if err := cmp.Or(b.ctx.Err(), errors.Join(b.failures...)); err != nil {
		return err
	}
	b.report.Assets, b.report.Bytes = len(b.written), info.Size()
	return nil
}

// fail records a failure once, and counts its source, if there is one, as failed.
func (b *build) fail(s *source, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			b.fail(s, err)
		}
		return
	}
	if s != nil {
		s.failed = true
	}
	if !b.isNew(err) {
		return
	}
	if s != nil && s.neededBy != nil {
		err = fmt.Errorf("%w (%s)", err, chain(s.lineage()))
	}
	b.failures = append(b.failures, err)
}

func (b *build) warn(warnings []error) {
	for _, warning := range warnings {
		if b.isNew(warning) {
			b.report.Warnings = append(b.report.Warnings, warning)
		}
	}
}

func (b *build) isNew(message error) bool {
	text := message.Error()
	known := b.reported[text]
	b.reported[text] = true
	return !known
}

func (b *build) summary() Report {
	r := b.report
	for _, s := range b.sources {
		switch {
		case s.failed:
			r.Failed++
		case s.pending == 0 && s.work.Cached:
			r.Cached++
		case s.pending == 0:
			r.Converted++
		}
		if s.work.Source = s.Name; s.work.Converter != "" {
			r.Work = append(r.Work, s.work)
		}
	}
	return r
}
