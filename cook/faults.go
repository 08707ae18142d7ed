package cook

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
)

// A faultReader turns the runtime's errors, which speak of assets, into blames.
type faultReader struct {
	*build
	index  *pak.Reader
	labels map[string][]string // of each file's parts
}

func newFaultReader(b *build, index *pak.Reader) faultReader {
	r := faultReader{b, index, map[string][]string{}}
	for e := range index.Entries("") {
		if file, label := names.Split(e.Dep().Name); label != "" {
			r.labels[file] = append(r.labels[file], label)
		}
	}
	return r
}

// absentees returns a fault for each reference to something that the pak lacks. The
// runtime reports only an asset's first.
func (r faultReader) absentees() (faults []db.Fault) {
	for e := range r.index.Entries("") {
		for _, dep := range e.Deps() {
			if _, present := r.index.FindID(dep.ID); !present && !dep.ID.IsZero() {
				faults = append(faults, db.Fault{Err: &db.ChainError{Chain: []asset.Dep{e.Dep(), dep}, Err: db.ErrNotFound}})
			}
		}
	}
	return faults
}

// read returns nil for a fault that only follows from a source's having failed.
func (r faultReader) read(fault db.Fault) *blame {
	if scene, ok := errors.AsType[*scenegraph.SceneError](fault.Err); ok {
		return r.inScene(scene)
	}
	if link, ok := errors.AsType[*db.ChainError](fault.Err); ok && len(link.Chain) > 1 {
		return r.inChain(link)
	}
	return &blame{culprit: asset.Dep{ID: fault.Asset.ID, Name: fault.Asset.Name}, cause: fault.Err}
}

// inChain blames the asset that holds the last reference of a chain.
func (r faultReader) inChain(e *db.ChainError) *blame {
	end := len(e.Chain) - 1
	last := e.Chain[end]
	if start := slices.IndexFunc(e.Chain, func(d asset.Dep) bool { return d.ID == last.ID }); start < end {
		return inCycle(e.Chain[start:end])
	}
	f := &blame{culprit: e.Chain[end-1], subjects: spellings(last), cause: e.Err, chain: e.Chain}
	if rule, ok := errors.AsType[*scenegraph.RuleError](e.Err); ok {
		f.cause = fmt.Errorf("%v does not fit here: %w", last, rule.Err)
	} else if errors.Is(e.Err, db.ErrNotFound) {
		if f.cause = r.missing(last); f.cause == nil {
			return nil
		}
	}
	return f
}

// inCycle blames the same member of a cycle wherever that was entered.
func inCycle(members []asset.Dep) *blame {
	first := slices.Index(members, slices.MinFunc(members, func(a, b asset.Dep) int { return strings.Compare(a.Name, b.Name) }))
	ring := slices.Concat(members[first:], members[:first+1])
	return &blame{culprit: ring[0], subjects: spellings(ring[1]), cause: fmt.Errorf("it contains itself: %s", chain(ring))}
}

// missing says why the pak lacks an asset, or returns nil if that has been reported.
func (r faultReader) missing(dep asset.Dep) error {
	file, label := names.Split(dep.Name)
	s := r.sourceOf(dep)
	switch {
	case s != nil && s.failed:
		return nil
	case file == "":
		return fmt.Errorf("nothing under the project root %s has the ID %v", names.Printable(r.tree.Root), dep.ID)
	case s == nil || label == "" || slices.Contains(r.labels[s.Name], label):
		return fmt.Errorf("%v is needed with the ID %v, which no source has", dep, dep.ID)
	}
	labels := r.labels[s.Name]
	kind, _, _ := strings.Cut(label, "/")
	if akin := slices.DeleteFunc(slices.Clone(labels), func(l string) bool { return !strings.HasPrefix(l, kind+"/") }); len(akin) > 0 {
		labels = akin
	}
	return convert.Lacks(s.Name, "part", label, labels)
}

// inScene blames the innermost of some nested scenes that is a text, since a model
// is seldom at fault for what a text asks of it; or else the innermost of all.
func (r faultReader) inScene(e *scenegraph.SceneError) *blame {
	for inner := e; errors.As(inner.Err, &inner); {
		if r.isText(inner.Scene) || !r.isText(e.Scene) {
			e = inner
		}
	}
	return &blame{culprit: e.Scene, subjects: r.subjectsOf(e), cause: e.Err}
}

// subjectsOf guesses which strings of a scene's text an error concerns, the best first.
func (r faultReader) subjectsOf(e *scenegraph.SceneError) (subjects []string) {
	var deps []asset.Dep
	if scene, ok := r.index.FindID(e.Scene.ID); ok {
		deps = scene.Deps()
	}
	if lookup, ok := errors.AsType[*scenegraph.LookupError](e.Err); ok {
		for _, dep := range deps {
			subjects = append(subjects, names.Join(dep.Name, "node/"+lookup.Name))
		}
		subjects = append(subjects, lookup.Name)
	}
	if rule, ok := errors.AsType[*scenegraph.RuleError](e.Err); ok && rule.Path != "" {
		subjects = append(subjects, rule.Path, path.Base(rule.Path))
	}
	// Failing those, it is a reference that the message names, or the only one that there is.
	slices.SortStableFunc(deps, func(a, b asset.Dep) int { return len(b.Name) - len(a.Name) })
	for _, dep := range deps {
		if len(deps) == 1 || strings.Contains(e.Err.Error(), dep.String()) {
			subjects = append(subjects, spellings(dep)...)
		}
	}
	return subjects
}

// spellings returns the ways in which a text can refer to an asset.
func spellings(dep asset.Dep) []string {
	if dep.Name == "" {
		return []string{dep.ID.String()}
	}
	return []string{dep.Name, dep.ID.String()}
}
