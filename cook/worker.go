package cook

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/cook/internal/workers"
)

// A Worker runs the jobs of a [Farm], with no access to the project's files.
// It is safe for concurrent use.
type Worker struct {
	engine *engine
	jobs   atomic.Int64
	close  sync.Once
}

// NewWorker returns a Worker that runs up to o.Jobs jobs at once, with o's loaders,
// registry, cache and processes. Each job brings its own settings and limits. Close it
// when it is no longer needed.
func NewWorker(o Options) *Worker { return &Worker{engine: newEngine(o)} }

// Converters lists the values of [Job.Converter] that the worker can run, sorted, in a new slice.
func (w *Worker) Converters() []string {
	return slices.Compact(slices.Sorted(slices.Values(w.engine.local.Converters)))
}

// Run converts one source, and returns the result for [Farm.Convert] to deliver. A
// source that is bad, or that crashes its converter, is a result too. The error is the
// context's, that of files, an [ErrNoWorker], or says that the job is damaged.
func (w *Worker) Run(ctx context.Context, job Job, files Files) (result []byte, err error) {
	order, err := unseal[workers.Order](nil, job.Data)
	if err != nil {
		return nil, err
	}
	outcome, err := w.engine.Run(ctx, order, func(ctx context.Context, q inputs.Question) (inputs.Answer, error) {
		request := seal(nil, q)
		answer, err := files(ctx, request)
		if err != nil {
			return inputs.Answer{}, err
		}
		return unseal[inputs.Answer](request, answer)
	})
	if errors.Is(err, inputs.ErrNoLoader) {
		return nil, fmt.Errorf("%w: %w", ErrNoWorker, err)
	} else if err != nil {
		return nil, err
	}
	if w.jobs.Add(1)%trimEvery == 0 {
		_ = w.engine.cache.Trim(w.engine.options.CacheLimit) // the job is done either way
	}
	return seal(job.Data, outcome), nil
}

// trimEvery is how many jobs a worker runs between looks at the size of its cache.
const trimEvery = 64

// Close ends the worker's processes. No job may be running, then or later. It may be called again.
func (w *Worker) Close() { w.close.Do(w.engine.close) }

// seal encodes a message with a hash of it and of the request that it answers, if any.
func seal(request []byte, message any) []byte {
	return cache.Seal(sha256.Sum256(request), wire.Marshal(message))
}

func unseal[T any](request, sealed []byte) (message T, err error) {
	data, ok := cache.Unseal(sha256.Sum256(request), sealed)
	if !ok {
		return message, wire.ErrMalformed
	}
	return wire.Unmarshal[T](data)
}
