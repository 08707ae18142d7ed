package anim

import (
	"fmt"
	"strings"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/scenegraph"
)

// A roster is the names of an asset's clips, states or parameters, in order.
type roster struct {
	names     []string
	positions map[string]int // of the first with each name
}

func (r *roster) add(name string) {
	if r.positions == nil {
		r.positions = map[string]int{}
	}
	if _, taken := r.positions[name]; !taken {
		r.positions[name] = len(r.names)
	}
	r.names = append(r.names, name)
}

// find returns the position of a name, or an error that suggests one of the owner's.
func (r *roster) find(kind, name string, assets wiring.Assets, owner handle.Handle) (int, error) {
	const mostCompared = 1 << 10 // a save may miss any number of names
	if i, found := r.positions[name]; found {
		return i, nil
	}
	hint := fmt.Sprintf("%v has none", assets.Identify(owner))
	if len(r.names) > mostCompared {
		hint = fmt.Sprintf("%v has %d others", assets.Identify(owner), len(r.names))
	} else if len(r.names) > 0 {
		hint = names.Suggest(name, r.names)
	}
	return 0, &scenegraph.LookupError{Kind: kind, Name: strings.Clone(name), Hint: hint}
}
