package asset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/tally"
	"github.com/quarry/quarry/simd"
)

// Draft packs s into an unnamed Scene draft, whose dependencies are all that s refers to.
// Names of nodes are stored in NFC, so that an override finds one however its accents were saved.
func (s *SceneData) Draft() (*Draft, error) {
	if len(s.Nodes) == 0 {
		return nil, errors.New("the scene has no root: start from NewScene")
	}
	keys, err := s.keys()
	if err != nil {
		return nil, err
	}
	d, scene := SceneType.New()
	w := sceneWriter{depIndex: indexDeps(d)}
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

// composed returns the nodes with their names in NFC, in place if they are so already,
// and the size of those names together.
func composed(nodes []Node) (_ []Node, nameBytes int) {
	copied := false
	for i := range nodes {
		name := names.NFC(nodes[i].Name)
		if nameBytes += len(name); name != nodes[i].Name {
			if !copied {
				nodes, copied = slices.Clone(nodes), true
			}
			nodes[i].Name = name
		}
	}
	return nodes, nameBytes
}

// keys returns every row's key, given or derived, and checks that no two nodes share one.
func (s *SceneData) keys() ([]Key, error) {
	var keys []Key
	made := tally.New(len(s.Nodes))
	if slices.ContainsFunc(s.Nodes[1:], func(n Node) bool { return n.Key == 0 && n.Kind != OverrideNode }) {
		var final bool
		if keys, final = s.deriveKeys(made); final {
			return keys, nil
		}
		made.Reset()
	} else {
		keys = make([]Key, len(s.Nodes))
	}
	for row := 1; row < len(keys); row++ {
		n := &s.Nodes[row]
		if n.Key != 0 {
			keys[row] = n.Key
		}
		if n.Kind == OverrideNode {
			continue
		}
		if made.Add(uint64(keys[row])) > 0 {
			first := slices.Index(keys, keys[row])
			return nil, fmt.Errorf("the nodes %q and %q share the key %016x", s.Nodes[first].Name, n.Name, keys[row])
		}
	}
	return keys, nil
}

type sceneWriter struct {
	depIndex
	data []byte
}

// columns lays the columns out first, so that one pass over the rows fills them in place.
func (w *sceneWriter) columns(nodes []Node, keys []Key, scene *Scene) {
	nodes, nameBytes := composed(nodes)
	rows, size := len(nodes), 0
	scene.Rows = uint32(rows)
	scene.parents, scene.locals = reserve[uint32](&size, rows), reserve[simd.Transform](&size, rows)
	scene.keys, scene.kinds = reserve[Key](&size, rows), reserve[NodeKind](&size, rows)
	scene.flags, scene.nameEnds = reserve[NodeFlags](&size, rows), reserve[uint32](&size, rows)
	scene.names = reserve[byte](&size, nameBytes)
	if w.data = make([]byte, size); int64(size) > math.MaxUint32 {
		return // for Draft to refuse
	}
	parents, locals, kinds := scene.parents.In(w.data), scene.locals.In(w.data), scene.kinds.In(w.data)
	flags, nameEnds, text := scene.flags.In(w.data), scene.nameEnds.In(w.data), scene.names.In(w.data)[:0]
	copy(scene.keys.In(w.data), keys)
	for i := range nodes {
		n := &nodes[i]
		text = append(text, n.Name...)
		locals[i] = n.Local
		parents[i], kinds[i], flags[i], nameEnds[i] = n.Parent, n.Kind, n.Flags, uint32(len(text))
	}
}

// reserve returns the Span that Append would for count Ts and data of *size bytes, and grows *size.
func reserve[T any](size *int, count int) Span[T] {
	if count == 0 {
		return Span[T]{}
	}
	offset := raw.Align(*size, spanAlign)
	*size = offset + count*raw.Size[T]()
	return Span[T]{uint32(offset), uint32(count)}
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
