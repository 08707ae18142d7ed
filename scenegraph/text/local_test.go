package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/scenegraph/text"
)

// Locals that follow single spaces take a shortcut, which tabs turn off without moving any column.
func TestLayoutChangesNeitherLocalsNorErrors(t *testing.T) {
	form := rapid.SampledFrom([]string{
		"position 1 -2.5 0.125", "rotation 0 3 0 4", "rotation 0 0.6 0 0.8", "scale 1 2 3", "scale 2", "euler 0 90 0", "hidden",
		"position 1 2", "position 1e2 .5 +1", "rotation 1 2 3 4 5", "scale 1 2", "scale 1 2 x", "scales 1 2 3", "transform",
	})
	rapid.Check(t, func(t *rapid.T) {
		var body string
		for _, f := range rapid.SliceOfN(form, 1, 4).Draw(t, "forms") {
			body += " (" + f + ")"
		}
		row := rapid.SampledFrom([]string{`(transform "a"%)`, `(transform (prefab "p.glb"% (at "b"%)))`}).Draw(t, "row")
		source := "(scene (transform (transform (hidden)))" + strings.ReplaceAll(row, "%", body) + ")" + strings.Repeat("\n", 100)
		limits := asset.Limits{Depth: rapid.SampledFrom([]int64{0, 4}).Draw(t, "depth")}
		want, wantErr := text.Read(file, []byte(strings.ReplaceAll(source, " ", "\t")), nil, limits)
		got, err := text.Read(file, []byte(source), nil, limits)
		require.Equal(t, wantErr, err)
		require.Equal(t, want, got)
	})
}
