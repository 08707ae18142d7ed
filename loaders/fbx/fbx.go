// Package fbx loads Autodesk FBX 7 files, binary and ASCII, as a scene and its
// meshes, materials, textures, cameras, lights, skins and clips, all in metres
// with Y up. docs/formats/fbx.md says how each feature is carried over.
package fbx

import (
	"cmp"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/fbx/internal/curve"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// Loader reads an FBX file. Its first draft is the scene.
var Loader = &loaders.Loader{
	Name:       "fbx",
	Version:    4,
	Extensions: []string{".fbx"},
	Sniff:      tree.Sniff,
	Load:       load,
}

// An importer holds the state of one load.
type importer struct {
	src       *loaders.Source
	limits    asset.Limits
	allowance *allowance.Allowance
	graph     *object.Graph
	format    curve.Format
	space     space
	ascii     bool

	// Who wrote the file, where that changes what some of it means.
	blender, assimp bool

	nodes     []*node // parents first
	nodeOf    map[*object.Object]*node
	images    *imageSet
	materials map[*object.Object]material
	uvNames   map[*object.Object][]string // of each geometry's sets
	morphed   map[*object.Object][]*mesh  // by blend shape channel
	optics    map[*object.Object]asset.Dep
	parts     []*asset.Draft
}

// deepest bounds the Depth limit, since records and hierarchies are read by recursion.
const deepest = 1 << 18

func load(src *loaders.Source) ([]*asset.Draft, error) {
	limits, allowed := src.Limits, allowance.New(src.Limits, len(src.Data))
	limits.Depth = min(limits.Depth, deepest)
	file, err := tree.Parse(src.Data, limits, allowed)
	if err != nil {
		return nil, err
	}
	creator := file.Child("FBXHeaderExtension").Child("Creator").Text(0)
	im := &importer{
		src: src, limits: limits, allowance: allowed, ascii: file.ASCII, format: curve.FormatOf(file),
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
	geometries, err := im.planMeshes()
	if err != nil {
		return nil, err
	}
	if err := im.readMaterials(); err != nil {
		return nil, err
	}
	if err := im.readOptics(); err != nil {
		return nil, err
	}
	if err := im.readMeshes(geometries); err != nil {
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

var registry = asset.NewRegistry()

// addComputed is addPart for a draft of numbers that were worked out from those of o, and may have overflowed.
func (im *importer) addComputed(label string, d *asset.Draft, o *object.Object) (asset.Dep, error) {
	if err := registry.Check(d); err != nil {
		return asset.Dep{}, o.Errorf("its %s is beyond 32-bit floats: %w", strings.ToLower(d.Type), err)
	}
	return im.addPart(label, d), nil
}

// charge fails at o unless the file's allowance covers some work.
func (im *importer) charge(o *object.Object, bytes int64) error {
	if err := im.allowance.Work(bytes); err != nil {
		return o.Errorf("%w", err)
	}
	return nil
}

// visit charges one reading of an object that others may share.
func (im *importer) visit(o *object.Object) error {
	const itemWork = 32
	return im.charge(o, itemWork*o.Bulk())
}

// reserve adds more bytes to the size of the asset that o becomes, and fails unless the limits allow them.
func (im *importer) reserve(o *object.Object, size *int64, more int64) error {
	*size += more
	if err := cmp.Or(im.limits.CheckBytes(*size), im.allowance.Data(more)); err != nil {
		return o.Errorf("its decoded size: %w", err)
	}
	return nil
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
