package fbx

import (
	"cmp"
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// maxInfluences is the most joints that move one vertex, in sets of four.
const maxInfluences = 32

// A skin is the joints of a mesh.
type skin struct {
	joints   []*node
	toJoints []simd.Affine // from the space of the mesh's node, when it was bound

	// loose is set if some vertices have no weights. They get one more joint,
	// which is the instance's own node.
	loose bool
}

type influence struct {
	joint  int
	weight float64
}

// readSkin makes the streams of joints and weights. It returns nil for a rigid mesh.
func (s *surface) readSkin() (*skin, error) {
	deformers := s.Children("Deformer", "Skin")
	if len(deformers) == 0 {
		return nil, nil
	}
	if len(deformers) > 1 {
		s.Warnf("only the first of its %d skins is used", len(deformers))
	}
	if err := s.im.visit(deformers[0]); err != nil {
		return nil, err
	}
	sk, influences := &skin{}, make([][]influence, len(s.points))
	for _, cluster := range deformers[0].Children("Deformer", "Cluster") {
		if err := s.im.visit(cluster); err != nil {
			return nil, err
		}
		bones := cluster.Children("Model", "")
		if len(bones) == 0 {
			cluster.Warnf("its weights are left out, because its bone is not in the file")
			continue
		}
		toJoint, err := s.readCluster(cluster, len(sk.joints), influences)
		if err != nil {
			return nil, err
		}
		sk.joints, sk.toJoints = append(sk.joints, s.im.nodeOf[bones[0]]), append(sk.toJoints, toJoint)
	}
	if len(sk.joints) == 0 {
		return nil, nil
	}
	if len(sk.joints) > math.MaxUint16 {
		return nil, s.Errorf("it has %d joints, and a mesh can have %d", len(sk.joints), math.MaxUint16)
	}
	most := 0
	for _, point := range s.corners {
		if len(influences[point]) == 0 {
			influences[point], sk.loose = []influence{{len(sk.joints), 1}}, true
		}
		most = max(most, len(influences[point]))
	}
	if most > maxInfluences {
		s.Warnf("a vertex keeps only the strongest %d of its %d joints", maxInfluences, most)
	}
	for point := range influences {
		influences[point] = normalize(influences[point])
	}
	return sk, s.addInfluences(influences, min(most, maxInfluences))
}

// readCluster adds one joint's weights to influences, and returns its bind matrix.
func (s *surface) readCluster(cluster *object.Object, joint int, influences [][]influence) (simd.Affine, error) {
	points, weights := cluster.Record.Child("Indexes").Ints(), cluster.Record.Child("Weights").Floats()
	if len(points) != len(weights) {
		return simd.Affine{}, cluster.Errorf("%d weights for %d vertices", len(weights), len(points))
	}
	if slices.ContainsFunc(points, s.lacks) {
		cluster.Warnf("weights of vertices that the mesh lacks are left out")
	}
	for i, point := range points {
		switch {
		case s.lacks(point):
		case !(math.Abs(weights[i]) <= math.MaxFloat32):
			return simd.Affine{}, cluster.Errorf("vertex %d has the weight %g", point, weights[i])
		case weights[i] > 0:
			influences[point] = append(influences[point], influence{joint, weights[i]})
		}
	}
	// In a file, unlike in the SDK, Transform is already relative to the bone.
	stored := cluster.Record.Child("Transform").Floats()
	if len(stored) != 16 || !allFinite(floats(s.space.matrix(stored))) {
		return simd.Affine{}, cluster.Errorf("its Transform is not 16 finite numbers")
	}
	return s.space.matrix(stored), nil
}

// normalize puts the strongest influences first, and makes those that are kept sum to 1.
func normalize(influences []influence) []influence {
	slices.SortStableFunc(influences, func(a, b influence) int { return cmp.Compare(b.weight, a.weight) })
	influences = influences[:min(len(influences), maxInfluences)]
	sum := 0.0
	for _, in := range influences {
		sum += in.weight
	}
	for i := range influences {
		influences[i].weight /= sum
	}
	return influences
}

func (s *surface) addInfluences(influences [][]influence, most int) error {
	const setSize = 2 * 4 * 4
	if err := s.im.reserve(s.Object, &s.size, allowance.Size(len(s.corners), (most+3)/4*setSize)); err != nil {
		return err
	}
	for set := 0; 4*set < most; set++ {
		joints := s.addStream(asset.Stream{Semantic: asset.Joints, Set: set, Width: 4, Component: asset.Uint16})
		weights := s.addStream(asset.Stream{Semantic: asset.Weights, Set: set, Width: 4})
		for corner, point := range s.corners {
			all := influences[point]
			for i, in := range all[min(4*set, len(all)):min(4*set+4, len(all))] {
				joints[4*corner+i], weights[4*corner+i] = float32(in.joint), float32(in.weight)
			}
		}
	}
	return nil
}

// addSkins makes a Skin for each node with a skinned mesh. It is the node's own,
// and named after it, because it takes in the node's geometric transform.
func (im *importer) addSkins() (skins map[*node]asset.Dep, err error) {
	skins = map[*node]asset.Dep{}
	for _, n := range im.nodes {
		m := n.mesh
		if m == nil || m.skin == nil {
			continue
		}
		var joints []asset.Key
		var inverseBinds []simd.Affine
		for i, joint := range m.skin.joints {
			joints, inverseBinds = append(joints, joint.key), append(inverseBinds, m.skin.toJoints[i].Mul(n.geometric.Affine()))
		}
		if m.skin.loose {
			joints, inverseBinds = append(joints, n.key), append(inverseBinds, n.geometric.Affine())
		}
		d, record := asset.SkinType.New()
		record.Joints, record.InverseBinds = asset.Append(&d.Tables, joints), asset.Append(&d.Tables, inverseBinds)
		if skins[n], err = im.addComputed("skin/"+withoutKind(n.label), d, n.Object); err != nil {
			return nil, err
		}
	}
	return skins, nil
}
