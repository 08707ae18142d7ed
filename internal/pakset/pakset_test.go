package pakset

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/pak"
)

// graph returns a pak of assets that have only names and dependencies.
func graph(t *testing.T, needs map[string][]string) Stack {
	t.Helper()
	var drafts []*asset.Draft
	for name, deps := range needs {
		d, _ := asset.DataType.New()
		for _, dep := range deps {
			d.AddDep(asset.Named(dep))
		}
		drafts = append(drafts, d.As(asset.Named(name)))
	}
	path := filepath.Join(t.TempDir(), "graph.pak")
	require.NoError(t, pak.WriteFile(path, pak.Raw, drafts...))
	s, err := Open([]string{path}, pak.Options{})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func TestWhyShowsEachRootAndEachUser(t *testing.T) {
	s := graph(t, map[string][]string{"a": {"b", "c"}, "b": {"x"}, "c": {"d"}, "d": {"x"}, "e": {"x", "absent"}, "x": nil, "other": {"c2"}})
	require.Equal(t, "[[e x] [a b x] [a c d x]]", fmt.Sprint(Why(s, asset.Named("x"), 9).Chains))
	require.Empty(t, Why(s, asset.Named("a"), 9).Chains)
}

func TestWhyIsBoundedOnADenseGraph(t *testing.T) {
	const layers, width = 40, 8 // which make 8^40 paths
	needs, below := map[string][]string{"x": nil}, []string{"x"}
	for layer := range layers {
		var these []string
		for i := range width {
			these = append(these, fmt.Sprint(layer, "-", i))
			needs[these[i]] = below
		}
		below = these
	}
	r := Why(graph(t, needs), asset.Named("x"), 5)
	require.Len(t, r.Roots, width)
	require.Len(t, r.Chains, 5)
	require.Len(t, r.Chains[4], layers+1)
	require.Positive(t, r.Omitted)
}

func TestCyclesEnd(t *testing.T) {
	s := graph(t, map[string][]string{"a": {"b"}, "b": {"a", "x"}, "x": nil})
	require.Equal(t, "[[b x]]", fmt.Sprint(Why(s, asset.Named("x"), 9).Chains))
	require.Len(t, LoadOrder(s[0], func(asset.Dep) bool { return true }), 3)
}
