package cook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/workers"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

func (o Options) withDefaults() Options {
	if o.Jobs <= 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	o.Profile = cmp.Or(o.Profile, new(profile.Desktop()))
	o.Registry = cmp.Or(o.Registry, asset.NewRegistry())
	o.CacheLimit = cmp.Or(o.CacheLimit, DefaultCacheLimit)
	return o
}

// An engine is this machine's means to convert: for a build, for a farm, or in a child
// process. It is safe for concurrent use.
type engine struct {
	options   Options // with the defaults filled in
	cache     *cache.Folder
	converter *convert.Converter
	local     *workers.Local
	pool      *workers.Pool // nil without Options.Processes
	noPool    atomic.Bool   // set once it has failed

	mu      sync.Mutex
	notices map[string]error // the first on each topic
}

func newEngine(o Options) *engine { return newEngineWithin(o, DefaultMemoryLimit) }

// newEngineWithin is for a process that may hold only so many bytes.
func newEngineWithin(o Options, memory int64) *engine {
	e := &engine{options: o.withDefaults(), cache: cache.Open(o.Cache), notices: map[string]error{}}
	var memo int
	if e.cache == nil { // then only memory keeps equal images and meshes from being cooked twice
		memo = int(min(128<<20, memory/16))
	}
	e.converter = convert.New(e.options.Registry, e.options.Jobs, e.cache, memo)
	e.local = workers.NewLocal(e.converter, slices.Concat(builtinLoaders, o.Loaders))
	if p := o.Processes; p != nil && len(p.Command) > 0 {
		e.pool = workers.NewPool(p.Command, workers.Setup{
			Cache: o.Cache, Jobs: e.options.Jobs, Timeout: cmp.Or(p.TimeLimit, DefaultTimeLimit), Memory: cmp.Or(p.MemoryLimit, DefaultMemoryLimit),
		})
	}
	return e
}

// Run carries out an order in a child process if it can, and else in this one.
func (e *engine) Run(ctx context.Context, order workers.Order, ask inputs.Ask) (workers.Outcome, error) {
	if e.pool != nil && !e.noPool.Load() {
		order, ask := e.local.Vouch(order, ask)
		o, err := e.pool.Run(ctx, order, ask)
		if ctx.Err() != nil || !errors.Is(err, workers.ErrCannotStart) && !errors.Is(err, inputs.ErrNoLoader) {
			return o, err
		}
		if errors.Is(err, workers.ErrCannotStart) {
			e.noPool.Store(true)
		}
		e.notice("processes", fmt.Errorf("converting in this process, without limits: %w", err))
	}
	return e.local.Run(ctx, order, ask)
}

// notice records a trouble of the machinery, which changes nothing in the pak.
func (e *engine) notice(topic string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.notices[topic] = cmp.Or(e.notices[topic], err)
}

func (e *engine) noticed() (errs []error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, topic := range slices.Sorted(maps.Keys(e.notices)) {
		errs = append(errs, e.notices[topic])
	}
	return errs
}

// close ends the children and keeps the cache within its limit. The contexts of any
// orders that are running must have ended.
func (e *engine) close() {
	if e.pool != nil {
		e.pool.Close()
	}
	e.cache.Close()
	if err := cmp.Or(e.cache.Err(), e.cache.Trim(e.options.CacheLimit)); err != nil {
		e.notice("cache", fmt.Errorf("the cache %s cannot be written, so the next build will convert again: %w", names.Printable(e.options.Cache), err))
	}
}
