package cook_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLinkFaults(t *testing.T) {
	const top = `(scene (transform "t" (prefab "b.prefab")))`
	for name, c := range map[string]struct {
		project files
		want    []string
	}{
		"missing parts": {
			files{"a.scene": top, "b.prefab": "(prefab (transform \"t\"\n (mesh \"m.gltf#mesh/Tip\")\n (mesh \"m.gltf#mesh/Stop\")))"},
			[]string{
				`b.prefab:2:8: m.gltf has no part "mesh/Tip": did you mean "mesh/Top"? (a.scene -> b.prefab -> m.gltf#mesh/Tip)`,
				`b.prefab:3:8: m.gltf has no part "mesh/Stop": did you mean "mesh/Top"?`,
			},
		},
		"missing file": {
			files{"a.scene": top, "b.prefab": `(prefab (transform "t" (prefab "gone.glb")))`},
			[]string{`b.prefab:1:32: gone.glb does not exist under the project root ROOT (a.scene -> b.prefab)`},
		},
		"missing ID": {
			files{"a.scene": `(scene (transform "t" (mesh "` + someID + `")))`},
			[]string{`a.scene:1:29: nothing under the project root ROOT has the ID ` + someID},
		},
		"cycle": {
			files{"a.scene": top, "b.prefab": `(prefab (transform "t" (prefab "c.prefab")))`, "c.prefab": top},
			[]string{`b.prefab:1:32: it contains itself: b.prefab -> c.prefab -> b.prefab`},
		},
		"override of a node that is gone": {
			files{"a.scene": top, "b.prefab": `(prefab (transform "t" (prefab "m.gltf" (at "Chair" (hidden)))))`},
			[]string{`b.prefab:1:45: there is no node "Chair"`},
		},
		"subtree that is gone": {
			files{"a.scene": `(scene (transform "t" (prefab "m.gltf#node/Chair")))`},
			[]string{`a.scene:1:31: in m.gltf there is no node "Chair"`},
		},
		"prefab that is no scene": {
			files{"a.scene": top, "b.prefab": `(material)`},
			[]string{`a.scene:1:31: b.prefab is a Material, and only a Scene can be spawned`},
		},
		"rule of the graph": {
			files{"a.scene": `(scene (transform "t" (mesh "x.material")))`, "x.material": "(material)"},
			[]string{`a.scene:1:19: "t" breaks the rule "allowed children": a Material cannot be under a Transform`},
		},
		"rule of an asset": {
			files{"a.scene": `(material (texture normal "x.txt"))`, "x.txt": ""},
			[]string{`a.scene:1:27: x.txt does not fit here: a Data cannot be under a Material`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			project := files{"m.gltf": table}
			maps.Copy(project, c.project)
			got := project.failures(t, "a.scene")
			require.Len(t, got, len(c.want), "%q", got)
			for i, want := range c.want {
				require.Contains(t, got[i], want)
			}
		})
	}
}
