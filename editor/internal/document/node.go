package document

import (
	"reflect"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A Node is one row of a scene, apart from its place in the hierarchy; see [asset.Node].
type Node struct {
	Name    string
	Local   simd.Transform
	Kind    asset.NodeKind
	Flags   asset.NodeFlags
	Target  asset.Key // for an override that finds its node by key
	Assets  []Attachment
	Details *asset.Details
}

// An Attachment is an asset under a node.
type Attachment struct {
	asset.Attachment
	Inline *asset.Draft // a light, a camera or a collider that is written in place, instead of Asset
}

// clone returns a deep copy, in which all that is empty is nil, so that equal nodes are deeply equal.
func (n Node) clone() Node {
	n.Assets = cloneSlice(n.Assets)
	for i := range n.Assets {
		a := &n.Assets[i]
		if a.Materials, a.Weights = cloneSlice(a.Materials), cloneSlice(a.Weights); a.Inline != nil {
			a.Asset, a.Inline = asset.Dep{}, cloneDraft(a.Inline).As(asset.Dep{})
		}
	}
	if n.Details != nil {
		d := *n.Details
		d.Tags, d.Props = cloneSlice(d.Tags), cloneProps(d.Props)
		d.Playing.Tracks, d.Playing.Parameters = cloneSlice(d.Playing.Tracks), cloneProps(d.Playing.Parameters)
		if n.Details = &d; reflect.ValueOf(d).IsZero() {
			n.Details = nil
		}
	}
	return n
}

func cloneSlice[S ~[]E, E any](s S) S { return append(S(nil), s...) }

func cloneProps(p asset.Props) asset.Props {
	p = cloneSlice(p)
	for i := range p {
		if numbers, ok := p[i].Value.([]float64); ok {
			p[i].Value = slices.Clone(numbers)
		}
	}
	return p
}

func cloneDraft(original *asset.Draft) *asset.Draft {
	d := *original
	d.Record, d.Tables, d.Parts = cloneSlice(d.Record), cloneSlice(d.Tables), cloneSlice(d.Parts)
	d.Deps, d.Props = cloneSlice(d.Deps), cloneProps(d.Props)
	for i := range d.Parts {
		d.Parts[i] = slices.Clone(d.Parts[i])
	}
	return &d
}

// A Record is a node with its links, and never changes. Since siblings are a linked list,
// an edit replaces only a few records, however many siblings there are.
type Record struct {
	Node
	Parent, Previous, Next, First, Last asset.Key // zero for none; for Parent, the root
}

// A RecordChange replaces one record. Nil is none.
type RecordChange struct {
	Key           asset.Key
	Before, After *Record
}

func (r *Record) equal(other *Record) bool { return r == other || reflect.DeepEqual(r, other) }

func (r *Record) size() int {
	if r == nil {
		return 0
	}
	size := raw.Size[Record]() + len(r.Name)
	for _, a := range r.Assets {
		size += raw.Size[Attachment]() + len(a.Materials)*raw.Size[asset.MaterialOverride]() + 4*len(a.Weights)
		if d := a.Inline; d != nil {
			size += raw.Size[asset.Draft]() + len(d.Record) + len(d.Tables)
			for _, part := range d.Parts {
				size += len(part)
			}
		}
	}
	if d := r.Details; d != nil {
		props, _ := d.Props.MarshalBinary() // a scene that has others is refused
		size += raw.Size[asset.Details]() + len(props) + len(d.Props)*raw.Size[asset.Prop]() + 32*len(d.Tags)
	}
	return size
}
