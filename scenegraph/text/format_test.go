package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/scenegraph/text"
)

func TestFormatKeepsWhatTheAuthorWrote(t *testing.T) {
	once := format(t, sample(t, "hall.scene"))
	assert.Equal(t, once, format(t, once))
	assert.Equal(t, 5, strings.Count(once, ";"))
	assert.Contains(t, once, `
  (transform "table" (position 1 0 2) (rotation 0 0 0 1) (scale 1 1 1)
    (mesh "models/table.glb#mesh/Top"
      (material "oak.material" (slot "Wood")) ; without a slot, every submesh
    )
    (transform "lamp" (euler 0 90 0) ; degrees: X, then Y, then Z
`)
	assert.Contains(t, format(t, sample(t, "oak.material")), `(from "models/table.glb#material/Wood")`)
}

func TestFormatKnowsNoSceneKeywordsInAProfile(t *testing.T) {
	out, err := text.Format("Low.PROFILE", []byte(`(profile (budget (mesh 64MiB) (light 8)))`))
	require.NoError(t, err)
	assert.Equal(t, "(profile\n  (budget (mesh 64MiB) (light 8))\n)\n", string(out))
}
