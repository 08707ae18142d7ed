package cook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/reuse"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/workers"
	"github.com/quarry/quarry/internal/names"
)

// A remote is a farm as one build sees it: a cache.Store and a converter whose
// failures are notices.
type remote struct {
	farm     Farm // may be nil
	tree     *tree.Tree
	registry *asset.Registry
	notice   func(topic string, err error)
	down     atomic.Bool
	unserved sync.Map // of the converters that no worker has
}

func (r *remote) up() bool { return r.farm != nil && !r.down.Load() }

func (r *remote) check(ctx context.Context, err error) (ok bool) {
	if err != nil && ctx.Err() == nil {
		r.down.Store(true)
		r.notice("farm", fmt.Errorf("going on locally, without the farm: %w", err))
	}
	return err == nil
}

func (r *remote) Get(ctx context.Context, key Key) ([]byte, bool) {
	if !r.up() {
		return nil, false
	}
	sealed, err := r.farm.Get(ctx, key)
	if errors.Is(err, fs.ErrNotExist) || !r.check(ctx, err) {
		return nil, false
	}
	return cache.Unseal(key, sealed)
}

func (r *remote) Put(ctx context.Context, key Key, value []byte) {
	if r.up() {
		r.check(ctx, r.farm.Put(ctx, key, cache.Seal(key, value)))
	}
}

// isPrivate reports whether a question reads a file such as .env or .git/config, by its own
// name or through a link. Neither that nor what is made from it goes to a farm.
func (r *remote) isPrivate(q inputs.Question) bool {
	switch q.Kind {
	case inputs.Identity:
		return r.tree.LeadsToHidden(q.File + ".meta") // whose faults would be quoted
	case inputs.Format:
		return false
	}
	return names.Hidden(q.File) || r.tree.LeadsToHidden(q.File)
}

// discreet returns a chain whose keys hold not even a hash of what is private, whatever
// questions the farm's entries ask.
func (r *remote) discreet(chain reuse.Chain) reuse.Chain {
	digest := chain.Digest
	chain.Digest = func(q inputs.Question) inputs.Digest {
		if r.isPrivate(q) {
			return inputs.Digest{}
		}
		return digest(q)
	}
	return chain
}

var errPrivate = errors.New("a dot file stays on this machine")

// takes reports whether the farm is to be given a result that was made from these inputs.
func (r *remote) takes(used []inputs.Input) bool {
	return r.up() && !slices.ContainsFunc(used, func(i inputs.Input) bool { return r.isPrivate(i.Question) })
}

// run has a worker carry out an order, if one can.
func (r *remote) run(ctx context.Context, loader string, order workers.Order, ask inputs.Ask) (o workers.Outcome, ok bool) {
	if _, unserved := r.unserved.Load(order.Converter); unserved || !r.up() || slices.ContainsFunc(inputs.About(order.Job.File), r.isPrivate) {
		return o, false
	}
	job := Job{Converter: order.Converter, File: order.Job.File, Data: seal(nil, order)}
	result, err := r.farm.Convert(ctx, job, func(ctx context.Context, request []byte) ([]byte, error) {
		q, err := unseal[inputs.Question](nil, request)
		if err != nil {
			return nil, err
		}
		if r.isPrivate(q) {
			return nil, errPrivate
		}
		answer, err := ask(ctx, q)
		return seal(request, answer), err
	})
	if errors.Is(err, errPrivate) {
		return o, false
	}
	if errors.Is(err, ErrNoWorker) {
		r.unserved.Store(order.Converter, true)
		r.notice("farm "+loader, fmt.Errorf("converting %s files locally: %w", loader, err))
		return o, false
	}
	if err == nil {
		o, err = unseal[workers.Outcome](job.Data, result)
	}
	if len(o.Failures) > 0 {
		o.Product = workers.Product{Warnings: o.Warnings}
	} else if err == nil {
		if err = o.Verify(order, r.registry); err != nil {
			err = fmt.Errorf("a worker's result for %s is unsound: %w", names.Printable(order.Job.File), err)
		}
	}
	return o, r.check(ctx, err)
}
