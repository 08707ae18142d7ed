// Package convert turns one source into assets that are ready for a pak.
//
// A conversion is a pure function of its [Job] and of the files that it reads
// through the project. It writes nothing, and its result does not depend on what
// else has been or is being converted.
package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

// Version rises whenever the same drafts would give a different result, or the
// layout of a job or a result changes.
const Version = 1

// A Job is one file to convert, as plain data.
type Job struct {
	File     string // relative to the root
	Settings Settings
	// Usage is how the project's materials use the file, if it is an image. It is
	// nil for as long as more materials may turn up.
	Usage *textures.Usage
	// IDsOnly asks for the IDs of the file's assets, in place of cooking them.
	IDsOnly bool
}

// Settings are what the profile and the sidecars come to for one file.
type Settings struct {
	Cooking profile.Cooking
	Parts   []PartSettings // in order of label
	Remaps  []Remap        // in order of name
}

// Unplaced returns the settings without the places at which sidecars give them. Those
// show only in failures, so a result's key can do without them.
func (s Settings) Unplaced() Settings {
	s.Parts, s.Remaps = slices.Clone(s.Parts), slices.Clone(s.Remaps)
	for i, p := range s.Parts {
		s.Parts[i].Mention = Mention{Required: p.Required}
	}
	for i, r := range s.Remaps {
		s.Remaps[i].Mention = Mention{Required: r.Required}
	}
	return s
}

// PartSettings replace the file's own for one of its parts.
type PartSettings struct {
	Label   string
	Cooking profile.Cooking
	Mention
}

// A Mention is where a sidecar names a part of a file.
type Mention struct {
	File         string
	Line, Column int
	// Required makes it an error if there is no such part. A folder's sidecar speaks
	// of many files, so its mentions are not required.
	Required bool
}

func (m Mention) wrap(err error) error {
	return &loaders.Error{File: m.File, Line: m.Line, Column: m.Column, Err: err}
}

// A Result is what one source comes to.
type Result struct {
	Assets   []*pak.Encoded // the main one first
	Warnings []error
	Refers   []asset.Dep // what the assets need from other sources, in order of first use
	Uses     []Use       // how its materials use the textures among those
	IDs      []handle.ID // if the job asks for only those

	Wall     time.Duration // not counting the wait for a worker
	StepHits int           // costly steps that were not run again
}

// A Use is one way in which a material reads a texture.
type Use struct {
	Texture handle.ID
	Usage   textures.Usage
}

// ErrNeedsUsage is the error for an image whose job has no Usage yet.
var ErrNeedsUsage = errors.New("an image cannot be cooked until its uses are known")

// ErrCrashed is the cause of a failure that is no fault of the source.
var ErrCrashed = errors.New("its converter crashed")

// A Converter converts sources. It is safe for concurrent use.
type Converter struct {
	registry *asset.Registry
	crew     crew
	memo     *memo
	steps    cache.Store
}

// A conversion is one call to a Converter.
type conversion struct {
	*Converter
	project  *loaders.Project
	stepHits atomic.Int64
}

// New returns a Converter that keeps at most the given number of goroutines busy,
// however many call it. It keeps the results of costly steps in a store, and up to
// memoBytes of the latest in memory.
func New(registry *asset.Registry, workers int, steps cache.Store, memoBytes int) *Converter {
	return &Converter{registry, make(crew, workers), newMemo(memoBytes), steps}
}

// File loads a source file and cooks its assets. A panic in its loader is an error.
// The error is the context's, [ErrNeedsUsage], or one that names a file; after it,
// the result still has the warnings so far.
func (c *Converter) File(ctx context.Context, project *loaders.Project, job Job) (r Result, err error) {
	err = c.work(ctx, project, job.File, &r, func(c *conversion) error {
		var drafts []*asset.Draft
		if drafts, r.Warnings, err = c.project.Load(job.File); err != nil {
			return err
		}
		if err := c.vet(drafts); err != nil {
			return err
		}
		if job.IDsOnly {
			for _, d := range drafts {
				r.IDs = append(r.IDs, d.ID)
			}
			return nil
		}
		if drafts[0].Type == asset.TextureType.Name() && job.Usage == nil {
			return ErrNeedsUsage
		}
		r.Warnings = append(r.Warnings, c.dropUnreadable(job.File, drafts)...)
		if err := errors.Join(checkParts(job, drafts), c.remap(job, drafts)); err != nil {
			return err
		}
		return c.finish(ctx, job, drafts, &r)
	})
	return r, err
}

