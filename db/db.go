// Package db is Quarry's runtime: it mounts paks, finds and streams their assets
// within a budget, and keeps the scene graph.
//
// # Goroutines
//
// One goroutine at a time owns the database. Only it may call Update, mount and
// unmount, spawn, edit the graph, create and replace assets, or block on a load.
// Methods that only read a loaded asset may overlap each other, but not those
// calls. Methods that are marked "safe at any time" may overlap everything, Close too.
// docs/goroutines.md has the lists.
//
// # Drawing
//
// [DB.AttachGPU] has Update upload meshes and textures, [DB.SetProfile] sets the budgets,
// and [GPU.See] turns what a camera sees into draws.
//
// # Memory
//
// Records, tables and parts are borrowed. They are read-only, and stay valid until
// the next Update, which is the only place where anything is evicted or unmapped.
package db

import (
	"cmp"
	"container/list"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/scenegraph/anim"
)

// DefaultBudget is the memory for bulk data unless Options say otherwise.
const DefaultBudget = 512 << 20

// Errors that callers may want to tell apart, with errors.Is.
var (
	ErrNotFound = errors.New("not in any mounted pak")
	ErrClosed   = errors.New("the database is closed")
	ErrStale    = scenegraph.ErrStale
)

// Options configure a database. The zero value is ready for use.
type Options struct {
	// Registry holds the asset types. The default has the built-in ones.
	Registry *asset.Registry
	// Limits bound what a pak, a draft or a scene may ask for. Zero fields have their defaults.
	Limits asset.Limits
	// Jobs configures the scheduler that the database starts.
	Jobs jobs.Options

	// Budget is the bytes of bulk data above which unreferenced assets are evicted.
	// The default is DefaultBudget, or in a browser that of [profile.Default].
	Budget int64
	// ReadRate caps reading, in bits a second. The default is no cap.
	ReadRate int64
	// NoMap reads paks instead of mapping them, for files that others may rewrite in place.
	NoMap bool
}

// A DB is an asset database. Make one with [Open]. The package's comment says which
// goroutines may call what.
type DB struct {
	options  Options
	registry *asset.Registry
	store    *pool.Store
	graph    *scenegraph.Graph
	animator *anim.Animator
	jobs     *jobs.Scheduler
	gpu      *GPU // nil without a device; the owner sets it, under the lock
	profile  profile.Budget

	// entries is indexed by a header's Item. It is replaced when it grows, so that
	// readers need no lock.
	entries      atomic.Pointer[[]*entry]
	placeholders []atomic.Uint64 // two for each type
	chores       atomic.Bool     // whether the next Update has anything to do here
	events       []Event         // of the last Update

	mu sync.Mutex // guards all below, and the store's asset side
	directory
	streamer
	cache
	closed     bool
	nextEvents []Event
	metrics    Metrics
	reloaded   map[handle.Handle]bool // meshes and skins that the graph has yet to hear of
	arrived    []*Request             // for the next Update to finish
	requests   list.List              // those that are still waiting
}

// Open returns an empty database, with its workers started. Close it when done.
func Open(o Options) (*DB, error) {
	if o.Budget < 0 || o.ReadRate < 0 {
		return nil, errors.New("db: Options.Budget and Options.ReadRate cannot be negative")
	}
	d := &DB{options: o, registry: o.Registry, jobs: jobs.New(o.Jobs), reloaded: map[handle.Handle]bool{}}
	if d.registry == nil {
		d.registry = asset.NewRegistry()
	}
	d.store = pool.NewStore(d.registry, o.Limits)
	d.entries.Store(new([]*entry))
	d.placeholders = make([]atomic.Uint64, 2*(1+len(d.registry.Types())))
	d.directory = newDirectory()
	d.blobs, d.metrics.Budget = map[blobKey]*blob{}, cmp.Or(o.Budget, DefaultBudget)
	h := wiring.Host{Store: d.store, Assets: host{d}, Jobs: d.jobs, Limits: o.Limits}
	d.graph = wiring.NewGraph(h).(*scenegraph.Graph)
	d.animator = wiring.NewAnimator(h, d.graph).(*anim.Animator)
	d.startStreaming()
	d.setFirstProfile()
	return d, nil
}

// Close cancels every load, stops the workers, and frees and unmaps everything.
// It waits for reads that have begun, and runs no callback. No handle, view or
// borrowed memory may be used afterwards. Only the owner may call it; again, it does nothing.
func (d *DB) Close() error {
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return nil
	}
	d.closed = true
	for d.requests.Len() > 0 {
		d.requests.Front().Value.(*Request).end(ErrClosed)
	}
	for _, e := range *d.entries.Load() {
		if e != nil {
			d.cancel(e)
			if e.resident != nil && e.resident.reread != nil {
				d.stop(e.resident.reread)
			}
		}
	}
	sources := d.sources()
	d.mu.Unlock()

	for _, source := range sources {
		_ = source.Close() // ends the reads that stopStreaming waits for; the error comes again below
	}
	d.stopStreaming()
	var errs []error
	if d.gpu != nil {
		errs = append(errs, d.gpu.queue.Close())
	}
	d.jobs.Close()
	d.entries.Store(new([]*entry))
	wiring.GraphOf(d.graph).Close()
	d.store.Close()
	d.memory.Close()
	d.scratch.Close()
	for m := range d.open {
		errs = append(errs, m.close())
	}
	return errors.Join(errs...)
}

// Scene returns the scene graph, which is always the same and ends with the database.
func (d *DB) Scene() *scenegraph.Graph { return d.graph }

// Animator returns what plays clips on the scene's instances. Tell it how much time
// has passed, and the next Update poses them before it updates the graph.
func (d *DB) Animator() *anim.Animator { return d.animator }

// Jobs returns the scheduler, which an engine may share. The database closes it.
func (d *DB) Jobs() *jobs.Scheduler { return d.jobs }

// Registry returns the asset types. None may be added once the database is open.
func (d *DB) Registry() *asset.Registry { return d.registry }

// Spawn makes an instance of the named scene under the graph's root, and returns
// the instance's root. Its structure is checked and in place; its bulk data streams in.
// The instance keeps all that it uses loaded until the graph destroys it. Only the owner may call it.
func (d *DB) Spawn(name string) (handle.Handle, error) { return d.SpawnUnder(d.graph.Root(), name) }

// SpawnUnder is Spawn under any transform.
func (d *DB) SpawnUnder(parent handle.Handle, name string) (handle.Handle, error) {
	scene, err := d.Find(name)
	if err != nil {
		return 0, err
	}
	return d.graph.Spawn(parent, scene)
}

// lock takes the lock and returns true, unless the database is closed.
func (d *DB) lock() bool {
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return false
	}
	return true
}
