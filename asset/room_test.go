package asset

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/simd"
)

// If n spans could share n items, a file of a few megabytes would take hours to check.
const sharers = 2000

func shareFirst[T any](items []T) {
	for i := range items {
		items[i] = items[0]
	}
}

func TestSpansOfASceneCannotShareTheirItems(t *testing.T) {
	long := string(make([]byte, sharers))
	light := Named("bulb.light")
	for name, first := range map[string]Node{
		"weights":    {Assets: []Attachment{{Asset: light, Weights: make([]float32, sharers)}}},
		"materials":  {Assets: []Attachment{{Asset: light, Materials: make([]MaterialOverride, sharers)}}},
		"slot":       {Assets: []Attachment{{Asset: light, Materials: []MaterialOverride{{Slot: long}}}}},
		"tags":       {Details: &Details{Tags: make([]string, sharers)}},
		"tag":        {Details: &Details{Tags: []string{long}}},
		"properties": {Details: &Details{Props: Props{{long, true}}}},
		"new name":   {Details: &Details{NewName: long}},
		"tracks":     {Details: &Details{Playing: Playing{Tracks: make([]Track, sharers)}}},
		"track":      {Details: &Details{Playing: Playing{Tracks: []Track{Play(long)}}}},
		"state":      {Details: &Details{Playing: Playing{State: long}}},
		"parameters": {Details: &Details{Playing: Playing{Parameters: Props{{long, 1.0}}}}},
		"clips":      {},
	} {
		s := NewScene()
		s.Add(first)
		for range sharers {
			s.Add(Node{Assets: []Attachment{{Asset: light}}, Details: &Details{NewName: "x"}})
		}
		if s.Clips = make([]Clip, sharers); name == "clips" {
			s.Clips[0].Name = long
		}
		d := must(s.Draft())
		c := SceneType.Record(d).Columns(d.Parts, d.Deps)
		shareFirst(c.attachments)
		shareFirst(c.details)
		shareFirst(c.clips)
		for i := range c.details {
			c.details[i].row = uint32(i)
		}
		_, err := ReadScene(d)
		require.ErrorContains(t, err, "or over another", name)
	}
}

func TestSpansOfOtherAssetsCannotShareTheirItems(t *testing.T) {
	channels := slices.Repeat([]ChannelData{{Times: []float32{0}, Values: make([]float32, 3)}}, sharers)
	channels[0] = ChannelData{Times: make([]float32, sharers), Values: make([]float32, 3*sharers)}
	d := must(AnimationDraft(channels))
	clip := AnimationType.Record(d)
	shareFirst(clip.Channels.In(clip.Data.In(d.Parts)))
	require.ErrorContains(t, clip.checkData(d.Shape(), d.Parts), "or over another")

	d, graph := AnimationGraphType.New()
	graph.Parameters, graph.States = Append(&d.Tables, make([]Parameter, 1)), Append(&d.Tables, make([]AnimationState, 1))
	transitions := make([]Transition, sharers)
	transitions[0].Conditions = Append(&d.Tables, make([]Condition, sharers))
	graph.Transitions = Append(&d.Tables, transitions)
	require.NoError(t, graph.check(d.Shape()))
	shareFirst(graph.Transitions.In(d.Tables))
	require.ErrorContains(t, graph.check(d.Shape()), "or over another")

	data := richMesh()
	data.Submeshes = append(data.Submeshes, make([]SubmeshData, sharers)...)
	data.Levels = data.Levels[:1]
	data.Levels[0].Indices = append(data.Levels[0].Indices, make([][]uint32, sharers)...)
	d = must(data.Draft())
	mesh := MeshType.Record(d)
	empty := MeshLevel{IndexSize: 2, Ranges: Append(&d.Tables, make([]IndexRange, len(data.Submeshes)))}
	mesh.Levels, mesh.Morphs, mesh.MorphWidth = Append(&d.Tables, slices.Repeat([]MeshLevel{empty}, sharers)), Span[Morph]{}, 0
	require.ErrorContains(t, mesh.check(d.Shape()), "lacks a range")
}

func TestPiecesOfAMeshCannotShareTheirData(t *testing.T) {
	for want, spoil := range map[string]func(*Draft, *Mesh){
		"used twice": func(d *Draft, m *Mesh) { shareFirst(m.Levels.In(d.Tables)) },
		"of its own": func(d *Draft, m *Mesh) {
			level := m.Levels.In(d.Tables)[0]
			level.Ranges.In(d.Tables)[2] = IndexRange{0, level.IndexCount}
		},
		"attributes do not fit": func(d *Draft, m *Mesh) {
			m.Attributes = Append(&d.Tables, slices.Repeat(m.Attributes.In(d.Tables), sharers))
		},
		"over another": func(d *Draft, m *Mesh) {
			m.Variants = Append(&d.Tables, slices.Repeat([]MaterialVariant{{Name: Append(&d.Tables, make([]byte, sharers))}}, sharers))
		},
	} {
		d := must(richMesh().Draft())
		spoil(d, MeshType.Record(d))
		_, err := ReadMesh(d)
		require.ErrorContains(t, err, want)
	}
}

func TestAFaultIsFoundInAnyRow(t *testing.T) {
	const rows = 27
	s := NewScene()
	for row := range uint32(rows - 1) {
		s.Add(Node{Parent: row, Name: "ab", Local: simd.Identity()})
	}
	for want, spoil := range map[string]func(c *SceneColumns, row uint32){
		"no cycles":    func(c *SceneColumns, row uint32) { c.Parents[row] = row },
		"4294967295":   func(c *SceneColumns, row uint32) { c.Parents[row] = ^uint32(0) },
		"is malformed": func(c *SceneColumns, row uint32) { c.nameEnds[row-1] = c.nameEnds[row] + 1 },
		"unknown kind": func(c *SceneColumns, row uint32) { c.Kinds[row] = 3 },
	} {
		for row := uint32(1); row < rows; row++ {
			d := must(s.Draft())
			c := SceneType.Record(d).Columns(d.Parts, d.Deps)
			spoil(&c, row)
			_, err := ReadScene(d)
			require.ErrorContains(t, err, want, "row %d", row)
		}
	}
}
