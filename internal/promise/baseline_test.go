package promise

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// root is absolute, for tests that change folder.
var root, _ = filepath.Abs("../..")

var update = flag.Bool("update", false, "add what is new to the lists in testdata/api")

// facts are what programs may rely on, a line each.
type facts []string

func (f *facts) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

// without returns, in order, the facts that other lacks.
func (f facts) without(other facts) facts {
	other = slices.Sorted(slices.Values(other))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(f))), func(fact string) bool {
		_, found := slices.BinarySearch(other, fact)
		return found
	})
}

func readFacts(t *testing.T, path string) facts {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}

// keep compares today's facts with a list in testdata/api.
func keep(t *testing.T, list string, today facts) {
	t.Helper()
	path := filepath.Join(root, "testdata", "api", list)
	promised := readFacts(t, path)
	if broken := promised.without(today); len(broken) > 0 {
		t.Errorf("programs may rely on these, which no longer hold:\n%s", strings.Join(broken, "\n"))
	}
	switch added := today.without(promised); {
	case len(added) == 0:
	case *update:
		all := slices.Sorted(slices.Values(append(promised, added...)))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666))
	default:
		t.Errorf("these are new; to promise them for good, run the test with -update:\n%s", strings.Join(added, "\n"))
	}
}

// A change is an edit of some source, and whether a program could break on it.
type change struct {
	from, to string
	breaks   bool
}

// judge holds a lister of facts to the changes.
func judge(t *testing.T, source string, list func(source string) facts, changes []change) {
	t.Helper()
	before := list(source)
	for _, c := range changes {
		require.Contains(t, source, c.from)
		broken := before.without(list(strings.Replace(source, c.from, c.to, 1)))
		assert.Equal(t, c.breaks, len(broken) > 0, "from %s to %s: %v", c.from, c.to, broken)
	}
}
