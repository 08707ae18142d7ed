package db

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// findTooDeep returns the first asset whose chain of dependencies is past the limit, if there is one.
// It reads only the paks' indexes, and so is far quicker than finding every asset on the way.
func (d *DB) findTooDeep(infos []Info) (Fault, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.options.Limits.CheckDepth(int64(len(infos))) == nil {
		return Fault{}, false
	}
	p := plumb{d, make(map[handle.ID]int64, len(infos))}
	for _, info := range infos {
		if depth, next := p.measure(info.ID, 0); p.check(depth) != nil {
			self := asset.Dep{ID: info.ID, Name: info.Name}
			return Fault{info, needs(self, needs(next, fmt.Errorf("the chain of dependencies: %w", p.check(depth))))}, true
		}
	}
	return Fault{}, false
}

// A plumb measures chains of dependencies. It leaves missing assets and cycles for resolve to find.
type plumb struct {
	*DB
	depths map[handle.ID]int64
}

func (p plumb) check(depth int64) error { return p.options.Limits.CheckDepth(depth) }

// measure returns the steps down an asset's longest chain, and the first of them. It stops as soon
// as they are past the limit, together with the steps that have led to the asset.
func (p plumb) measure(id handle.ID, above int64) (depth int64, next asset.Dep) {
	depth, known := p.depths[id]
	if e := p.byID[id]; known || p.check(above) != nil || e != nil && e.runtime() {
		return depth, next
	}
	p.depths[id] = 0 // which is where a cycle ends
	if m, source := p.locate(id); m != nil {
		for _, dep := range source.Deps() {
			if dep.ID.IsZero() {
				continue
			}
			if below, _ := p.measure(dep.ID, above+1); below >= depth {
				depth, next = below+1, dep
			}
			if p.check(above+depth) != nil {
				break
			}
		}
	}
	p.depths[id] = depth
	return depth, next
}
