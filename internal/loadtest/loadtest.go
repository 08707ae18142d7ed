// Package loadtest runs loaders on files that a test holds in memory.
package loadtest

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// Files maps root-relative paths to contents.
type Files map[string][]byte

// Project returns a project of the files, with the root "project".
func (f Files) Project(set ...*loaders.Loader) *loaders.Project {
	tree := fstest.MapFS{}
	for name, data := range f {
		tree[name] = &fstest.MapFile{Data: data}
	}
	return &loaders.Project{FS: tree, Root: "project", Loaders: set}
}

// Loaded is what a loader gave.
type Loaded struct {
	Drafts   []*asset.Draft
	Warnings []error
}

// Load loads one file, and fails the test unless every draft is sound and has an ID of its own.
func Load(t testing.TB, p *loaders.Project, file string) Loaded {
	t.Helper()
	drafts, warnings, err := p.Load(file)
	require.NoError(t, err)
	require.NotEmpty(t, drafts)
	registry, seen := asset.NewRegistry(), map[asset.Dep]bool{}
	for _, d := range drafts {
		require.NoError(t, registry.Check(d), d.Name)
		require.False(t, d.ID.IsZero() || seen[d.Dep()], "%s has no ID of its own", d.Name)
		seen[d.Dep()] = true
	}
	return Loaded{drafts, warnings}
}

// Named returns the draft with the given name, and fails the test if there is none.
func (l Loaded) Named(t testing.TB, name string) *asset.Draft {
	t.Helper()
	var others []string
	for _, d := range l.Drafts {
		if d.Name == name {
			return d
		}
		others = append(others, d.Name)
	}
	t.Fatalf("no draft %q among %q", name, others)
	return nil
}
