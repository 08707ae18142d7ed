package fbx

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// A node is a Model in its place in the hierarchy. It becomes one named row of
// the scene, with unnamed ones around it for what a single local cannot express.
type node struct {
	*object.Object
	rig
	parent *node
	label  string
	key    asset.Key
	hidden bool

	index, end int // its subtree is this range of the importer's nodes

	geometry  *object.Object // nil if it has none
	mesh      *mesh          // nil if that is empty too
	materials []*object.Object

	rest      pose
	scales    scales         // at rest
	geometric simd.Transform // places the node's mesh, but not its children
	sheared   bool           // in some pose, so it needs a second row
}

// extraKey returns the key of one of the node's unnamed rows.
func (n *node) extraKey(role string) asset.Key { return asset.KeyOf(role + "/" + n.label) }

// outerKey returns the key of the row that has the node's position.
func (n *node) outerKey() asset.Key {
	if n.sheared {
		return n.extraKey("shear")
	}
	return n.key
}

// meshKey returns the key of the row that holds the node's mesh.
func (n *node) meshKey() asset.Key {
	if n.geometric != simd.Identity() {
		return n.extraKey("geometry")
	}
	return n.key
}

func (im *importer) readHierarchy() error {
	models := im.graph.All("Model")
	if err := im.limits.CheckNodes(int64(len(models))); err != nil {
		return fmt.Errorf("the number of models: %w", err)
	}
	im.nodeOf = make(map[*object.Object]*node, len(models))
	for _, model := range models {
		if len(model.Parents("Model", "")) == 0 {
			if err := im.readSubtree(model, nil, 1); err != nil {
				return err
			}
		}
	}
	for i, label := range labels("node", models) {
		n := im.nodeOf[models[i]]
		if n == nil {
			return models[i].Errorf("its ancestors form a cycle")
		}
		n.label, n.key = label, asset.KeyOf(label)
	}
	return nil
}

func (im *importer) readSubtree(model *object.Object, parent *node, depth int64) error {
	if err := im.limits.CheckDepth(depth); err != nil {
		return model.Errorf("its depth in the hierarchy: %w", err)
	}
	const nameWork = 8 // whatever is connected to the model may take its name
	if err := im.charge(model, allowance.Size(len(model.Inputs), nameWork*len(model.Name))); err != nil {
		return err
	}
	n := &node{
		Object: model, rig: rigOf(model), parent: parent, index: len(im.nodes),
		geometry: geometryOf(model), materials: model.Children("Material", ""),
		hidden: !model.Bool("Visibility", true) || !model.Bool("Show", true),
		geometric: simd.Transform{
			Position: im.space.point(model.Vec3("GeometricTranslation", 0)),
			Rotation: im.space.rotation(euler(model.Triple("GeometricRotation", 0), orderXYZ)),
			Scale:    im.space.scale(model.Vec3("GeometricScaling", 1)),
		},
	}
	above := scales{ones, ones}
	if parent != nil {
		above = parent.scales
	}
	n.rest, n.scales = im.restPose(n, above), n.scalesUnder(above, n.scaling)
	if n.sheared = !uniform(n.rest.undo); !allFinite(floats(n.rest)) || !allFinite(floats(n.geometric)) {
		return model.Errorf("its transform is too large for 32-bit floats")
	}
	if model.Input("LookAtProperty") != nil {
		model.Warnf("its look-at target is ignored: bake the constraint before exporting")
	}
	im.nodes, im.nodeOf[model] = append(im.nodes, n), n

	lodGroup := model.Kind == "LodGroup" || len(model.Children("NodeAttribute", "LodGroup")) > 0
	for i, child := range model.Children("Model", "") {
		if im.nodeOf[child] != nil {
			child.Warnf("it has several parents, and is kept under only one")
			continue
		}
		if err := im.readSubtree(child, n, depth+1); err != nil {
			return err
		}
		if lodGroup && i > 0 {
			im.nodeOf[child].hidden = true
		}
	}
	n.end = len(im.nodes)
	return nil
}

func geometryOf(model *object.Object) *object.Object {
	geometries := model.Children("Geometry", "Mesh")
	if len(geometries) == 0 {
		return nil
	}
	if len(geometries) > 1 {
		model.Warnf("only the first of its %d geometries is used", len(geometries))
	}
	return geometries[0]
}
