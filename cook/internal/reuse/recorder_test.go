package reuse

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/tree"
)

func TestAConversionGetsTheBytesThatTheCacheWasAskedAbout(t *testing.T) {
	root := t.TempDir()
	write := func(text string) { require.NoError(t, os.WriteFile(filepath.Join(root, "a.txt"), []byte(text), 0o666)) }
	write("old")
	project, err := tree.Open(root, nil, nil, asset.Limits{})
	require.NoError(t, err)
	defer project.Close()

	r, q := &Recorder{Ledger: NewLedger(project), File: "a.txt"}, inputs.Question{Kind: inputs.Content, File: "a.txt"}
	require.Equal(t, sha256.Sum256([]byte("old")), r.Digest(q))
	write("newer")
	for _, want := range []string{"old", "newer"} { // the first are the loader's by then
		answer, err := r.Ask(t.Context(), q)
		require.NoError(t, err)
		require.Equal(t, want, string(answer.Data))
		used, _, steady := r.Used()
		require.Equal(t, []inputs.Input{{Question: q, Digest: sha256.Sum256([]byte("old"))}}, used)
		require.Equal(t, want == "old", steady)
	}
}
