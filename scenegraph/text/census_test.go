package text_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/scenegraph/text"
)

// counted is what a census should find, from a scene that has been read.
func counted(s *asset.SceneData) [3]int {
	attachments, trimmings := 0, len(s.Moves)
	for _, n := range s.Nodes {
		attachments += len(n.Assets)
		for _, a := range n.Assets {
			trimmings += len(a.Materials)
		}
		if d := n.Details; d != nil {
			trimmings += len(d.Tags) + len(d.Props) + len(d.Playing.Tracks) + len(d.Playing.Parameters)
		}
	}
	return [...]int{len(s.Nodes) - 1, attachments, trimmings}
}

func TestACensusAgreesWithReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := writeScene(t, anyScene(t), text.WriteOptions{})
		require.Equal(t, counted(files{}.scene(t, source)), text.Census(source), source)
	})
	for _, source := range []string{
		sample(t, "everything.scene"),
		"( Prefab ( ; (at\r\u00a0TRANSFORM “(at” (Tags „(—“ “b\" #\"\\\\\" \"\\\"(at\")) (\ttransform)) ; (transform",
		`(scene (transform (props (transform 1) ("at" "(at") (tags "a")) (collider box (material "ice.physmat"))))`,
	} {
		require.Equal(t, counted(files{}.scene(t, source)), text.Census(source), source)
	}
	require.ErrorContains(t, files{}.fault("(scene (tranſform))"), "unknown keyword")
}
