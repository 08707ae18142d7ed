package cli

import (
	"maps"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// A round is the scenes that run at the same time.
type round struct {
	cast  []handle.Handle
	needs map[handle.Handle][]pak.Part // the assets that they reach, with their data
	data  map[pak.Hash]bool
	bytes int64 // of that data, which is in memory once however many assets have it
}

// A planner groups scenes into rounds, from the indexes of the mounted paks.
type planner struct {
	d       *db.DB
	indexes map[string]*pak.Reader
}

// plan keeps the cast in order, and puts as many in each round as fit the budget.
func plan(d *db.DB, cast []handle.Handle, budget int64) ([]*round, error) {
	p := planner{d, map[string]*pak.Reader{}}
	for _, path := range d.Mounts() {
		index, err := readIndex(path)
		if err != nil {
			return nil, err
		}
		p.indexes[path] = index
	}
	rounds := []*round{newRound()}
	for _, h := range cast {
		r := rounds[len(rounds)-1]
		more := p.beyond(r, h)
		if r.cast != nil && more.bytes > 0 && r.bytes+more.bytes > budget {
			rounds = append(rounds, p.beyond(newRound(), h))
			continue
		}
		maps.Copy(r.needs, more.needs)
		maps.Copy(r.data, more.data)
		r.cast, r.bytes = append(r.cast, h), r.bytes+more.bytes
	}
	return rounds, nil
}

func newRound() *round {
	return &round{needs: map[handle.Handle][]pak.Part{}, data: map[pak.Hash]bool{}}
}

// beyond returns what one more scene would add to r.
func (p planner) beyond(r *round, scene handle.Handle) *round {
	more := newRound()
	more.cast = []handle.Handle{scene}
	for queue := []handle.Handle{scene}; len(queue) > 0; queue = queue[1:] {
		h := queue[0]
		_, old := r.needs[h]
		if _, again := more.needs[h]; old || again {
			continue
		}
		more.needs[h] = p.partsOf(h)
		for _, part := range more.needs[h] {
			if !r.data[part.Hash] && !more.data[part.Hash] {
				more.data[part.Hash], more.bytes = true, more.bytes+part.Size
			}
		}
		for dep := range p.d.Scene().Children(h) {
			queue = append(queue, dep)
		}
	}
	return more
}

func (p planner) partsOf(h handle.Handle) []pak.Part {
	if info, _ := p.d.Info(h); p.indexes[info.Pak] != nil {
		if e, ok := p.indexes[info.Pak].FindID(info.ID); ok {
			return e.Parts()
		}
	}
	return nil
}

// absent returns how many of the round's bytes have yet to be loaded.
func (r *round) absent(d *db.DB) int64 {
	bytes, present := r.bytes, map[pak.Hash]bool{}
	for h, parts := range r.needs {
		for _, part := range parts {
			if !present[part.Hash] && d.State(h) == db.Ready {
				present[part.Hash], bytes = true, bytes-part.Size
			}
		}
	}
	return bytes
}
