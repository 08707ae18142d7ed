package scenegraph

import (
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// Amend gives some nodes of a scene other locals, as if it had been reloaded with them,
// at a cost that does not depend on its size. Every instance follows, later ones too,
// except in what an outer scene overrides. It ignores keys that the scene does not have.
// The amendments last until Unamend, and the scene's own data is unchanged.
func (g wired) Amend(scene handle.Handle, locals map[asset.Key]simd.Transform) {
	if g.amended == nil {
		g.amended = map[handle.Handle]map[asset.Key]simd.Transform{}
	}
	if g.amended[scene] == nil {
		g.amended[scene] = map[asset.Key]simd.Transform{}
	}
	maps.Copy(g.amended[scene], locals)
	g.relocate(scene, locals, func(_ *template, _ uint32, local simd.Transform) simd.Transform { return local })
}

// Unamend undoes every Amend of a scene. If the scene has been replaced, its instances
// stay as they are, for Reload to take them straight to the new version.
func (g wired) Unamend(scene handle.Handle) {
	header := g.store.Header(scene)
	g.relocate(scene, g.amended[scene], func(t *template, row uint32, _ simd.Transform) simd.Transform {
		if header == nil || t.key.revision != header.Revision {
			return t.Locals[row]
		}
		return t.unamended[row]
	})
	delete(g.amended, scene)
}

// amendTemplate gives a new template the amendments of its scene.
func (g *Graph) amendTemplate(t *template) {
	for key, local := range g.amended[t.key.scene] {
		if row, found := t.row(key); found {
			t.ownLocals()[row] = local
		}
	}
}

func (t *template) ownLocals() []simd.Transform {
	if t.unamended == nil {
		t.unamended, t.Locals = t.Locals, slices.Clone(t.Locals)
	}
	return t.Locals
}

// relocate changes the rows with the given keys, in a scene's templates and instances.
func (g *Graph) relocate(scene handle.Handle, locals map[asset.Key]simd.Transform, choose func(*template, uint32, simd.Transform) simd.Transform) {
	users := map[*template][]uint32{}
	for key, t := range g.templates {
		if key.scene == scene {
			users[t] = nil
		}
	}
	for i, in := range g.instances {
		if in.template != nil && in.template.key.scene == scene {
			users[in.template] = append(users[in.template], uint32(i))
		}
	}
	placings := placings{}
	for t, instances := range users {
		for key, local := range locals {
			row, found := t.row(key)
			if !found {
				continue
			}
			from := t.ownLocals()[row]
			t.Locals[row] = choose(t, row, local)
			for _, i := range instances {
				if n := g.rowNode(i, row); n != nil {
					g.follow(n, from, t.Locals[row], g.overridden(n, i, key, placings))
				}
			}
		}
	}
}

func (g *Graph) follow(n *node, from, to simd.Transform, overridden asset.NodeFlags) {
	local := g.local(n)
	if overridden&asset.SetsPosition == 0 {
		local.Position = changed(local.Position, from.Position, to.Position)
	}
	if overridden&asset.SetsRotation == 0 {
		local.Rotation = changed(local.Rotation, from.Rotation, to.Rotation)
	}
	if overridden&asset.SetsScale == 0 {
		local.Scale = changed(local.Scale, from.Scale, to.Scale)
	}
	g.SetLocal(n.self, local)
}

// placings has the overrides that set locals, by the prefab's row that they are within.
type placings map[*template]map[uint32][]uint32

const setsLocal = asset.SetsPosition | asset.SetsRotation | asset.SetsScale

func (p placings) within(t *template, prefab uint32) []uint32 {
	if p[t] == nil {
		p[t] = map[uint32][]uint32{}
		for row, flags := range t.Flags {
			if flags&setsLocal != 0 && t.Kinds[row] == asset.OverrideNode {
				above := t.Parents[row]
				for t.Kinds[above] == asset.OverrideNode {
					above = t.Parents[above]
				}
				p[t][above] = append(p[t][above], uint32(row))
			}
		}
	}
	return p[t][prefab]
}

// overridden returns which parts of a node's local the scenes around its instance set.
// Overrides do not remember their targets, so it asks of each whether it names the node.
func (g *Graph) overridden(n *node, instance uint32, key asset.Key, p placings) (parts asset.NodeFlags) {
	in := &g.instances[instance]
	row, _ := in.template.row(key)
	name := in.template.Name(row)
	for ; in.outer != 0; in = &g.instances[in.outer] {
		t := g.instances[in.outer].template
		for _, row := range p.within(t, in.row) {
			target := row
			for t.Kinds[target] == asset.OverrideNode && t.Keys[target] == 0 && t.Name(target) == "" {
				target = t.Parents[target]
			}
			selector := t.Name(target)
			named := selector == name || selector == g.name(n) || asset.KeyOf("node/"+selector) == key ||
				strings.HasSuffix("/"+g.Path(n.self), "/"+selector)
			if t.Kinds[target] == asset.OverrideNode && (t.Keys[target] == key || t.Keys[target] == 0 && named) {
				parts |= t.Flags[row] & setsLocal
			}
		}
	}
	return parts
}
