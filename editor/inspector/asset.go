package inspector

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
)

// mostListed is how many dependencies, holders or nodes one answer names.
const mostListed = 50

// An excerpt is the start of a list.
type excerpt[T any] struct {
	Items []T `json:"items"`
	Count int `json:"count"`
}

func excerptOf[T any](all []handle.Handle, describe func(handle.Handle) T) excerpt[T] {
	e := excerpt[T]{Items: []T{}, Count: len(all)}
	for _, h := range all[:min(len(all), mostListed)] {
		e.Items = append(e.Items, describe(h))
	}
	return e
}

type assetDetails struct {
	row
	Facts [][2]string  `json:"facts,omitempty"`
	Needs excerpt[row] `json:"needs"`
}

func (in *Inspector) asset(r *http.Request) (any, error) {
	return in.askAbout(r, func(h handle.Handle) any {
		info, _ := in.d.Info(h)
		props, err := in.d.Props(h)
		info.Err = cmp.Or(info.Err, err)
		list := facts.List{}.With("id", info.ID).With("from", cmp.Or(info.Pak, "made at run time"))
		list = slices.Concat(list, facts.Of(in.d, h), facts.Props(props))
		needs := slices.Compact(slices.Sorted(in.d.Scene().Children(h)))
		return assetDetails{rowOf(info), list.Rows(), excerptOf(needs, in.rowAt)}
	})
}

// holders is a [db.Referrers].
type holders struct {
	Acquired int               `json:"acquired"`
	Requests int               `json:"requests"`
	Assets   excerpt[row]      `json:"assets"`
	Nodes    excerpt[nodeLink] `json:"nodes"`
}

func (in *Inspector) holders(r *http.Request) (any, error) {
	return in.askAbout(r, func(h handle.Handle) any {
		var by db.Referrers
		if info, _ := in.d.Info(h); info.Refs > 0 { // the search takes a look at every node
			by = in.d.Referrers(h)
		}
		return holders{by.Acquired, by.Requests, excerptOf(by.Assets, in.rowAt), excerptOf(by.Nodes, in.linkTo)}
	})
}

// askAbout is ask for the asset that a request names.
func (in *Inspector) askAbout(r *http.Request, question func(handle.Handle) any) (any, error) {
	id, err := assetID(r)
	if err != nil {
		return nil, err
	}
	return in.ask(r.Context(), func() (any, error) {
		h, err := in.d.FindID(id)
		if err != nil {
			return nil, err
		}
		return question(h), nil
	})
}

func (in *Inspector) rowAt(h handle.Handle) row {
	info, _ := in.d.Info(h)
	return rowOf(info)
}

// A nodeLink leads to a node of the tree.
type nodeLink struct {
	Node handle.Handle `json:"node,string"`
	Path string        `json:"path"`
}

func (in *Inspector) linkTo(node handle.Handle) nodeLink {
	return nodeLink{node, names.Printable(facts.Place(in.d, node))}
}
