package inspector

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
)

const (
	pageOfChildren = 100 // an open node shows this many at a time
	fewAttachments = 3   // a node with nothing else shows this many on its own line
)

// A branch is a node, with a page of its children if it is open; or an attached asset.
type branch struct {
	Node     handle.Handle `json:"node,string,omitzero"`
	Label    string        `json:"label,omitempty"`
	Prefab   bool          `json:"prefab,omitempty"`
	Hidden   bool          `json:"hidden,omitempty"`
	Assets   []row         `json:"assets,omitempty"`
	Opens    bool          `json:"opens,omitempty"`
	First    int           `json:"first,omitempty"`
	Count    int           `json:"count,omitempty"`
	Children []branch      `json:"children,omitempty"`
}

// tree returns the graph as far as it is open. The request lists the open nodes, each with
// the place of one child to be shown, as "node.place node.place". The root is always open.
func (in *Inspector) tree(r *http.Request) (any, error) {
	open := map[handle.Handle]int{}
	for item := range strings.FieldsSeq(r.FormValue("open")) {
		node, place, _ := strings.Cut(item, ".")
		open[parseHandle(node)], _ = strconv.Atoi(place)
	}
	return in.ask(r.Context(), func() (any, error) {
		root := in.d.Scene().Root()
		open[root] = max(open[root], 0)
		return in.branch(root, open), nil
	})
}

// parseHandle gives the zero handle for what is not a number.
func parseHandle(text string) handle.Handle {
	n, _ := strconv.ParseUint(text, 10, 64)
	return handle.Handle(n)
}

func (in *Inspector) branch(h handle.Handle, open map[handle.Handle]int) branch {
	g := in.d.Scene()
	if !g.Has(h) {
		return branch{Assets: []row{in.attached(h)}}
	}
	root, _ := g.Instance(h)
	b := branch{Node: h, Label: names.Printable(facts.Label(in.d, h)), Prefab: root == h, Hidden: g.Hidden(h), Opens: h == g.Root()}
	for child := range g.Children(h) {
		if b.Opens = b.Opens || g.Has(child) || len(b.Assets) == fewAttachments; b.Opens {
			b.Assets = nil
			break
		}
		b.Assets = append(b.Assets, in.attached(child))
	}
	place, isOpen := open[h]
	if !isOpen || !b.Opens {
		return b
	}
	for range g.Children(h) {
		b.Count++
	}
	b.First = max(min(place, b.Count-1), 0) / pageOfChildren * pageOfChildren
	skip := b.First
	for child := range g.Children(h) {
		if skip--; skip < -pageOfChildren {
			break
		} else if skip < 0 {
			b.Children = append(b.Children, in.branch(child, open))
		}
	}
	return b
}

// attached describes a transform's child: for a mesh instance, its mesh.
func (in *Inspector) attached(child handle.Handle) row {
	if instance := db.Get(in.d, asset.MeshInstanceType, child); instance != nil {
		child = instance.Mesh
	}
	return in.rowAt(child)
}

type nodeDetails struct {
	Label  string       `json:"label"`
	Path   string       `json:"path"`
	Facts  [][2]string  `json:"facts"`
	Assets excerpt[row] `json:"assets"`
	Open   []string     `json:"open"` // what to open for the tree to show it
}

func (in *Inspector) node(r *http.Request) (any, error) {
	h := parseHandle(r.FormValue("node"))
	return in.ask(r.Context(), func() (any, error) {
		g := in.d.Scene()
		if !g.Has(h) {
			return nil, fmt.Errorf("the node is gone: %w", db.ErrStale)
		}
		local, world := g.Local(h), g.World(h).Column(3)
		p, q, s := local.Position, local.Rotation, local.Scale
		list := facts.List{}.With("id", g.ID(h)).With("shown", g.Shown(h)).With("tags", g.Tags(h)).
			With("position", [...]float32{p.X, p.Y, p.Z}).With("rotation", [...]float32{q.X, q.Y, q.Z, q.W}).
			With("scale", [...]float32{s.X, s.Y, s.Z}).With("in the world", [...]float32{world.X, world.Y, world.Z})
		return nodeDetails{
			Label: names.Printable(facts.Label(in.d, h)), Path: in.linkTo(h).Path, Facts: append(list, facts.Props(g.Props(h))...).Rows(),
			Assets: excerptOf(in.usedBy(h), in.rowAt), Open: in.wayTo(h),
		}, nil
	})
}

// usedBy returns a node's assets, with the overrides of its meshes; and an instance's scene.
func (in *Inspector) usedBy(node handle.Handle) (assets []handle.Handle) {
	g := in.d.Scene()
	if root, scene := g.Instance(node); root == node {
		assets = append(assets, scene)
	}
	for child := range g.Children(node) {
		if g.Type(child) == asset.MeshInstanceType.ID() {
			assets = slices.AppendSeq(assets, g.Children(child))
		} else if !g.Has(child) {
			assets = append(assets, child)
		}
	}
	return assets
}

// wayTo returns a node's ancestors in the form that tree takes, or none if no page could show so many.
func (in *Inspector) wayTo(node handle.Handle) []string {
	const deepest = 500
	g, open := in.d.Scene(), []string{}
	for parent := range g.Ancestors(node) {
		if len(open) == deepest {
			return []string{}
		}
		place := 0
		for child := range g.Children(parent) {
			if child == node {
				break
			}
			place++
		}
		open, node = append(open, fmt.Sprintf("%d.%d", uint64(parent), place)), parent
	}
	return open
}

// find returns the nodes whose labels hold a text, in any case. It takes a little of each
// frame until it has seen them all, so it may miss one that is moved meanwhile.
func (in *Inspector) find(r *http.Request) (any, error) {
	const slice, batch = 4 * time.Millisecond, 256
	g, text := in.d.Scene(), strings.ToLower(names.NFC(r.FormValue("search")))
	found := excerpt[nodeLink]{Items: []nodeLink{}}
	var stack []handle.Handle // the next node last
	push := func(parent handle.Handle) {
		before := len(stack)
		stack = slices.AppendSeq(stack, g.Children(parent))
		slices.Reverse(stack[before:])
	}
	search := func() {
		for i, start := 1, time.Now(); len(stack) > 0 && (i%batch != 0 || time.Since(start) < slice); i++ {
			node := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; !g.Has(node) {
				continue
			}
			if push(node); !strings.Contains(strings.ToLower(facts.Label(in.d, node)), text) {
				continue
			}
			if found.Count++; found.Count <= mostListed {
				found.Items = append(found.Items, in.linkTo(node))
			}
		}
	}
	err := in.onOwner(r.Context(), func() { push(g.Root()); search() })
	for err == nil && len(stack) > 0 {
		err = in.onOwner(r.Context(), search)
	}
	return found, err
}
