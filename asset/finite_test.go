package asset

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

var infinity = float32(math.Inf(1))

func TestScenesAndClipsHoldOnlyFiniteNumbers(t *testing.T) {
	s := NewScene()
	door := s.Add(Node{Name: "Door", Local: simd.Identity(), Assets: []Attachment{{Asset: Named("mesh"), Weights: []float32{0, nan}}}})
	_, err := s.Draft()
	require.EqualError(t, err, "the morph weights of node 1: NaN is not a finite number")

	s.Nodes[door].Local.Scale.Z = infinity
	_, err = s.Draft()
	require.EqualError(t, err, `the transform of node 1, "Door": +Inf is not a finite number`)

	_, err = AnimationDraft([]ChannelData{{Times: []float32{0, 1}, Values: []float32{0, 0, 0, 0, nan, 0}}})
	require.EqualError(t, err, "channel 0: key 1: NaN is not a finite number")
}

func TestRecordsHoldOnlyFiniteNumbers(t *testing.T) {
	for _, d := range []*Draft{
		CameraType.Draft(Camera{Far: infinity}),
		LightType.Draft(Light{Intensity: nan}),
		ColliderType.Draft(Collider{Radius: nan}),
		MaterialType.Draft(Material{Roughness: nan}),
		MaterialType.Draft(Material{SheenColor: [3]float32{2: infinity}}),
		build(ColliderType, func(d *Draft, c *Collider) { c.VertexCount, c.Vertices = 1, d.AddPart(raw.Bytes([]float32{0, 0, nan})) }),
		build(SkinType, func(d *Draft, s *Skin) {
			s.Joints, s.InverseBinds = Append(&d.Tables, []Key{1}), Append(&d.Tables, []simd.Affine{{2: {3: nan}}})
		}),
	} {
		assert.ErrorContains(t, builtin.Check(d), "is not a finite number", d.Type)
	}
}