// Entry cooks again an asset of a pak. The job's File is ignored.
func (c *Converter) Entry(ctx context.Context, limits asset.Limits, e pak.Entry, job Job) (r Result, err error) {
	err = c.work(ctx, &loaders.Project{Limits: limits}, e.Pak().Name(), &r, func(c *conversion) error {
		d, err := e.Draft()
		if err != nil {
			return placed{err}
		}
		drafts := []*asset.Draft{d}
		if err := c.vet(drafts); err != nil {
			return err
		}
		return c.finish(ctx, job, drafts, &r)
	})
	return r, err
}

// work runs convert once a worker is free, and makes sure that its failure names a file.
func (c *Converter) work(ctx context.Context, project *loaders.Project, file string, r *Result, convert func(*conversion) error) (err error) {
	select {
	case c.crew <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	one, start := &conversion{Converter: c, project: project}, time.Now()
	defer func() {
		<-c.crew
		r.Wall, r.StepHits = time.Since(start), int(one.stepHits.Load())
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrCrashed, withPlace(cause))
		}
		if err != nil && !namesFile(err) {
			err = &loaders.Error{File: file, Err: err}
		}
		if ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	return convert(one)
}

// vet checks what a loader has made, and replaces each draft with a copy whose
// fields, though not their contents, may be changed.
func (c *Converter) vet(drafts []*asset.Draft) error {
	if len(drafts) == 0 || slices.Contains(drafts, nil) {
		return errors.New("its loader returned no asset")
	}
	for i, d := range drafts {
		if d.Name == "" {
			return fmt.Errorf("its loader returned a %s without a name", names.Printable(d.Type))
		}
		if err := c.registry.Check(d); err != nil {
			return fmt.Errorf("%v: %w", d.Dep(), err)
		}
		if _, err := d.Props.MarshalBinary(); err != nil {
			return fmt.Errorf("%v: %w", d.Dep(), err)
		}
		drafts[i] = new(*d).As(d.Dep())
	}
	return nil
}

// finish cooks the drafts, and records what they need from elsewhere.
func (c *conversion) finish(ctx context.Context, job Job, drafts []*asset.Draft, r *Result) error {
	usages := map[handle.ID]textures.Usage{}
	for _, d := range drafts {
		usages[d.ID] = textures.Usage{}
	}
	if job.Usage != nil {
		usages[drafts[0].ID] = *job.Usage
	}
	referred := map[handle.ID]bool{{}: true}
	for _, d := range drafts {
		for _, dep := range d.Deps {
			if _, own := usages[dep.ID]; !own && !referred[dep.ID] {
				referred[dep.ID], r.Refers = true, append(r.Refers, dep)
			}
		}
		for _, use := range usesBy(d) {
			if usage, own := usages[use.Texture]; own {
				usages[use.Texture] = usage.Merge(use.Usage)
			} else {
				r.Uses = append(r.Uses, use)
			}
		}
	}
	r.Assets = make([]*pak.Encoded, len(drafts))
	failures, sets := make([]error, len(drafts)), normalSetsOf(drafts)
	c.crew.each(ctx, len(drafts), func(i int) {
		d := drafts[i]
		r.Assets[i], failures[i] = c.encode(ctx, d, job.Settings.of(d), demands{usages[d.ID], sets.of(d)})
		drafts[i] = nil // its source data is no longer needed
	})
	return errors.Join(failures...)
}

// placed marks an error that names its file already.
type placed struct{ error }

func (p placed) Unwrap() error { return p.error }

func namesFile(err error) bool {
	return errors.As(err, new(*loaders.Error)) || errors.As(err, new(placed))
}
