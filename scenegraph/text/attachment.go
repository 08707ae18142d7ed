package text

import (
	"math"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/sexpr"
)

var (
	meshKeywords   = sexpr.NewKeywords("material...", "skin", "weights", "texture", "shader")
	targetKeywords = sexpr.NewKeywords("slot", "submesh")
)

const textureRule = `rule "textures and shaders under a material": put this (%s) in a .material file`

// An inline is an asset that is written in place, and becomes a part of the file.
type inline struct {
	kind  string
	draft *asset.Draft
	row   uint32
	index int // among the row's assets
}

// attach reads a form that puts an asset under a row.
func (s *sceneParser) attach(row uint32, keyword string) {
	s.checkNotRoot(row, keyword)
	var a asset.Attachment
	switch keyword {
	case "mesh":
		a.Asset = s.reference(keyword)
		s.meshInstance(&a)
	case "meshes":
		s.meshInstance(&a)
	case "material":
		if s.Nodes[row].Kind != asset.OverrideNode {
			s.Failf(`rule "materials under a mesh": put this (material) within a (mesh), or within the (at) of a node that has one`)
		}
		a.Materials = append(a.Materials, s.materialOverride())
	case "texture", "shader":
		s.Failf(textureRule, keyword)
	case "asset":
		a.Asset = s.reference("")
	default:
		if read := inlineReader(keyword); read != nil && s.Next() != sexpr.String {
			s.inlines = append(s.inlines, inline{keyword, read(s.parser), row, len(s.Nodes[row].Assets)})
		} else {
			a.Asset = s.reference(keyword)
		}
	}
	s.Nodes[row].Assets = append(s.Nodes[row].Assets, a)
}

// inlineReader returns nil for a kind that cannot be written in place. A map
// would link its readers into games that read no text.
func inlineReader(kind string) func(*parser) *asset.Draft {
	switch kind {
	case "light":
		return (*parser).light
	case "camera":
		return (*parser).camera
	case "collider":
		return (*parser).collider
	}
	return nil
}

func (p *parser) meshInstance(a *asset.Attachment) {
	for keyword := range p.Forms(meshKeywords) {
		switch keyword {
		case "material":
			a.Materials = append(a.Materials, p.materialOverride())
		case "skin":
			a.Skin = p.reference(keyword)
		case "weights":
			for !p.AtEnd() {
				a.Weights = append(a.Weights, p.Float32())
			}
		default:
			p.Failf(textureRule, keyword)
		}
	}
}

func (p *parser) materialOverride() asset.MaterialOverride {
	m := asset.MaterialOverride{Material: p.referenceOrNone("material")}
	for keyword := range p.Forms(targetKeywords) {
		if keyword == "slot" {
			m.Slot = p.Borrow()
		} else {
			m.Submesh = uint32(p.Int(1, math.MaxUint32))
		}
	}
	return m
}

// nameInlines labels each inline asset after its node, attaches it, and returns them all.
func (s *sceneParser) nameInlines(file asset.Dep) []*asset.Draft {
	labels := map[string][]string{} // by kind; at first the nodes' names
	for _, in := range s.inlines {
		n := &s.Nodes[in.row]
		if n.Kind == asset.PrefabNode && n.Name == "" {
			n = &s.Nodes[n.Parent]
		}
		labels[in.kind] = append(labels[in.kind], n.Name)
	}
	for kind, nodeNames := range labels {
		labels[kind] = names.Labels(kind, nodeNames)
	}
	var drafts []*asset.Draft
	for _, in := range s.inlines {
		dep := file.Part(labels[in.kind][0])
		labels[in.kind] = labels[in.kind][1:]
		s.Nodes[in.row].Assets[in.index].Asset = dep
		drafts = append(drafts, in.draft.As(dep))
	}
	return drafts
}

func (w *sceneWriter) attachment(row uint32, a *asset.Attachment) {
	describesMesh := !a.Skin.ID.IsZero() || len(a.Weights) > 0
	switch {
	case !a.Asset.ID.IsZero():
		w.attached(row, a, describesMesh || len(a.Materials) > 0)
	case w.Nodes[row].Kind != asset.OverrideNode:
		w.Failf("it has an attachment of no asset")
	case len(a.Materials) == 1 && !describesMesh:
		w.meshInstance(a)
	default:
		w.Open("meshes")
		w.meshInstance(a)
		w.Close()
	}
}

// attached writes an attachment that has an asset.
func (w *sceneWriter) attached(row uint32, a *asset.Attachment, isMesh bool) {
	keyword := "mesh"
	switch {
	case isMesh && row == 0:
		w.Failf(`rule "only transforms and scripts under the root": it has the mesh %v`, a.Asset)
	case !isMesh:
		if d := w.inlined(a.Asset); d != nil && row != 0 {
			w.draft(d)
			return
		}
		keyword = w.keywordFor(a.Asset, row == 0)
	}
	w.Open(keyword)
	w.reference(a.Asset)
	w.meshInstance(a)
	w.Close()
}

func (w *sceneWriter) inlined(dep asset.Dep) *asset.Draft {
	if w.options.Inline != nil {
		if d := w.options.Inline(dep); d != nil && inlineReader(strings.ToLower(d.Type)) != nil && builtin.Named(d.Type) != nil {
			return d
		}
	}
	return nil
}

// keywordFor returns the most telling keyword under which dep reads back.
func (w *sceneWriter) keywordFor(dep asset.Dep, underRoot bool) string {
	keyword := kindOf(dep.Name)
	if keyword == "" && w.options.Type != nil {
		keyword = strings.ToLower(w.options.Type(dep))
	}
	switch keyword {
	case "script":
		return keyword
	case "mesh", "light", "camera", "collider", "audio", "video":
		if !underRoot {
			return keyword
		}
	}
	return "asset"
}

func (w printer) meshInstance(a *asset.Attachment) {
	if w.link("skin", a.Skin); len(a.Weights) > 0 {
		w.floats("weights", a.Weights...)
	}
	for _, m := range a.Materials {
		w.Open("material")
		if w.reference(m.Material); m.Slot != "" {
			w.texts("slot", m.Slot)
		}
		if m.Submesh != 0 {
			w.ints("submesh", m.Submesh)
		}
		w.Close()
	}
}
