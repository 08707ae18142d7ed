package document

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/scenegraph/text"
)

// openScene reads the base's first file. If it has no second, a transform pack is read from the disk.
func openScene(base Base, project Project) (*Scene, error) {
	drafts, files, err := project.Read(base.Files)
	if err != nil {
		return nil, err
	}
	data, err := asset.ReadScene(drafts[0])
	if err != nil {
		return nil, fmt.Errorf("%v: %w", drafts[0].Dep(), err)
	}
	base.Files = base.Files[:1:1]
	if i := slices.IndexFunc(files, func(f wiring.SourceFile) bool { return texts.IsPack(f.Data) }); i >= 0 {
		base.Files = append(base.Files, files[i])
	}
	s := &Scene{clips: data.Clips, original: base.Files, project: project, sinceEnd: mark{}, sinceSaved: mark{}, sinceRead: mark{}}
	if s.fill(data, drafts[1:], base.Overrides); len(s.records) != len(data.Nodes) { // an override was given a key that is taken
		return nil, errNoTree
	}
	s.Saved(base.Files)
	return s, nil
}

func (s *Scene) fill(data *asset.SceneData, parts []*asset.Draft, overrides []asset.Key) {
	inline := map[handle.ID]*asset.Draft{}
	for _, part := range parts {
		inline[part.Dep().ID] = part
	}
	s.records = make(map[asset.Key]*Record, len(data.Nodes))
	records, keys := make([]Record, len(data.Nodes)), make([]asset.Key, len(data.Nodes))
	lastRows := make([]uint32, len(data.Nodes))
	for row, n := range data.Nodes {
		r, key := &records[row], n.Key
		r.Node = Node{Name: n.Name, Local: n.Local, Kind: n.Kind, Flags: n.Flags, Details: n.Details}
		for _, a := range n.Assets {
			r.Assets = append(r.Assets, Attachment{a, inline[a.Asset.ID]})
		}
		if r.Node = r.clone(); row == 0 {
			s.records[0] = r
			continue
		}
		if n.Kind == asset.OverrideNode {
			if r.Target, key = n.Key, s.unusedKey(0); len(overrides) > 0 {
				key, overrides = overrides[0], overrides[1:]
			}
		}
		parent := &records[n.Parent]
		if r.Parent, r.Previous = keys[n.Parent], parent.Last; parent.First == 0 {
			parent.First = key
		} else {
			records[lastRows[n.Parent]].Next = key
		}
		s.records[key], keys[row], parent.Last, lastRows[n.Parent] = r, key, key, uint32(row)
	}
	for _, m := range data.Moves {
		s.moves = append(s.moves, [2]asset.Key{keys[m.Node], keys[m.Parent]})
	}
}

// Saved is [Document]'s.
func (s *Scene) Saved(files Files) {
	s.base, s.sinceSaved = Base{Files: files, IsScene: true}, mark{}
	for key, r := range s.walk(0) {
		if r.Kind == asset.OverrideNode {
			s.base.Overrides = append(s.base.Overrides, key)
		}
	}
}

// Rename is [Document]'s.
func (s *Scene) Rename(path string) {
	s.base.Files, s.original = slices.Clone(s.base.Files), slices.Clone(s.original)
	s.base.Files[0].Path, s.original[0].Path = path, path
}

// data returns the rows, and what they have in place.
func (s *Scene) data() (*asset.SceneData, map[handle.ID]*asset.Draft) {
	data := &asset.SceneData{Nodes: make([]asset.Node, 0, len(s.records)), Clips: s.clips}
	inline, rows := map[handle.ID]*asset.Draft{}, map[asset.Key]uint32{} // of the parents, and of what moves
	for _, m := range s.moves {
		rows[m[0]], rows[m[1]] = 0, 0
	}
	add := func(key asset.Key, r *Record) {
		n := asset.Node{Parent: rows[r.Parent], Kind: r.Kind, Flags: r.Flags, Key: key, Name: r.Name, Local: r.Local, Details: r.Details}
		if r.Kind == asset.OverrideNode {
			n.Key = r.Target
		}
		for _, a := range r.Assets {
			if a.Inline != nil {
				a.Asset = asset.Dep{ID: handle.ID{}.Derive(strconv.Itoa(len(inline))), Name: "a " + a.Inline.Type + " in place"}
				inline[a.Asset.ID] = a.Inline
			}
			n.Assets = append(n.Assets, a.Attachment)
		}
		if _, moves := rows[key]; moves || r.First != 0 {
			rows[key] = uint32(len(data.Nodes))
		}
		data.Add(n)
	}
	add(0, s.records[0])
	for key, r := range s.walk(0) {
		add(key, r)
	}
	for _, m := range s.moves {
		if s.has(m[:]...) == nil {
			data.Moves = append(data.Moves, asset.Move{Node: rows[m[0]], Parent: rows[m[1]]})
		}
	}
	return data, inline
}

// Sketch returns the canonical text, without comments.
func (s *Scene) Sketch() (Files, error) {
	data, inline := s.data()
	var out, pack bytes.Buffer
	o := text.WriteOptions{
		Inline: func(dep asset.Dep) *asset.Draft { return inline[dep.ID] },
		Type:   s.project.TypeOf,
	}
	files := slices.Clone(s.base.Files)
	if len(files) > 1 {
		o.Pack, o.PackName = &pack, names.Clean(files[1].Path)
	}
	if err := text.WriteScene(&out, data, o); err != nil {
		return nil, fmt.Errorf("%s: %w", names.Printable(files[0].Path), err)
	}
	if files[0].Data = out.Bytes(); len(files) > 1 {
		files[1].Data = pack.Bytes()
	}
	return files, nil
}

// Final returns the saved text with the changes made in it, or the original if there are none to that.
func (s *Scene) Final() (Files, error) {
	if len(s.sinceRead) == 0 {
		return s.original, nil
	}
	after, err := s.Sketch()
	if err != nil {
		return nil, err
	}
	canonical := func(files Files) ([]byte, error) {
		other, err := openScene(Base{Files: files}, s.project)
		if err != nil {
			return nil, err
		}
		if files, err = other.Sketch(); err != nil {
			return nil, err
		}
		return files[0].Data, nil
	}
	previous := s.base.Files[0].Data
	if len(previous) <= longestPatched {
		if before, err := canonical(s.base.Files); err == nil {
			if patched, ok := patch(after, previous, before, after[0].Data, canonical); ok {
				after[0].Data = patched
				return after, nil
			}
		}
	}
	commented, err := texts.KeepComments(after[0].Data, previous, texts.Style)
	after[0].Data = texts.SavedLike(commented, previous)
	return after, err
}
