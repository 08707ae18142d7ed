package reuse

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/internal/names"
)

// A Ledger is what this machine remembers of one source tree: the hashes of its files, so
// that they need not be read, and how each was last converted, so that a build can say what
// has changed. Losing it costs only time. It is safe for concurrent use.
type Ledger struct {
	tree    *tree.Tree
	sawTool atomic.Bool

	mu      sync.Mutex
	pages   map[string]page
	era     int // later than any that was loaded
	changed bool
	spared  []string
}

type page struct {
	File   string
	Stamp  tree.Stamp // zero unless Digest is known
	Digest inputs.Digest
	Last   *Trace

	Came, Went int // the eras in which the file was first seen, and first missed
}

// A Trace is all that one conversion depended on.
type Trace struct {
	Converter string
	Settings  inputs.Digest // with the limits and the types
	Usage     textures.Usage
	Inputs    []inputs.Input
	Absent    []string // the files among those that did not exist; Note fills it in
}

func (l *Ledger) key() cache.Key { return wire.Hash("ledger 3", l.tree.Root) }

// NewLedger returns an empty ledger.
func NewLedger(t *tree.Tree) *Ledger { return &Ledger{tree: t, pages: map[string]page{}, era: 1} }

// Load adds what was saved. Call it first.
func (l *Ledger) Load(ctx context.Context, f *cache.Folder) {
	pages, _ := cache.Load[[]page](ctx, f, l.key())
	for _, p := range pages {
		l.pages[p.File], l.era = p, max(l.era, p.Came+1, p.Went+1)
	}
}

// Save stores what is known of the files that still exist, if any of it is new.
func (l *Ledger) Save(ctx context.Context, f *cache.Folder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.changed || f == nil {
		return
	}
	pages := slices.DeleteFunc(slices.Collect(maps.Values(l.pages)), func(p page) bool {
		return !l.exists(p.File) && !slices.Contains(l.spared, p.File)
	})
	slices.SortFunc(pages, func(a, b page) int { return strings.Compare(a.File, b.File) })
	f.Put(ctx, l.key(), wire.Marshal(pages))
}

func (l *Ledger) page(file string) page {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pages[file]
}

func (l *Ledger) edit(file string, change func(*page)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.pages[file]
	change(&p)
	p.File, p.Came = file, cmp.Or(p.Came, l.era)
	l.pages[file], l.changed = p, true
}

// Digest returns that of the answer to q, reading a file only if it may have changed.
func (l *Ledger) Digest(q inputs.Question) inputs.Digest {
	digest, ok := l.remembered(q)
	if !ok {
		_, digest = l.answer(q)
	}
	return digest
}

func (l *Ledger) remembered(q inputs.Question) (_ inputs.Digest, ok bool) {
	if q.Kind != inputs.Content {
		return inputs.Digest{}, false
	}
	stamp, settled := l.tree.Stamp(q.File)
	p := l.page(q.File)
	return p.Digest, settled && p.Stamp == stamp && l.tree.Limits.CheckBytes(stamp.Size) == nil
}

func (l *Ledger) answer(q inputs.Question) (inputs.Answer, inputs.Digest) {
	answer := inputs.From(l.tree, l.tree.Root, q)
	digest := answer.Digest(q)
	if answer.Tool != "" {
		l.sawTool.Store(true)
	}
	if q.Kind == inputs.Content && answer.Failure == nil {
		if stamp, settled := l.tree.Stamp(q.File); settled {
			l.edit(q.File, func(p *page) { p.Stamp, p.Digest, p.Went = stamp, digest, 0 })
		}
	}
	return answer, digest
}

// SawTool reports whether some answer has depended on an outside program, and so on more than the tree.
func (l *Ledger) SawTool() bool { return l.sawTool.Load() }

// Note records how a file's result came about, and returns why the one before would not do.
func (l *Ledger) Note(file string, now Trace) (why string) {
	switch last := l.page(file).Last; {
	case last == nil:
		why = "it is new"
	case last.Converter != now.Converter:
		why = "its converter changed"
	case last.Settings != now.Settings:
		why = "its settings changed"
	case last.Usage != now.Usage:
		why = "materials use it in another way"
	default:
		if why = l.firstChange(file, last); why == "" {
			return "the cache has lost it"
		}
	}
	for _, input := range now.Inputs {
		if !l.exists(input.File) {
			now.Absent = append(now.Absent, input.File)
		}
	}
	l.edit(file, func(p *page) { p.Last = &now })
	return why
}

func (l *Ledger) firstChange(file string, last *Trace) string {
	i := slices.IndexFunc(last.Inputs, func(input inputs.Input) bool { return l.Digest(input.Question) != input.Digest })
	if i < 0 {
		return ""
	}
	changed, subject := last.Inputs[i], "it"
	if changed.File != file {
		subject = names.Printable(changed.File)
	}
	switch {
	case !l.exists(changed.File):
		return subject + " is gone"
	case slices.Contains(last.Absent, changed.File):
		return subject + " has appeared"
	case changed.Kind == inputs.Identity:
		return subject + " has another name or ID"
	case changed.Kind == inputs.Format:
		return "what reads " + subject + " changed"
	}
	return subject + " changed"
}

func (l *Ledger) exists(file string) bool {
	_, err := l.tree.Resolve(file)
	return err == nil
}
