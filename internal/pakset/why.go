package pakset

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// Reasons are what brings an asset in.
type Reasons struct {
	Users []asset.Dep // the assets that refer to it
	Roots []asset.Dep // those that reach it and that nothing refers to: levels, then others, each the nearest first

	// Chains lead to the asset: a shortest one from each root, and then a shortest one
	// through each user that those pass by. Omitted counts those beyond the limit.
	Chains  [][]asset.Dep
	Omitted int
}

// Why traces the references to an asset. It visits each reference a fixed number of
// times, however many paths they form, and spells out at most limit chains.
func Why(s Stack, target asset.Dep, limit int) Reasons {
	users, needs := map[handle.ID][]asset.Dep{}, map[handle.ID][]asset.Dep{}
	for e := range s.Entries() {
		user := e.Dep()
		for _, dep := range e.Deps() {
			known := users[dep.ID]
			if used, found := s.Find(dep.ID); found && (known == nil || known[len(known)-1] != user) {
				users[dep.ID], needs[user.ID] = append(known, user), append(needs[user.ID], used.Dep())
			}
		}
	}
	r := Reasons{Users: users[target.ID]}
	above, towardsTarget := search([]asset.Dep{target}, users)
	var levels, others []asset.Dep
	for _, dep := range above[1:] {
		switch e, _ := s.Find(dep.ID); {
		case users[dep.ID] != nil:
		case IsLevel(e):
			levels = append(levels, dep)
		default:
			others = append(others, dep)
		}
	}
	r.Roots = slices.Concat(levels, others)
	_, towardsRoot := search(r.Roots, needs)

	lastSteps := map[asset.Dep]bool{}
	for _, root := range r.Roots {
		if len(r.Chains) == limit {
			r.Omitted++
			continue
		}
		chain := towardsTarget.from(root)
		r.Chains, lastSteps[chain[len(chain)-2]] = append(r.Chains, chain), true
	}
	for _, user := range r.Users {
		switch {
		case lastSteps[user] || users[user.ID] == nil:
		case len(r.Chains) == limit:
			r.Omitted++
		default:
			chain := towardsRoot.from(user)
			slices.Reverse(chain)
			r.Chains = append(r.Chains, append(chain, target))
		}
	}
	return r
}

// A trail gives each asset that a search has found the one that it came from, or zero.
type trail map[handle.ID]asset.Dep

// search goes breadth-first, and returns the assets in the order found.
func search(starts []asset.Dep, next map[handle.ID][]asset.Dep) ([]asset.Dep, trail) {
	found, back := slices.Clone(starts), trail{}
	for _, start := range starts {
		back[start.ID] = asset.Dep{}
	}
	for i := 0; i < len(found); i++ {
		for _, dep := range next[found[i].ID] {
			if _, seen := back[dep.ID]; !seen {
				back[dep.ID], found = found[i], append(found, dep)
			}
		}
	}
	return found, back
}

func (t trail) from(dep asset.Dep) (chain []asset.Dep) {
	for ; !dep.ID.IsZero(); dep = t[dep.ID] {
		chain = append(chain, dep)
	}
	return chain
}
