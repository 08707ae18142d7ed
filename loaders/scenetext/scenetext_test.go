package scenetext_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/scenetext"
)

var project = loadtest.Files{
	"Levels/Hall.scene":  []byte(`(scene (transform "a" (prefab "props\TORCH.prefab")))`),
	"props/torch.prefab": []byte(`(prefab (transform "flame" (light point) (collider "props/a.collider")))`),
	"props/a.collider":   []byte(`(collider box (material "ice.physmat"))`),
	"ice.physmat":        []byte(`(physics-material)`),
	"a.animgraph":        []byte(`(animgraph (state "Idle"))`),
	"base.material":      []byte(`(material (roughness 0.25))`),
	"derived.material":   []byte(`(material (from "base.material"))`),
	"missing.scene":      []byte("(scene\n  (script \"door.lua\"))"),
	"egg.material":       []byte(`(material (from "hen.material"))`),
	"hen.material":       []byte("\n(material (from \"egg.material\"))"),
}.Project(scenetext.Loader)

func TestEachExtension(t *testing.T) {
	for file, want := range map[string]string{
		"Levels/Hall.scene": "Scene", "props/torch.prefab": "Scene", "props/a.collider": "Collider",
		"ice.physmat": "PhysicsMaterial", "a.animgraph": "AnimationGraph", "base.material": "Material",
	} {
		main := loadtest.Load(t, project, file).Drafts[0]
		assert.Equal(t, want, main.Type)
		assert.Equal(t, asset.Named(file), main.Dep())
	}
}

func TestReferencesFindTheProjectsFiles(t *testing.T) {
	assert.Equal(t, []asset.Dep{asset.Named("props/torch.prefab")}, loadtest.Load(t, project, "Levels/Hall.scene").Drafts[0].Deps)
	assert.EqualValues(t, 0.25, asset.MaterialType.Record(loadtest.Load(t, project, "derived.material").Drafts[0]).Roughness)
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	_, _, err := project.Load("missing.scene")
	var placed *loaders.Error
	require.ErrorAs(t, err, &placed)
	assert.Equal(t, [2]int{2, 11}, [2]int{placed.Line, placed.Column})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "missing.scene:2:11: door.lua does not exist under the project root project")

	_, _, err = project.Load("egg.material")
	assert.EqualError(t, err, "egg.material:1:17: hen.material:2:17: a file builds on itself: egg.material -> hen.material -> egg.material")
}

func TestMaterialsBuildOnEachOtherOnlySoDeep(t *testing.T) {
	files := loadtest.Files{"256.material": []byte("(material)")}
	for i := range 256 {
		files[fmt.Sprint(i, ".material")] = fmt.Appendf(nil, `(material (from "%d.material"))`, i+1)
	}
	loadtest.Load(t, files.Project(scenetext.Loader), "1.material")
	_, _, err := files.Project(scenetext.Loader).Load("0.material")
	assert.ErrorContains(t, err, "255.material:1:17: files build on each other more than 256 deep")
}

func Example() {
	project := &loaders.Project{
		FS:      fstest.MapFS{"hall.scene": {Data: []byte(`(scene (transform (posiiton 0 1 0)))`)}},
		Loaders: loaders.Set{scenetext.Loader},
	}
	_, _, err := project.Load("hall.scene")
	fmt.Println(err)
	// Output: hall.scene:1:20: unknown keyword "posiiton" in (transform): did you mean "position"?
}
