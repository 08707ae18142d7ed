// Package cook builds paks: it loads source files and all that they refer to,
// processes them for a profile, checks the result and writes it whole or not at
// all. docs/building.md describes projects, sidecars and profiles.
package cook

import (
	"context"
	"errors"
	"os"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/profile"
)

// Options adjust a build. The zero value is ready for use. A call only reads them and
// what they point to, so concurrent calls may share them while nothing changes them.
type Options struct {
	// Root is the folder that names are relative to, and outside which nothing is read.
	// The default is the nearest folder at or above the first source that has a
	// quarry.project file; else that source, if it is a folder; else its folder.
	Root string
	// Profile says how to cook. The default is profile.Desktop.
	Profile *profile.Profile
	// Jobs is how many goroutines convert at once. The default is GOMAXPROCS.
	// The pak is the same for any number.
	Jobs int

	// Loaders read further formats. Where one claims a file, by content or by
	// extension, it wins over the built-in ones.
	Loaders loaders.Set
	// Registry holds the asset types. The default has the built-in ones.
	Registry *asset.Registry
	// Limits bound each source, here and on a farm's workers. The zero value has the defaults.
	Limits asset.Limits

	// Cache is the folder that keeps what has been converted, for any number of projects
	// and concurrent builds. The default is to keep nothing.
	Cache string
	// CacheLimit is the most bytes that a build leaves there. The default is DefaultCacheLimit.
	CacheLimit int64
	// Processes, if set, runs converters outside this process.
	Processes *Processes
	// Farm, if set, is asked for what the cache lacks, and to convert what it lacks too.
	Farm Farm

	// PatchOf, if set, is a pak and then its patches so far. Build writes only how the
	// new pak differs from those, as a patch to be mounted over them.
	PatchOf []string

	// Progress, if set, is called on the caller's goroutine as sources are finished.
	Progress func(Progress)
}

// Progress is how far a build has come. Total grows as references are found.
type Progress struct {
	Done, Total int    // source files, and assets of source paks
	Name        string // of the one just finished
}

// A Report says what a build did, whether or not it succeeded. It is the caller's own.
type Report struct {
	Root string // as an absolute path

	// Each source file, a pak included, counts as one of these.
	Converted, Cached, Failed int
	Skipped                   Skipped

	Assets int   // in the pak
	Bytes  int64 // the size of the pak

	Removed int // the assets that a patch takes from its base

	// Work has an element for each source that reached a converter, in the order found.
	Work []Work

	// Warnings say what was left out or mended. Their order is the same in every run.
	Warnings []error
}

// Skipped counts what was passed over in folders. A folder skipped whole counts as one.
type Skipped struct {
	Dotted  int // its name starts with a dot
	Unknown int // no loader reads it
	Ignored int // quarry.project says so
}

// Build cooks files, folders and paks, and all that they refer to, into a pak at out.
// The same sources and options always give the same bytes, and a file that has those
// already is left alone. Any number of builds may run at once, in any processes.
//
// It goes on after a source fails, and its error joins every failure. After any
// error, what was at out is untouched and no temporary file remains. When the context
// ends Build returns that error without waiting for loaders that are running.
func Build(ctx context.Context, out string, sources []string, o Options) (Report, error) {
	return start(ctx, out, sources, o, func(b *build) error {
		if err := b.protect(out); err != nil {
			return err
		}
		return b.deliver(out, sources)
	})
}

// Check does all that [Build] does, but keeps no pak. It also fails each scene that needs more
// triangles or memory than the profile's budget allows, and names the heaviest assets.
func Check(ctx context.Context, sources []string, o Options) (Report, error) {
	return start(ctx, "", sources, o, func(b *build) error {
		return atomicfile.Scratch(func(f *os.File) error {
			const name = "the checked pak"
			if err := b.write(f, name); err != nil {
				return err
			}
			return b.checkBudget(f, name)
		})
	})
}

// start finds the sources and has finish write them, unless out is up to date.
func start(ctx context.Context, out string, sources []string, o Options, finish func(*build) error) (Report, error) {
	if len(sources) == 0 {
		return Report{}, errors.New("there are no sources: name a file, a folder or a pak")
	}
	if o.Root == "" {
		root, err := tree.FindRoot(sources[0])
		if err != nil {
			return Report{Failed: 1}, err
		}
		o.Root = root
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b, err := newBuild(ctx, o)
	if err != nil {
		return Report{}, err
	}
	defer b.close(cancel)
	if key := b.receiptKey(out, sources); !b.upToDate(key, out) {
		b.supplier.ledger.Load(ctx, b.supplier.cache)
		b.gather(sources)
		if err = b.traceRenames(finish(b)); err == nil {
			b.leaveReceipt(key, out)
		}
		b.supplier.ledger.Save(ctx, b.supplier.cache)
	}
	b.close(cancel)
	b.warn(b.supplier.noticed())
	return b.summary(), err
}
