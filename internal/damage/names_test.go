package damage_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

var hostile = []string{
	`") (script "evil") (transform "`, `\") (script "evil`, `x\`, "\") \n(script \"evil\")\n;", "\rv 1 2 3\nmtllib evil", "; x", "a) (b",
	"”) (script “evil", "#\"", "\x1b]0;title\a\x1b[2J", "\u009b2J", "\u2028\u202e\ufeff", "\x00\x1a", "\xff\xfe", "none", "1e3",
}

// named returns a scene and a graph that have a name in every place that takes one.
func named(t *testing.T, name string) []*asset.Draft {
	file := asset.Dep{ID: asset.Named("f" + name).ID, Name: "f" + name}
	s := asset.NewScene()
	s.Clips = []asset.Clip{{Name: name, Animation: file}}
	node := s.Add(asset.Node{Name: name, Local: simd.Identity(),
		Assets:  []asset.Attachment{{Asset: file, Skin: file, Materials: []asset.MaterialOverride{{Slot: name, Material: file}}}},
		Details: &asset.Details{Tags: []string{name}, Props: asset.Props{{Name: name, Value: name}}},
	})
	prefab := s.Add(asset.Node{Parent: node, Kind: asset.PrefabNode, Name: name, Local: simd.Identity(), Details: &asset.Details{
		Prefab:  file,
		Playing: asset.Playing{Tracks: []asset.Track{asset.Play(name)}, Graph: file, State: name, Parameters: asset.Props{{Name: name, Value: 1.0}}},
	}})
	at := s.Add(asset.Node{Parent: prefab, Kind: asset.OverrideNode, Name: name, Local: simd.Identity(), Flags: asset.SetsName, Details: &asset.Details{NewName: name}})
	s.Moves = []asset.Move{{Node: at, Parent: node}}
	scene, err := s.Draft()
	require.NoError(t, err)
	return []*asset.Draft{scene.As(asset.Named("x")), made(asset.AnimationGraphType, "x", func(d *asset.Draft, g *asset.AnimationGraph) {
		g.Parameters = asset.Append(&d.Tables, []asset.Parameter{{Name: asset.AppendText(&d.Tables, name)}})
		g.States = asset.Append(&d.Tables, []asset.AnimationState{{Name: asset.AppendText(&d.Tables, name), Animation: d.AddDep(file)}})
		g.Transitions = asset.Append(&d.Tables, []asset.Transition{{Conditions: asset.Append(&d.Tables, make([]asset.Condition, 1))}})
	})}
}

// verbatim is a text.Resolver that takes each name as it is spelled.
type verbatim struct{ text.Resolver }

func (verbatim) Refer(name string) (asset.Dep, error) {
	return asset.Dep{ID: asset.Named(name).ID, Name: name}, nil
}

func TestNoNameAddsAStatementToAText(t *testing.T) {
	for _, name := range hostile {
		for _, d := range named(t, name) {
			var out bytes.Buffer
			require.NoError(t, text.Write(&out, d, text.WriteOptions{Previous: []byte("; kept\n(scene) ; too")}))
			for line := range bytes.SplitSeq(out.Bytes(), []byte("\n")) {
				require.Equal(t, string(line), names.Printable(string(line)))
			}
			back, err := text.Read(d.Dep(), out.Bytes(), verbatim{}, asset.Limits{})
			require.NoError(t, err, "%s", &out)
			require.Len(t, back, 1)
			if d.Type == asset.SceneType.Name() {
				require.Equal(t, d, back[0], "%s", &out)
				continue
			}
			g := asset.AnimationGraphType.Record(back[0])
			require.Equal(t, d.Deps, back[0].Deps)
			require.Equal(t, [...]uint32{1, 1, 1}, [...]uint32{g.Parameters.Count, g.States.Count, g.Transitions.Count})
			require.Equal(t, name, g.States.In(back[0].Tables)[0].Name.Text(back[0].Tables))
		}
	}
}

func TestNoNameReachesATerminalThroughAnError(t *testing.T) {
	for _, name := range hostile {
		p, drafts := newPlayer(t), named(t, name)
		unknown := &asset.Draft{Name: name, Type: name, Record: make([]byte, 8)}
		_, mesh := asset.ReadMesh(unknown)
		_, restored := p.Scene().Restore(p.Scene().Root(), unknown)
		_, created := p.Create(drafts[0])
		_, found := p.Scene().Find(p.Scene().Root(), name)
		for _, err := range []error{mesh, restored, created, found, text.Write(&bytes.Buffer{}, unknown, text.WriteOptions{})} {
			require.Equal(t, err.Error(), names.Printable(err.Error()))
		}
		r, err := p.Scene().Restore(p.Scene().Root(), drafts[0])
		require.NoError(t, err)
		require.NotEmpty(t, r.Vanished)
		for _, err := range r.Vanished {
			require.Equal(t, err.Error(), names.Printable(err.Error()))
		}
	}
}
