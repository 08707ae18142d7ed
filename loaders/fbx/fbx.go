// Package fbx loads Autodesk FBX 7 files, binary and ASCII, as a scene and its
// meshes, materials, textures, cameras, lights, skins and clips, all in metres
// with Y up. docs/formats/fbx.md says how each feature is carried over.
package fbx

import (
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/fbx/internal/curve"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
)

// Loader reads an FBX file. Its first draft is the scene.
var Loader = &loaders.Loader{
	Name:       "fbx",
	Version:    3,
	Extensions: []string{".fbx"},
	Sniff:      tree.Sniff,
	Load:       load,
}

// An importer holds the state of one load.
type importer struct {
	src    *loaders.Source
	graph  *object.Graph
	format curve.Format
	space  space
	ascii  bool

	// Who wrote the file, where that changes what some of it means.
	blender, assimp bool

	nodes     []*node // parents first
	nodeOf    map[*object.Object]*node
	images    *imageSet
	materials map[*object.Object]material
	meshes    map[*object.Object]*mesh
	optics    map[*object.Object]asset.Dep
	parts     []*asset.Draft
}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	file, err := tree.Parse(src.Data, src.Limits)
	if err != nil {
		return nil, err
	}
	creator := file.Child("FBXHeaderExtension").Child("Creator").Text(0)
	im := &importer{
		src: src, ascii: file.ASCII, format: curve.FormatOf(file),
		blender: strings.HasPrefix(creator, "Blender"), assimp: strings.HasPrefix(creator, "Open Asset Import Library"),
	}
	if im.graph, err = object.Read(file, src.Warnf); err != nil {
		return nil, err
	}
	if im.space, err = spaceOf(im.graph.Settings, im.blender); err != nil {
		return nil, err
	}
	if err := im.readHierarchy(); err != nil {
		return nil, err
	}
	im.readMaterials()
	im.readOptics()
	if err := im.readMeshes(); err != nil {
		return nil, err
	}
	clips, err := im.readClips() // before the scene, as they decide which nodes need two rows
	if err != nil {
		return nil, err
	}
	scene, err := im.buildScene(clips)
	if err != nil {
		return nil, err
	}
	return append([]*asset.Draft{scene.As(src.Dep)}, im.parts...), nil
}

// addPart names a draft as a part of the file.
func (im *importer) addPart(label string, d *asset.Draft) asset.Dep {
	im.parts = append(im.parts, d.As(im.src.Part(label)))
	return d.Dep()
}

// labels returns a label for each object. One without a name takes that of its first user.
func labels(kind string, objects []*object.Object) []string {
	names := make([]string, len(objects))
	for i, o := range objects {
		if names[i] = o.Name; o.Name == "" && o.Class != "Model" {
			if users := o.Parents("Model", ""); len(users) > 0 {
				names[i] = users[0].Name
			}
		}
	}
	return loaders.Labels(kind, names)
}

// withoutKind turns "material/Oak" into "Oak".
func withoutKind(label string) string {
	_, name, _ := strings.Cut(label, "/")
	return name
}
