package scenegraph

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// An opening is what is known while one scene is opened with all its prefabs, so that nothing is
// done again for each use of one.
type opening struct {
	number uint64 // rises for each
	depth  int64
	survey *survey              // if not nil, it lasts for many scenes, and none may be reloaded
	kits   map[templateKey]*kit // without a subtree
	picked int64                // the rows and clips of the subtrees so far
}

func (o *opening) enter() {
	if o.depth++; o.depth == 1 && o.survey == nil {
		o.number++
	}
}

func (o *opening) leave() {
	if o.depth--; o.depth == 0 {
		if o.picked = 0; o.survey == nil {
			o.kits = nil
		}
	}
}

// current reports, within an opening, whether neither a template's scene nor any of its prefabs has been reloaded.
func (g *Graph) current(t *template) bool {
	if t.checkedIn != g.opening.number && (g.store.Live(t.key.scene).Revision != t.key.revision ||
		slices.ContainsFunc(t.details, func(d rowDetails) bool { return d.prefab != nil && !g.current(d.prefab) })) {
		return false
	}
	t.checkedIn = g.opening.number
	return true
}

func (g *Graph) kitOf(scene handle.Handle, whole asset.SceneColumns) *kit {
	o, key := &g.opening, templateKey{scene: scene, revision: g.store.Live(scene).Revision}
	if o.kits == nil {
		o.kits = map[templateKey]*kit{}
	}
	if o.kits[key] == nil {
		o.kits[key] = newKit(whole.Data())
	}
	return o.kits[key]
}

// countSubtree holds the subtrees that will have to be copied to the limit, before any is.
// Every other fault it leaves for openTemplate to find.
func (g *Graph) countSubtree(scene handle.Handle, selector string) error {
	if g.Type(scene) != asset.SceneType.ID() || g.templates[templateKey{scene, g.store.Live(scene).Revision, selector}] != nil {
		return nil
	}
	if whole, done, err := g.assets.OpenScene(scene); err == nil {
		defer done()
		k := g.kitOf(scene, whole)
		if top, err := k.find(selector); err == nil {
			g.opening.picked += int64(k.sizes[top]) + int64(len(k.Clips))
		}
	}
	if err := g.limits.CheckNodes(g.opening.picked); err != nil {
		return fmt.Errorf("the nodes that it picks from other scenes: %w", err)
	}
	return nil
}
