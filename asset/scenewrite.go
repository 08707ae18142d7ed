package asset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// Draft packs s into an unnamed Scene draft, whose dependencies are all that s refers to.
func (s *SceneData) Draft() (*Draft, error) {
	if len(s.Nodes) == 0 {
		return nil, errors.New("the scene has no root: start from NewScene")
	}
	keys, err := s.keys()
	if err != nil {
		return nil, err
	}
	d, scene := SceneType.New()
	w := sceneWriter{draft: d, refs: map[handle.ID]Ref{}}
	w.columns(s.Nodes, keys, scene)
	var attachments []storedAttachment
	var details []storedDetails
	for row := range s.Nodes {
		n := &s.Nodes[row]
		for _, a := range n.Assets {
			attachments = append(attachments, w.attachment(uint32(row), a))
		}
		if n.Details != nil {
			stored, err := w.details(n.Details)
			if err != nil {
				return nil, fmt.Errorf("node %q: %w", n.Name, err)
			}
			if stored != noDetails {
				stored.row = uint32(row)
				details = append(details, stored)
			}
		}
	}
	var clips []storedClip
	for _, clip := range s.Clips {
		clips = append(clips, w.clip(clip.Name, clip.Animation))
	}
	scene.attachments, scene.details = Append(&w.data, attachments), Append(&w.data, details)
	scene.clips, scene.moves = Append(&w.data, clips), Append(&w.data, s.Moves)
	if int64(len(w.data)) > math.MaxUint32 {
		return nil, errors.New("the scene is over 4 GiB: split it into prefabs")
	}
	scene.Data = d.AddPart(w.data)
	return d, scene.checkData(d.Shape(), d.Parts)
}

// keys returns every row's key, given or derived, and checks that no two nodes share one.
func (s *SceneData) keys() ([]Key, error) {
	var derived []Key
	keys, made := make([]Key, len(s.Nodes)), make([]Key, 0, len(s.Nodes))
	for row := 1; row < len(keys); row++ {
		n := &s.Nodes[row]
		if keys[row] = n.Key; n.Kind == OverrideNode {
			continue
		}
		if n.Key == 0 {
			if derived == nil {
				derived = s.DerivedKeys()
			}
			keys[row] = derived[row]
		}
		made = append(made, keys[row])
	}
	slices.Sort(made)
	for i := 1; i < len(made); i++ {
		if made[i] == made[i-1] {
			first := slices.Index(keys, made[i])
			second := first + 1 + slices.Index(keys[first+1:], made[i])
			return nil, fmt.Errorf("the nodes %q and %q share the key %016x", s.Nodes[first].Name, s.Nodes[second].Name, made[i])
		}
	}
	return keys, nil
}

type sceneWriter struct {
	draft *Draft
	data  []byte
	refs  map[handle.ID]Ref // a scene may have too many dependencies for AddDep's search
}

func (w *sceneWriter) ref(dep Dep) Ref {
	if !dep.ID.IsZero() && w.refs[dep.ID] == 0 {
		w.draft.Deps = append(w.draft.Deps, dep)
		w.refs[dep.ID] = Ref(len(w.draft.Deps))
	}
	return w.refs[dep.ID]
}

func (w *sceneWriter) columns(nodes []Node, keys []Key, scene *Scene) {
	var names []byte
	scene.Rows = uint32(len(nodes))
	scene.parents = column(&w.data, nodes, func(n *Node) uint32 { return n.Parent })
	scene.locals = column(&w.data, nodes, func(n *Node) simd.Transform { return n.Local })
	scene.keys = Append(&w.data, keys)
	scene.kinds = column(&w.data, nodes, func(n *Node) NodeKind { return n.Kind })
	scene.flags = column(&w.data, nodes, func(n *Node) NodeFlags { return n.Flags })
	scene.nameEnds = column(&w.data, nodes, func(n *Node) uint32 {
		names = append(names, n.Name...)
		return uint32(len(names))
	})
	scene.names = Append(&w.data, names)
}

func column[T any](data *[]byte, nodes []Node, field func(*Node) T) Span[T] {
	values := make([]T, len(nodes))
	for i := range nodes {
		values[i] = field(&nodes[i])
	}
	return Append(data, values)
}

func (w *sceneWriter) attachment(row uint32, a Attachment) storedAttachment {
	stored := storedAttachment{row: row, asset: w.ref(a.Asset), skin: w.ref(a.Skin), weights: Append(&w.data, a.Weights)}
	var materials []storedOverride
	for _, m := range a.Materials {
		materials = append(materials, storedOverride{AppendText(&w.data, m.Slot), m.Submesh, w.ref(m.Material)})
	}
	stored.materials = Append(&w.data, materials)
	return stored
}

func (w *sceneWriter) clip(name string, animation Dep) storedClip {
	return storedClip{AppendText(&w.data, name), w.ref(animation)}
}

func (w *sceneWriter) details(d *Details) (storedDetails, error) {
	props, err := d.Props.MarshalBinary()
	if err != nil {
		return storedDetails{}, err
	}
	parameters, err := d.Playing.Parameters.MarshalBinary()
	if err != nil {
		return storedDetails{}, err
	}
	var tags []Text
	for _, tag := range d.Tags {
		tags = append(tags, AppendText(&w.data, tag))
	}
	var tracks []storedTrack
	for _, t := range d.Playing.Tracks {
		tracks = append(tracks, storedTrack{w.clip(t.Clip, t.Animation), t.Playhead})
	}
	return storedDetails{
		prefab: w.ref(d.Prefab), id: d.ID, tags: Append(&w.data, tags), props: Append(&w.data, props),
		newName: AppendText(&w.data, d.NewName), tracks: Append(&w.data, tracks), graph: w.ref(d.Playing.Graph),
		state: AppendText(&w.data, d.Playing.State), parameters: Append(&w.data, parameters),
	}, nil
}
