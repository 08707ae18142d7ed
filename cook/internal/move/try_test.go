package move

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestAShaderLosesOnlyWhatItIncludes(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"d.glsl": {Data: []byte(`#include "b.glsl"`)}, // whose ID is the higher, so it reads b.glsl
		"b.glsl": {Data: []byte(`#include "c.h"`)},
		"e.frag": {Data: []byte("#include \"b.glsl\"\n#include \"c.h\"")},
		"c.h":    {}, "lib/c.h": {},
	}))
	_, err := plan(t, root, Request{Old: "d.glsl", New: "d.frag"})
	require.NoError(t, err)
	_, err = plan(t, root, Request{Old: "e.frag", New: "lib/e.frag"})
	require.ErrorContains(t, err, "e.frag would lose c.h")
	_, err = plan(t, root, Request{Old: "c.h", New: "x.h"})
	require.ErrorContains(t, err, "e.frag would lose c.h")
}
