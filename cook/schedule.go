package cook

import (
	"errors"
	"io/fs"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/serialize/pak"
)

// A task is one conversion: of a file, or of one asset of a source pak.
type task struct {
	source   *source
	asset    asset.Dep // its main one
	entry    pak.Entry // zero for a file
	settings convert.Settings
}

type outcome struct {
	task
	supply
}

func (b *build) schedule(t task, image bool) {
	t.source.pending++
	b.progress.Total++
	if image {
		b.images = append(b.images, t)
	} else {
		b.queue = append(b.queue, t)
	}
}

// cookAll converts and writes all that is queued, and all that this refers to. Its
// error is one that ends the build, and not that of a source.
func (b *build) cookAll() error {
	if err := b.drain(&b.queue); err != nil {
		return err
	}
	b.wantUnread()
	b.schedulePaks()
	for len(b.queue)+len(b.images) > 0 {
		next := &b.queue
		if len(b.queue) == 0 {
			next = &b.images
		}
		if err := b.drain(next); err != nil {
			return err
		}
	}
	return b.ctx.Err()
}

// A flight is a task that has been launched, and whose result has yet to be taken.
type flight struct {
	outcome
	landed bool // whether drain has been told that there is a result
}

// bytes is roughly the memory that a result holds.
func (f *flight) bytes() int64 { return 2<<10 + storedBytes(f.Assets) }

// maxWaiting is how many bytes of results may pile up behind a slow task, which is the
// price of keeping the other workers busy.
const maxWaiting = 128 << 20

// drain converts a queue's tasks, a few at a time, until it is empty. Results are
// taken in the queue's order, and only taking one adds to it; so the pak does not
// depend on which conversion finishes first.
func (b *build) drain(queue *[]task) error {
	var flights []*flight // in the queue's order
	var aloft int
	var waiting int64
	landings := make(chan *flight, b.window()) // which never widens
	for {
		if len(flights)+len(*queue) == 0 {
			if b.seek(); len(*queue) == 0 {
				return nil
			}
		}
		for len(*queue) > 0 && aloft < b.window() && (len(flights) < b.window() || waiting < maxWaiting) {
			flights, aloft = append(flights, b.launch((*queue)[0], queue == &b.images, landings)), aloft+1
			*queue = (*queue)[1:]
		}
		if first := flights[0]; first.landed {
			flights[0], flights, waiting = nil, flights[1:], waiting-first.bytes()
			if err := b.take(first.outcome); err != nil {
				return err
			}
			continue
		}
		select {
		case f := <-landings:
			f.landed, aloft, waiting = true, aloft-1, waiting+f.bytes()
		case <-b.ctx.Done():
			return b.ctx.Err()
		}
	}
}

// window returns how many tasks may be under way.
func (b *build) window() int {
	const remote = 32
	if b.supplier.remote.up() {
		return 2*b.options.Jobs + remote
	}
	return 2 * b.options.Jobs
}

func (b *build) launch(t task, usesKnown bool, landings chan<- *flight) *flight {
	job := convert.Job{File: t.source.Name, Settings: t.settings}
	if usesKnown {
		job.Usage = new(b.usages[t.asset.ID])
	}
	f := &flight{outcome: outcome{task: t}}
	go func() {
		if t.entry.Pak() != nil {
			f.supply = b.supplier.entry(b.ctx, t.entry, job)
		} else {
			f.supply = b.supplier.file(b.ctx, job)
		}
		landings <- f
	}()
	return f
}

// take writes what a task has made, and queues what that needs.
func (b *build) take(o outcome) error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	o.source.work.add(o.work)
	b.buffers.note(o.supply)
	if o.NeedsUsage {
		b.images = append(b.images, o.task)
		return nil
	}
	b.warn(inputs.Errors(b.tree.Root, o.Warnings))
	if o.err != nil {
		b.fail(o.source, o.err)
	} else if err := b.store(o); err != nil {
		return err
	}
	o.source.pending--
	b.progress.Done, b.progress.Name = b.progress.Done+1, o.asset.Name
	if b.options.Progress != nil {
		b.options.Progress(b.progress)
	}
	return nil
}

func (b *build) store(o outcome) error {
	for _, e := range o.Assets {
		switch err := b.writer.Add(e); {
		case errors.As(err, new(*fs.PathError)):
			return err
		case err != nil:
			b.fail(o.source, err)
		default:
			b.written[e.Head.ID] = true
		}
	}
	for _, use := range o.Uses {
		b.usages[use.Texture] = b.usages[use.Texture].Merge(use.Usage)
	}
	if o.entry.Pak() == nil { // followPaks has seen to the others
		for _, dep := range o.Refers {
			b.follow(dep, o.source)
		}
	}
	return nil
}
