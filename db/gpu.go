package db

import (
	"cmp"
	"errors"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/governor"
)

// GPUOptions configure a GPU. The zero value is ready for use.
type GPUOptions struct {
	// Upload limits what one Update writes to the device. If its Time is zero and the
	// profile has a frame time, it is an eighth of that.
	Upload gpu.Budget
	// Tolerance is how many pixels a mesh's surface may be from full detail while no
	// budget presses. The default is 1; a negative one asks for full detail.
	Tolerance float32
	// Describers says which types go to the GPU, and how. The default is gpu.Builtin().
	Describers gpu.Describers
}

// A GPU is the side of a database that keeps assets on a graphics device, within the
// profile's budgets. Only the database's owner may use it. The objects that it
// returns last until the next Update.
//
// Every mesh and texture that has a reference is uploaded. Once it is whole, its CPU
// copy is dropped: it stays Ready, [DB.Parts] gives nil, and [DB.Draft] reads it again.
// A texture that only materials use is read without the mips that the profile's quality
// leaves out, and then never has such a copy. See [GPU.KeepParts].
type GPU struct {
	db      *DB
	options GPUOptions
	queue   *gpu.Queue
	meshes  Pool[asset.Mesh]
	err     error
	frame   uint64

	eachFrame func() // update, by way of AttachGPU, so that a game without a device links none of it

	// These are guarded by the database's lock.
	touched   []*entry // whose residents are out of date
	uploading bool     // whether there is data in memory that has yet to be written

	residents int
	busy      []*resident // those that wait for a load, a read or the queue
	contents  []*content
	keyed     map[gpu.Key]*content
	lent      map[*blob]int // the uses that the queue has of each blob
	unpinned  []*blob       // what the queue has let go of

	meshStandIns, textureStandIns standIns
	standInBytes                  governor.Item // with one level

	memory    governor.Memory
	triangles governor.Triangles
	pace      governor.Pace
	items     []*governor.Item
	replan    bool
	cached    int64 // bytes of the contents that nothing refers to
	sighted   bool  // whether See has been called since the last Update
	drawn     int64 // by those calls
	lowered   bool
	over      bool
}

// AttachGPU gives the database a device, for good. From then on Update uploads, and so
// it and Close must be called on the thread of the device's context; no other call
// needs that. Close the database before the device. Only the owner may call AttachGPU.
func (d *DB) AttachGPU(device gpu.Device, o GPUOptions) (*GPU, error) {
	if !d.lock() {
		return nil, ErrClosed
	}
	defer d.mu.Unlock()
	switch {
	case d.gpu != nil:
		return nil, errors.New("db: there is a device already: to replace a lost one, use GPU.Recover")
	case device == nil || o.Upload.Bytes < 0 || o.Upload.Time < 0:
		return nil, errors.New("db: AttachGPU needs a device, and an upload budget that is not negative")
	}
	if o.Tolerance = cmp.Or(o.Tolerance, 1); o.Describers == nil {
		o.Describers = gpu.Builtin()
	}
	d.gpu = &GPU{
		db: d, options: o, queue: gpu.NewQueue(device, d.jobs), keyed: map[gpu.Key]*content{}, lent: map[*blob]int{},
		meshes:          View(d, asset.MeshType),
		meshStandIns:    newStandIns(d.registry.Info(asset.MeshType.ID())),
		textureStandIns: newStandIns(d.registry.Info(asset.TextureType.ID())),
	}
	d.gpu.eachFrame = d.gpu.update
	d.gpu.standInBytes.Bytes = []int64{d.gpu.meshStandIns.cost(d.gpu.queue) + d.gpu.textureStandIns.cost(d.gpu.queue)}
	for _, e := range *d.entries.Load() {
		if e != nil {
			d.touch(e)
		}
	}
	return d.gpu, nil
}

// SetUploadBudget changes [GPUOptions.Upload], as for a loading screen.
func (g *GPU) SetUploadBudget(b gpu.Budget) {
	g.options.Upload = gpu.Budget{Bytes: max(b.Bytes, 0), Time: max(b.Time, 0)}
}

// KeepParts says whether an asset keeps its CPU copy beside the one on the GPU, as a
// mesh that is also collided with should. A copy that has been dropped is read again, and
// is back in a later Update. Assets made at run time always keep theirs.
func (g *GPU) KeepParts(h handle.Handle, keep bool) {
	g.db.with(h, func(e *entry) {
		e.keepParts = keep
		g.db.touch(e)
	})
}

// Upload returns an asset's upload, or nil if it has none yet. It is the way to the
// objects of a type of your own. Only read it, and only until the next Update.
func (g *GPU) Upload(h handle.Handle) *gpu.Upload {
	if e := g.db.entry(h); e != nil && e.resident != nil {
		return e.resident.upload
	}
	return nil
}

// Settled reports whether, as of the last Update, every mesh and texture that has a
// reference is on the GPU at the detail that it is to have, or has failed.
func (g *GPU) Settled() bool {
	g.db.mu.Lock()
	defer g.db.mu.Unlock()
	return len(g.touched)+len(g.busy) == 0 && !g.replan && g.err == nil
}

// Err returns the error that the device as a whole gave in the last Update. If it is
// gpu.ErrLost then nothing can be drawn until Recover.
func (g *GPU) Err() error { return g.err }

// Abandon gives up the device. An engine that learns of its loss before Update does
// calls this before freeing it.
func (g *GPU) Abandon() { g.queue.Abandon() }

// Recover goes on with a new device, which must not be nil, in place of one that was
// lost. Whatever has references is read and uploaded again.
func (g *GPU) Recover(device gpu.Device) {
	g.queue.Recover(device)
	g.err, g.replan = nil, true
	for _, c := range g.contents {
		g.price(c)
		for _, r := range c.users {
			r.err = nil
			g.watch(r)
		}
	}
}

// update is the GPU's share of DB.Update. The device is never called under the lock.
func (g *GPU) update() {
	d := g.db
	if trace := d.options.Jobs.Trace; trace != nil {
		defer func(start time.Time) { trace.Span("frame", "upload", "", start, time.Now()) }(time.Now())
	}
	d.mu.Lock()
	g.syncTouched()
	g.govern()
	for _, r := range g.busy {
		g.prepare(r)
	}
	d.mu.Unlock()

	g.meshStandIns.tend(g.queue, g.residents > 0)
	g.textureStandIns.tend(g.queue, g.residents > 0)
	budget := g.options.Upload
	budget.Time = cmp.Or(budget.Time, d.profile.FrameTime/8)
	err := g.queue.Update(budget)
	if errors.Is(err, gpu.ErrLost) && !errors.Is(g.err, gpu.ErrLost) {
		g.emit(DeviceLost, 0)
	}
	g.err = err
	g.frame++

	d.mu.Lock()
	defer d.mu.Unlock()
	g.followUploads()
	d.wakeReaders()
}

func (g *GPU) emit(kind EventKind, h handle.Handle) {
	g.db.events = append(g.db.events, Event{kind, h})
}
