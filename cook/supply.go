package cook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/reuse"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/cook/internal/workers"
	"github.com/quarry/quarry/serialize/pak"
)

// A supplier gets the results of one build's jobs in the cheapest way that it can: from
// the cache, from the farm's cache, from the farm's workers, or by converting. It is
// safe for concurrent use.
type supplier struct {
	*engine
	tree   *tree.Tree
	ledger *reuse.Ledger
	remote *remote
	rules  Key // covers the limits and the types
}

func newSupplier(e *engine, t *tree.Tree) *supplier {
	rules := wire.Hash(e.options.Limits, workers.TypesOf(e.options.Registry))
	return &supplier{e, t, reuse.NewLedger(t), &remote{farm: e.options.Farm, tree: t, registry: e.options.Registry, notice: e.notice}, rules}
}

// A supply is the result of one job.
type supply struct {
	workers.Product
	work Work
	used []inputs.Input
	err  error
}

// file converts a file of the project, unless that has been done before.
func (s *supplier) file(ctx context.Context, job convert.Job) supply {
	loader, err := s.tree.LoaderFor(job.File)
	if err != nil {
		return supply{err: tree.About(job.File, err)}
	} else if loader == nil {
		return supply{err: tree.About(job.File, unknownFormat(job.File))}
	}
	order := workers.Order{Converter: workers.ConverterOf(loader), Job: job, Limits: s.options.Limits}
	keyed := order
	keyed.Job.Settings = job.Settings.Unplaced()
	recorder := &reuse.Recorder{Ledger: s.ledger, File: job.File}
	chain := reuse.Chain{Job: wire.Hash("job", s.rules, keyed), File: job.File, Digest: recorder.Digest}
	got, used := s.recall(ctx, order, chain)
	if !got.work.Cached {
		got, used = s.convert(ctx, loader.Name, order, chain, recorder)
	}
	got.work.Converter, got.used = loader.Name, used
	if got.err == nil && !got.NeedsUsage && !job.IDsOnly {
		got.work.OutputBytes = storedBytes(got.Assets)
		if why := s.note(keyed, used); !got.work.Cached {
			got.work.Why = why
		}
	}
	return got
}

// recall looks in both caches, and has each learn what the other knows.
func (s *supplier) recall(ctx context.Context, order workers.Order, chain reuse.Chain) (supply, []inputs.Input) {
	if s.cache != nil {
		if p, used := chain.Get(ctx, s.cache); p != nil && p.Answers(order.Job) {
			if s.remote.takes(used) {
				s.remote.discreet(chain).Offer(ctx, s.remote, *p, used)
			}
			return supply{Product: *p, work: Work{Cached: true}}, used
		}
	}
	if s.remote.up() {
		if p, used := s.remote.discreet(chain).Get(ctx, s.remote); p != nil && p.Verify(order, s.options.Registry) == nil {
			chain.Put(ctx, s.cache, *p, used)
			return supply{Product: *p, work: Work{Cached: true, Remote: true}}, used
		}
	}
	return supply{}, nil
}

func (s *supplier) convert(ctx context.Context, loader string, order workers.Order, chain reuse.Chain, recorder *reuse.Recorder) (supply, []inputs.Input) {
	const small = 256 << 10
	for _, q := range inputs.About(order.Job.File) {
		if stamp, _ := s.tree.Stamp(q.File); q.Kind != inputs.Content || stamp.Size <= small {
			answer, _ := recorder.Ask(ctx, q) // its only error is the context's, which Run meets too
			order.Known = append(order.Known, workers.Known{Question: q, Answer: answer})
		}
	}
	o, remote := s.remote.run(ctx, loader, order, recorder.Ask)
	var there []error
	if remote && o.Crashed && s.pool != nil { // the worker may be a smaller machine
		there, remote = inputs.Errors(s.tree.Root, o.Failures), false
	}
	if !remote {
		var err error
		if o, err = s.Run(ctx, order, recorder.Ask); err != nil {
			return supply{err: tree.About(order.Job.File, err)}, nil
		}
	}
	if len(there) > 0 && !o.Crashed {
		s.notice("farm crash "+order.Job.File, fmt.Errorf("%w; that was on the farm, so it was converted here", there[0]))
	}
	for _, err := range inputs.Errors(s.tree.Root, o.Stumbles) {
		s.notice("retry "+order.Job.File, fmt.Errorf("%w; it was tried again", err))
	}
	got := s.supplyOf(o)
	used, bytes, steady := recorder.Used()
	got.work.Remote, got.work.InputBytes = remote, bytes
	if p := s.options.Processes; o.Crashed && p != nil && p.Reproduce != nil && len(o.Failures) > 0 {
		path, _ := s.tree.Resolve(order.Job.File)
		got.err = fmt.Errorf("%w; to reproduce it: %s", got.err, p.Reproduce(s.tree.Root, filepath.Join(s.tree.Root, path)))
	}
	if got.err == nil && steady && s.cache != nil {
		chain.Put(ctx, s.cache, o.Product, used)
	}
	if got.err == nil && steady && s.remote.takes(used) {
		s.remote.discreet(chain).Put(ctx, s.remote, o.Product, used)
	}
	return got, used
}

// entry cooks again an asset of a source pak. No loader runs, so it needs no child.
func (s *supplier) entry(ctx context.Context, e pak.Entry, job convert.Job) supply {
	got := s.supplyOf(workers.OutcomeOf(s.converter.Entry(ctx, s.options.Limits, e, job)))
	got.work.Converter, got.work.Why, got.work.OutputBytes = "pak", "it is a pak", storedBytes(got.Assets)
	return got
}

func (s *supplier) supplyOf(o workers.Outcome) supply {
	c := o.Cost
	return supply{
		Product: o.Product, work: Work{Cost: Cost{Wall: c.Wall, CPU: c.CPU, PeakBytes: c.PeakBytes, StepHits: c.StepHits}},
		err: errors.Join(inputs.Errors(s.tree.Root, o.Failures)...),
	}
}

// note records what a result depends on, and returns why the last one would not do.
func (s *supplier) note(order workers.Order, used []inputs.Input) (why string) {
	if s.cache == nil {
		return "there is no cache"
	}
	trace := reuse.Trace{Converter: order.Converter, Settings: wire.Hash(s.rules, order.Job.Settings), Inputs: used}
	if order.Job.Usage != nil {
		trace.Usage = *order.Job.Usage
	}
	return s.ledger.Note(order.Job.File, trace)
}

func storedBytes(assets []*pak.Encoded) (bytes int64) {
	for _, e := range assets {
		bytes += int64(len(e.Head.Record) + len(e.Head.Tables))
		for _, p := range e.Parts {
			bytes += p.Stored
		}
	}
	return bytes
}
