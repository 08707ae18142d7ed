package asset

import (
	"hash/fnv"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/simd"
)

// A Key identifies a node within its scene, and stays the same when the scene
// is rebuilt. Skins, clips and saved games refer to nodes by key. Zero is no key.
type Key uint64

// KeyOf returns the key of the node with the given label, such as "node/Door":
// the 64-bit FNV-1a hash of its NFC form.
func KeyOf(label string) Key {
	h := fnv.New64a()
	_, _ = h.Write([]byte(names.NFC(label))) // a hash never fails
	return Key(max(h.Sum64(), 1))
}

// NodeKind says what spawning does with a row of a scene.
type NodeKind uint8

// The kinds of row.
const (
	// TransformNode makes a transform.
	TransformNode NodeKind = iota
	// PrefabNode spawns another scene, and stands for the root of that instance.
	// Its Name, if any, picks the one subtree to spawn, as an OverrideNode picks its target.
	PrefabNode
	// OverrideNode stands for a node that exists already, within the instance or
	// the node that its parent row stands for. It finds that by Key if it has one,
	// and otherwise by Name: a unique name, a path, or "" for that very node.
	OverrideNode
)

// NodeFlags qualify a row of a scene.
type NodeFlags uint16

// The flags of a row. All but Hidden are for overrides only.
const (
	Hidden       NodeFlags = 1 << iota
	Shown                  // undo the target's Hidden
	SetsPosition           // without these three, the target keeps that much of its local
	SetsRotation
	SetsScale
	SetsName     // rename the target to NewName
	Removed      // destroy the target's subtree, after the Moves
	DropsAssets  // detach the target's assets before attaching this row's
	DropsDetails // forget the target's tags, properties and animation before adding this row's
)

// SceneData is a scene or prefab in the form that is easy to make and to change.
type SceneData struct {
	// Nodes holds parents before their children, and siblings in order. Row 0 is
	// the scene's root: an unnamed identity, under which the root's rules apply.
	Nodes []Node
	Clips []Clip // what the scene can play by name
	Moves []Move // applied in order, once every row has been
}

// NewScene returns a scene that has only its root.
func NewScene() *SceneData { return &SceneData{Nodes: []Node{{Local: simd.Identity()}}} }

// Add appends a row and returns its number.
func (s *SceneData) Add(n Node) uint32 {
	s.Nodes = append(s.Nodes, n)
	return uint32(len(s.Nodes) - 1)
}

// AddAffine appends a transform whose local is the matrix m. A matrix with shear
// is kept exactly, by an unnamed row between n and its parent.
func (s *SceneData) AddAffine(n Node, m simd.Affine) uint32 {
	outer, inner, sheared := m.Decompose()
	if n.Local = outer; sheared {
		between := Node{Parent: n.Parent, Local: outer}
		if n.Key != 0 {
			between.Key = mix(n.Key, KeyOf("shear"))
		}
		n.Parent, n.Local = s.Add(between), inner
	}
	return s.Add(n)
}

// A Node is one row of a scene.
type Node struct {
	Parent uint32 // an earlier row
	Kind   NodeKind
	Flags  NodeFlags
	Key    Key            // unique among the rows that make nodes; Draft derives a missing one from the row's path
	Name   string         // the node's; for the other kinds, see NodeKind
	Local  simd.Transform // the zero value has no scale: start from simd.Identity

	// Assets are attached in order, before the row's children.
	Assets  []Attachment
	Details *Details // nil if there are none
}

// Details are what few rows have.
type Details struct {
	Tags    []string  // added to any that the node has
	Props   Props     // likewise; each replaces one of its name
	Prefab  Dep       // the scene of a PrefabNode
	NewName string    // for SetsName
	ID      handle.ID // in a saved game, the ID of a node or an instance
	Playing Playing   // for the root of an instance
}

// Detail returns n's Details, making them first if it has none.
func (n *Node) Detail() *Details {
	if n.Details == nil {
		n.Details = &Details{}
	}
	return n.Details
}

// An Attachment puts an asset under a node. A mesh gets an instance of its own,
// which the other fields describe. In an override, an Attachment with no Asset
// applies its Materials and Weights to the instances that are there already.
type Attachment struct {
	Asset     Dep
	Skin      Dep                // zero for a rigid mesh
	Materials []MaterialOverride // applied in order
	Weights   []float32          // morph weights; nil for the mesh's own
}

// A MaterialOverride replaces the material of some submeshes of one instance.
type MaterialOverride struct {
	Slot     string // the submeshes with this slot name; "" for all
	Submesh  uint32 // if not zero, the one submesh meant, counted from 1, for slots that share a name
	Material Dep    // zero for the mesh's own
}

// A Clip is an animation under the name by which a scene plays it.
type Clip struct {
	Name      string
	Animation Dep
}

// A Move makes the node of one row the last child of the node of another. Both are row numbers.
type Move struct{ Node, Parent uint32 }

// Playing is the animation state of an instance.
type Playing struct {
	Tracks     []Track // oldest first
	Graph      Dep     // an AnimationGraph, if one chooses the tracks
	State      string  // its current state; "" for the first
	Parameters Props   // float64 values that replace its defaults
}

// IsZero reports whether nothing is playing.
func (p *Playing) IsZero() bool { return len(p.Tracks) == 0 && p.Graph.ID.IsZero() }

// A Track is one clip being played.
type Track struct {
	Clip      string // the name of a clip of the instance's scene, if Animation is zero
	Animation Dep
	Playhead
}

// A Playhead is the position and the weight of a track. Start from [Play].
type Playhead struct {
	Time   float32 // in seconds
	Speed  float32 // 1 is as authored, 0 is paused, and less is backward
	Weight float32 // its share of the pose, at least 0
	Fade   float32 // change of Weight a second; fading in stops at 1, and fading out ends the track
	Once   uint32  // if 1, the clip holds its last pose instead of looping
}

// Play returns a track that loops the named clip from its start, at full weight.
func Play(clip string) Track { return Track{Clip: clip, Playhead: Playhead{Speed: 1, Weight: 1}} }
