package asset

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

var everyProp = Props{{"on", true}, {"count", int64(-1)}, {"mass", 2.5}, {"", ""}, {"path", []float64{1, 2}}}

// richScene has every feature.
func richScene() *SceneData {
	s := NewScene()
	table := s.Add(Node{Name: "table", Key: 1, Local: simd.At(1, 2, 3), Flags: Hidden, Assets: []Attachment{
		{Asset: Named("a.glb#mesh/Top"), Skin: Named("a.glb#skin/Rig"), Weights: []float32{0.5}, Materials: []MaterialOverride{{"Wood", 2, Named("oak.material")}}},
		{Asset: Named("hum.wav")},
	}})
	guard := s.Add(Node{Parent: table, Kind: PrefabNode, Key: 2, Details: &Details{
		Tags: []string{"enemy", ""}, Props: everyProp, Prefab: Named("guard.glb"), ID: handle.ID{7},
		Playing: Playing{
			Tracks: []Track{Play("Idle"), {Animation: Named("a.glb#animation/Run")}},
			Graph:  Named("guard.animgraph"), State: "Alert", Parameters: Props{{"speed", 1.0}},
		},
	}})
	hand := s.Add(Node{Parent: guard, Kind: OverrideNode, Name: "hånd", Flags: SetsName, Details: &Details{NewName: "claw"}, Assets: []Attachment{{Weights: []float32{1}}}})
	s.Clips, s.Moves = []Clip{{"Run", Named("a.glb#animation/Run")}}, []Move{{hand, table}}
	return s
}

func TestSceneRoundTrip(t *testing.T) {
	for _, want := range []*SceneData{NewScene(), richScene()} {
		d := must(want.Draft())
		got := must(ReadScene(d))
		require.Equal(t, d, must(got.Draft()))
		clear(d.Parts[0])
		require.Equal(t, want, got, "the copy shares nothing with the draft")
	}
	require.Len(t, must(richScene().Draft()).Deps, 7, "each once")
}

func TestSceneDraftRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*SceneData){
		"has no root":         func(s *SceneData) { s.Nodes = nil },
		"first row":           func(s *SceneData) { s.Nodes[0].Parent = 1 },
		"no cycles":           func(s *SceneData) { s.Nodes[1].Parent, s.Nodes[1].Key = 99, 0 },
		"share the key":       func(s *SceneData) { s.Nodes[2].Key = 1 },
		"unknown kind":        func(s *SceneData) { s.Nodes[1].Kind = 3 },
		"not within a prefab": func(s *SceneData) { s.Nodes[3].Parent = 1 },
		"prefab of no scene":  func(s *SceneData) { s.Nodes[2].Details = nil },
		"of no asset":         func(s *SceneData) { s.Nodes[1].Assets[1].Asset = Dep{} },
		"cannot move":         func(s *SceneData) { s.Moves[0].Parent = 4 },
		"speed or weight":     func(s *SceneData) { s.Nodes[2].Details.Playing.Tracks[0].Fade = nan },
		`"n" is a int`:        func(s *SceneData) { s.Nodes[1].Detail().Props = Props{{"n", 1}} },
	} {
		s := richScene()
		spoil(s)
		_, err := s.Draft()
		require.ErrorContains(t, err, want)
	}
}

func TestNamesOfNodesAreStoredComposed(t *testing.T) {
	s := NewScene()
	row := s.Add(Node{Name: "Do\u0308r", Local: simd.Identity()})
	d, err := s.Draft()
	require.NoError(t, err)
	columns := SceneType.Record(d).Columns(d.Parts, d.Deps)
	require.Equal(t, "D\u00f6r", columns.Name(row))
	require.Equal(t, "Do\u0308r", s.Nodes[row].Name, "the caller's scene is left alone")
}

func TestDerivedKeysSurviveEditsElsewhere(t *testing.T) {
	keys := func(tops ...string) (keys []Key) {
		s := NewScene()
		for _, name := range tops {
			s.Add(Node{Parent: s.Add(Node{Name: name}), Name: "child"})
		}
		for _, n := range must(ReadScene(must(s.Draft()))).Nodes[1:] {
			keys = append(keys, n.Key)
		}
		return keys
	}
	before := keys("a", "a", "", "", "a")
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(before))), 10)
	require.Equal(t, before, keys("new", "a", "a", "", "", "a", "a")[2:12])
}

func TestAddAffineKeepsShear(t *testing.T) {
	s, want := NewScene(), simd.Affine{{1, 2, 0, 5}, {0, 1, 0, 6}, {0, 0, -3, 7}}
	n := s.Nodes[s.AddAffine(Node{Name: "slab", Key: 1}, want)]
	got := s.Nodes[n.Parent].Local.Affine().Mul(n.Local.Affine())
	for row := range want {
		require.InDeltaSlice(t, want[row][:], got[row][:], 1e-5)
	}
	require.Zero(t, s.Nodes[s.AddAffine(Node{}, simd.At(1, 2, 3).Affine())].Parent)
	require.Len(t, must(ReadScene(must(s.Draft()))).Nodes, 4)
}
