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

// drain converts a queue's tasks, a few at a time, until it is empty. Results are
// taken in the queue's order, and only taking one adds to it; so the pak does not
// depend on which conversion finishes first.
func (b *build) drain(queue *[]task) error {
	var running []<-chan outcome
	for {
		if len(running)+len(*queue) == 0 {
			if b.seek(); len(*queue) == 0 {
				return nil
			}
		}
		// A finished result waits in memory, which is the price of keeping workers busy
		// while the oldest task is slow.
		for ; len(*queue) > 0 && len(running) < b.window(); *queue = (*queue)[1:] {
			running = append(running, b.launch((*queue)[0], queue == &b.images))
		}
		select {
		case o := <-running[0]:
			running = running[1:]
			if err := b.take(o); err != nil {
				return err
			}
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

func (b *build) launch(t task, usesKnown bool) <-chan outcome {
	job := convert.Job{File: t.source.Name, Settings: t.settings}
	if usesKnown {
		job.Usage = new(b.usages[t.asset.ID])
	}
	done := make(chan outcome, 1)
	go func() {
		o := outcome{task: t}
		if t.entry.Pak() != nil {
			o.supply = b.supplier.entry(b.ctx, t.entry, job)
		} else {
			o.supply = b.supplier.file(b.ctx, job)
		}
		done <- o
	}()
	return done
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
