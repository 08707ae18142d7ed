package anim

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// A pose is a row of cells. A cell is a node's simd.Transform, or up to ten morph
// weights; so a clip can treat a pose as plain numbers, and a Binding as locals.
type pose []float32

const cellSize = 10

func (p pose) locals() []simd.Transform { return raw.Slice[simd.Transform](raw.Bytes(p)) }

// A quat is a rotation as it lies in a pose: X, Y, Z, W.
type quat [4]float32

func (q *quat) normalize() {
	n := simd.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}.Normalize()
	*q = quat{n.X, n.Y, n.Z, n.W}
}

// A property is something that clips drive, and its place in a pose.
type property struct {
	subject
	at, width int
}

type subject struct {
	node   asset.Key
	target asset.Target
}

// A propertyID is a position in rig.properties.
type propertyID uint32

func (p *property) in(numbers pose) []float32 { return numbers[p.at:][:p.width] }

// A rig is what the players of one scene share. It lays out a pose, adding the
// nodes that each new clip drives, and never moves what it has laid out.
type rig struct {
	*Animator
	scene   handle.Handle
	columns *asset.SceneColumns
	done    func()
	users   int

	names    roster // of the scene's clips
	named    []asset.Clip
	clips    map[handle.Handle]*clip
	channels int64 // of all those
	charts   map[version]*chart

	properties []property
	ids        map[subject]propertyID
	rest       pose         // as the scene has it, so that it is the same after a saved game
	turns      kernel.Turns // the rotations in a pose
}

// openRig returns the rig for an instance, for release to let go of.
func (a *Animator) openRig(root handle.Handle) *rig {
	columns, done := wiring.GraphOf(a.graph).Source(root)
	r := a.rigs[columns]
	if r != nil {
		done()
	} else {
		_, scene := a.graph.Instance(root)
		r = &rig{
			Animator: a, scene: scene, columns: columns, done: done, named: columns.Clips(),
			clips: map[handle.Handle]*clip{}, charts: map[version]*chart{}, ids: map[subject]propertyID{},
		}
		for _, c := range r.named {
			r.names.add(c.Name)
		}
		a.rigs[columns] = r
	}
	r.users++
	return r
}

func (r *rig) release() {
	if r.users--; r.users == 0 {
		delete(r.rigs, r.columns)
		r.done()
	}
}

// layOut makes room for what the channels drive, if the scene has their nodes.
func (r *rig) layOut(channels []asset.Channel) {
	nodes, morphs := map[asset.Key]bool{}, map[asset.Key]int{}
	for _, c := range channels {
		switch _, known := r.ids[subject{c.Node, c.Target}]; {
		case known || c.Node == 0:
		case c.Target == asset.WeightsTarget:
			morphs[c.Node] = int(c.Width)
		default:
			nodes[c.Node] = true
		}
	}
	if len(nodes)+len(morphs) == 0 {
		return
	}
	weights := r.restWeights(morphs)
	for row, key := range r.columns.Keys {
		if row == 0 || r.columns.Kinds[row] == asset.OverrideNode {
			continue
		}
		if nodes[key] {
			local := raw.Slice[float32](raw.Of(&r.columns.Locals[row]))
			r.add(subject{key, asset.PositionTarget}, local[:3])
			r.turns.Add(len(r.rest), len(r.rest))
			r.add(subject{key, asset.RotationTarget}, local[3:7])
			r.add(subject{key, asset.ScaleTarget}, local[7:])
		}
		if width := morphs[key]; width > 0 {
			rest := make([]float32, max(width, len(weights[key])))
			copy(rest, weights[key])
			r.add(subject{key, asset.WeightsTarget}, rest)
			r.rest = append(r.rest, make(pose, (cellSize-len(rest)%cellSize)%cellSize)...)
		}
	}
}

func (r *rig) add(s subject, rest []float32) {
	r.ids[s] = propertyID(len(r.properties))
	r.properties = append(r.properties, property{s, len(r.rest), len(rest)})
	r.rest = append(r.rest, rest...)
}

// restWeights returns, for the wanted nodes, the weights that the first mesh with morphs starts with.
func (r *rig) restWeights(wanted map[asset.Key]int) map[asset.Key][]float32 {
	if len(wanted) == 0 {
		return nil
	}
	weights := map[asset.Key][]float32{}
	for row, attached := range r.columns.Attachments() {
		key := r.columns.Keys[row]
		if wanted[key] == 0 || weights[key] != nil {
			continue
		}
		h, _ := r.resolve(attached.Asset) // what is not found is not a mesh
		if mesh := r.meshes.Get(h); mesh != nil {
			for _, morph := range mesh.Morphs.In(r.assets.Tables(h)) {
				weights[key] = append(weights[key], morph.Weight)
			}
			copy(weights[key], attached.Weights)
		}
	}
	return weights
}

// A source is a clip as it was asked for: by handle, or else by name.
type source struct {
	name      string
	animation handle.Handle
}

// find returns the Animation that a source means.
func (r *rig) find(s source) (handle.Handle, error) {
	h := s.animation
	if h == 0 {
		i, err := r.names.find("clip", s.name, r.assets, r.scene)
		if err != nil {
			return 0, err
		}
		if h, err = r.resolve(r.named[i].Animation); err != nil {
			return 0, fmt.Errorf("the clip %q: %w", s.name, err)
		}
	}
	if r.animations.Get(h) == nil {
		return 0, r.notA("an Animation", h)
	}
	return h, nil
}

// resolve finds an asset, also one that is in no mounted pak while the scene still holds it.
func (r *rig) resolve(dep asset.Dep) (handle.Handle, error) {
	h, err := r.assets.Resolve(dep)
	if err != nil {
		for held := range r.graph.Children(r.scene) {
			if r.assets.Identify(held).ID == dep.ID {
				return held, nil
			}
		}
	}
	return h, err
}

func (a *Animator) notA(what string, h handle.Handle) error {
	if dep := a.assets.Identify(h); !dep.ID.IsZero() {
		return fmt.Errorf("%v is not %s: %w", dep, what, scenegraph.ErrStale)
	}
	return fmt.Errorf("%s is needed: %w", what, scenegraph.ErrStale)
}
