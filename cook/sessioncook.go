package cook

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/sexpr"
)

// cook converts files and all that they refer to, in rounds. Images wait for the last,
// when their uses are known.
func (s *session) cook(queue []*wanted) {
	last := map[*wanted]bool{}
	for len(queue) > 0 && s.ctx.Err() == nil {
		slices.SortFunc(queue, (*wanted).compare)
		round := slices.DeleteFunc(slices.Compact(queue), func(w *wanted) bool {
			loader, _ := s.supplier.tree.LoaderFor(w.name)
			w.image = loader == images.Loader
			last[w] = w.image
			return w.image
		})
		queue = nil
		for _, texture := range s.convert(round) {
			if w := s.holders[texture]; w != nil && w.image && w.job.Usage != nil && *w.job.Usage != s.usage(texture) {
				last[w] = true
			}
		}
		for _, w := range round {
			last[w] = w.image // another loader may turn out to make a texture
			for _, dep := range w.refers {
				queue = s.follow(queue, dep)
			}
		}
	}
	maps.DeleteFunc(last, func(_ *wanted, image bool) bool { return !image })
	s.convert(slices.SortedFunc(maps.Keys(last), (*wanted).compare))
}

func (w *wanted) compare(other *wanted) int { return strings.Compare(w.name, other.name) }

// convert cooks and delivers some files at once, and returns the textures whose uses may have changed.
func (s *session) convert(round []*wanted) (touched []handle.ID) {
	results := make([]supply, len(round))
	var running sync.WaitGroup
	room := make(chan struct{}, s.engine.options.Jobs)
	for i, w := range round {
		job, id, err := s.jobFor(w)
		if err == nil {
			s.hold(w, job, id)
		}
		room <- struct{}{}
		running.Go(func() {
			results[i] = s.supply(s.supplierFor(w, len(round)), w, err)
			<-room
		})
	}
	running.Wait()
	for i, w := range round {
		touched = append(touched, s.note(w, results[i])...)
	}
	return touched
}

func (s *session) hold(w *wanted, job convert.Job, id handle.ID) {
	if s.holders[w.id] == w {
		delete(s.holders, w.id)
	}
	stamp, _ := s.supplier.tree.Stamp(job.File)
	w.name, w.id, w.job, w.size, s.holders[id] = job.File, id, job, stamp.Size, w
}

// supplierFor spares the cache what will hardly be wanted again: an unsaved edit, or the
// one image that has just been saved, if storing it would take about as long as converting it.
func (s *session) supplierFor(w *wanted, round int) *supplier {
	repainted := round == 1 && w.image && w.used != nil && s.engine.options.Profile.Cooking.Texture.Compression == profile.None
	if repainted || s.readsUnsaved(w.used) {
		return s.sketcher
	}
	return s.supplier
}

// supply converts and delivers one file, unless err forbids it. The result has no assets.
func (s *session) supply(from *supplier, w *wanted, err error) (got supply) {
	if err == nil {
		got = from.file(s.ctx, w.job)
	} else if got.err = err; !errors.As(err, new(*sexpr.Error)) && !errors.As(err, new(*loaders.Error)) {
		got.err = tree.About(w.name, err)
	}
	if s.ctx.Err() == nil && !got.NeedsUsage {
		c := wiring.Cooked{File: w.name, Warnings: inputs.Errors(s.root, got.Warnings), Err: got.err, Missing: errors.Is(err, fs.ErrNotExist)}
		if c.Err == nil {
			w.unsaved = s.readsUnsaved(got.used)
			c.Assets, c.Unsaved = got.Assets, w.unsaved
		}
		s.deliver(c)
	}
	got.Assets = nil
	return got
}

// note records what a conversion has read, and returns the textures that it used or uses.
// A failure leaves the last good version in use, and so leaves that one's uses.
func (s *session) note(w *wanted, got supply) (touched []handle.ID) {
	for _, input := range w.used {
		delete(s.readers[names.FoldPath(input.File)], w)
	}
	w.failed, w.used, w.image = got.err != nil, got.used, w.image || got.NeedsUsage
	if w.failed {
		w.used = append(w.used, inputs.Input{Question: inputs.Question{File: w.name}})
		if dep, err := s.supplier.tree.Find(w.name); err == nil && s.holders[dep.ID] != nil { // the cause may be a clash
			w.used = append(w.used, inputs.Input{Question: inputs.Question{File: s.holders[dep.ID].name}})
		}
	}
	for _, input := range w.used {
		setIn(s.readers, names.FoldPath(input.File), w, true)
	}
	if w.failed {
		return nil
	}
	for _, use := range w.uses {
		touched = append(touched, use.Texture)
		delete(s.users[use.Texture], w)
	}
	w.uses, w.refers = got.Uses, got.Refers
	for _, use := range w.uses {
		touched = append(touched, use.Texture)
		use.Usage = use.Usage.Merge(s.users[use.Texture][w].Usage)
		setIn(s.users, use.Texture, w, use)
	}
	return touched
}

func setIn[K comparable, V any](sets map[K]map[*wanted]V, key K, w *wanted, value V) {
	if sets[key] == nil {
		sets[key] = map[*wanted]V{}
	}
	sets[key][w] = value
}
