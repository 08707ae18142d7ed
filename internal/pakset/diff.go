package pakset

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// A Change is one asset that two stacks do not have alike. Old is the zero Entry for
// an asset that was added, and New for one that was removed.
type Change struct{ Old, New pak.Entry }

// Diff returns, in order of name, how b differs from a. Assets are paired by ID.
// Where their data lies and how it is compressed play no part.
func Diff(a, b Stack) (changes []Change) {
	for e := range b.Entries() {
		if old, found := a.Find(e.Dep().ID); !found || !same(old, e) {
			changes = append(changes, Change{old, e})
		}
	}
	for old := range a.Entries() {
		if _, found := b.Find(old.Dep().ID); !found {
			changes = append(changes, Change{Old: old})
		}
	}
	slices.SortStableFunc(changes, func(x, y Change) int { return strings.Compare(x.Latest().Dep().Name, y.Latest().Dep().Name) })
	return changes
}

// same goes beyond the hash, which covers no names.
func same(a, b pak.Entry) bool {
	return a.Hash() == b.Hash() && a.Dep() == b.Dep() && slices.Equal(a.Deps(), b.Deps())
}

// Latest returns New, or Old if the asset was removed.
func (c Change) Latest() pak.Entry { return cmp.Or(c.New, c.Old) }

// Aspects names what differs in an asset that both stacks have, its own name aside:
// any of "type", "record", "props", "parts" and "dependencies", or in place of the last
// "dependency names" if it refers to the same assets as before.
func (c Change) Aspects() (aspects []string) {
	note := func(aspect string, equal bool) {
		if !equal {
			aspects = append(aspects, aspect)
		}
	}
	note("type", c.Old.Type() == c.New.Type() && c.Old.Version() == c.New.Version())
	note("record", bytes.Equal(c.Old.Record(), c.New.Record()) && bytes.Equal(c.Old.Tables(), c.New.Tables()))
	note("props", bytes.Equal(propsOf(c.Old), propsOf(c.New)))
	note("parts", len(c.Parts()) == 0)
	sameDeps := slices.EqualFunc(c.Old.Deps(), c.New.Deps(), func(a, b asset.Dep) bool { return a.ID == b.ID })
	note("dependencies", sameDeps)
	note("dependency names", !sameDeps || slices.Equal(c.Old.Deps(), c.New.Deps()))
	return aspects
}

func propsOf(e pak.Entry) []byte {
	props, _ := e.Props() // damage is for Verify to report
	data, _ := props.MarshalBinary()
	return data
}

// Parts returns the positions of the parts that differ, or that only one side has.
func (c Change) Parts() (positions []int) {
	a, b := c.Old.Parts(), c.New.Parts()
	for i := range max(len(a), len(b)) {
		if i >= min(len(a), len(b)) || a[i].Hash != b[i].Hash {
			positions = append(positions, i)
		}
	}
	return positions
}

// Deps returns the dependencies that the asset has gained and lost. A renamed one is neither.
func (c Change) Deps() (gained, lost []asset.Dep) {
	return without(c.New.Deps(), c.Old.Deps()), without(c.Old.Deps(), c.New.Deps())
}

func without(deps, others []asset.Dep) (rest []asset.Dep) {
	seen := map[handle.ID]bool{{}: true}
	for _, dep := range others {
		seen[dep.ID] = true
	}
	for _, dep := range deps {
		if !seen[dep.ID] {
			seen[dep.ID], rest = true, append(rest, dep)
		}
	}
	return rest
}
