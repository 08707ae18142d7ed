package scenegraph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A template is a scene that is ready to spawn: its columns, in place, and its
// references resolved. All its instances share it, for their names and keys too.
type template struct {
	asset.SceneColumns
	dep         asset.Dep
	attachments []attachment // in order of row
	details     []rowDetails // likewise
	allPlain    bool         // whether every row is a transform without flags

	unamended []simd.Transform // the scene's own Locals, once those are a copy

	extent

	checkedIn uint64 // the opening in which it was last found to be current

	key   templateKey
	users int
	done  func()
	held  []handle.Handle // what it refers to, which a later version of its scene may not

	indexKeys sync.Once
	byKey     []uint32 // the rows that make nodes, in order of key
}

type templateKey struct {
	scene    handle.Handle
	revision uint32
	subtree  string
}

// attachment is an asset.Attachment whose assets have been found.
type attachment struct {
	row   uint32
	asset handle.Handle
	look  *look // nil if there is nothing but the asset
}

type look struct {
	skin      handle.Handle
	materials []materialOverride
	weights   []float32
}

type rowDetails struct {
	*asset.Details
	row    uint32
	prefab *template
}

// A tolerance decides about something that a scene needs and cannot have. It
// returns the error to fail with, or nil to go on without.
type tolerance func(error) error

func strict(err error) error { return err }
func lenient(error) error    { return nil }

// openTemplate returns the template of a scene, or of one subtree of it, for
// closeTemplate to let go of.
func (g *Graph) openTemplate(scene handle.Handle, subtree string) (*template, error) {
	header := g.store.Header(scene)
	if header == nil {
		return nil, fmt.Errorf("spawning a scene: %w", ErrStale)
	}
	if err := g.checkDepth(g.opening.depth); err != nil {
		return nil, err
	}
	g.opening.enter()
	defer g.opening.leave()
	key := templateKey{scene, header.Revision, subtree}
	if t := g.templates[key]; t != nil && g.current(t) {
		t.users++
		return t, nil
	}
	if s := g.opening.survey; s != nil {
		return s.open(key)
	}
	return g.loadTemplate(key)
}

// loadTemplate is openTemplate for a template that is not open. It calls itself for each level of
// prefabs, so whatever needs much of the stack is done apart.
func (g *Graph) loadTemplate(key templateKey) (*template, error) {
	t, err := g.readTemplate(key)
	if err != nil {
		return nil, err
	}
	if err := g.resolveTemplate(t, strict); err != nil {
		return nil, err
	}
	g.templates[t.key] = t
	g.amendTemplate(t)
	return t, nil
}

// readTemplate returns a template whose references have yet to be resolved.
func (g *Graph) readTemplate(key templateKey) (*template, error) {
	header, dep := g.store.Live(key.scene), g.assets.Identify(key.scene)
	if header.Type != asset.SceneType.ID() {
		return nil, fmt.Errorf("%v is a %s, and only a Scene can be spawned", dep, g.store.Registry().Info(header.Type).Name)
	}
	columns, done, err := g.assets.OpenScene(key.scene)
	if err != nil {
		return nil, err
	}
	key.revision = header.Revision // opening the scene may have completed a reload
	if key.subtree != "" {
		if columns, err = g.kitOf(key.scene, columns).subtree(key.subtree); err != nil {
			done()
			return nil, fmt.Errorf("in %v %w", dep, err)
		}
	}
	return &template{SceneColumns: columns, dep: dep, key: key, users: 1, done: done}, nil
}

// resolveTemplate finds all that a new template refers to, and measures it. If that fails, it closes the template.
func (g *Graph) resolveTemplate(t *template, missing tolerance) error {
	t.allPlain = raw.IsZero(t.Kinds) && raw.IsZero(t.Flags)
	r := &resolver{graph: g, missing: missing, known: map[handle.ID]handle.Handle{}, refused: map[templateKey]bool{}}
	r.rows(t)
	for i, d := range t.details {
		if t.Kinds[d.row] == asset.PrefabNode {
			t.details[i].prefab = r.prefab(d.Prefab, t.Name(d.row))
		}
	}
	if t.held = r.held; r.err == nil {
		r.err = g.measure(t)
	}
	if r.err != nil {
		g.closeTemplate(t)
		return &SceneError{t.dep, r.err}
	}
	return nil
}

func (g *Graph) closeTemplate(t *template) {
	if t.users--; t.users > 0 {
		return
	}
	if g.templates[t.key] == t {
		delete(g.templates, t.key)
	}
	for _, h := range t.held {
		g.assets.Release(h)
	}
	for _, d := range t.details {
		if d.prefab != nil {
			g.closeTemplate(d.prefab)
		}
	}
	t.done()
}

// row returns the row that makes the node with the given key.
func (t *template) row(key asset.Key) (uint32, bool) {
	t.indexKeys.Do(func() {
		t.byKey = make([]uint32, 0, len(t.Kinds))
		for row := 1; row < len(t.Kinds); row++ {
			if t.Kinds[row] != asset.OverrideNode {
				t.byKey = append(t.byKey, uint32(row))
			}
		}
		slices.SortFunc(t.byKey, func(a, b uint32) int { return cmp.Compare(t.Keys[a], t.Keys[b]) })
	})
	i, found := slices.BinarySearchFunc(t.byKey, key, func(row uint32, key asset.Key) int { return cmp.Compare(t.Keys[row], key) })
	if !found {
		return 0, false
	}
	return t.byKey[i], true
}

// A resolver finds and acquires what a template refers to, and remembers the first failure.
type resolver struct {
	graph   *Graph
	missing tolerance
	known   map[handle.ID]handle.Handle
	refused map[templateKey]bool // prefabs that the scene goes on without
	held    []handle.Handle
	err     error
}

func (r *resolver) find(dep asset.Dep) handle.Handle {
	h, known := r.known[dep.ID]
	if !known && !dep.ID.IsZero() && r.err == nil {
		var err error
		if h, err = r.graph.assets.Resolve(dep); err != nil {
			r.err = r.missing(err)
		} else if r.graph.assets.Acquire(h) {
			r.held = append(r.held, h)
		}
		r.known[dep.ID] = h
	}
	return h
}

// rows gives a template its attachments and details, and counts what it picks. It opens no prefab.
func (r *resolver) rows(t *template) {
	for row, a := range t.Attachments() {
		if resolved, ok := r.attachment(row, a); ok {
			t.attachments = append(t.attachments, resolved)
		}
	}
	picked := map[templateKey]bool{}
	for row, d := range t.Details() {
		t.details = append(t.details, rowDetails{Details: d, row: row})
		if t.Kinds[row] == asset.PrefabNode && t.Name(row) != "" {
			if key := (templateKey{scene: r.find(d.Prefab), subtree: t.Name(row)}); r.err == nil && !picked[key] {
				picked[key], r.err = true, r.graph.countSubtree(key.scene, key.subtree)
			}
		}
	}
}

func (r *resolver) attachment(row uint32, a asset.Attachment) (attachment, bool) {
	resolved := attachment{row: row, asset: r.find(a.Asset)}
	if !a.Skin.ID.IsZero() || a.Materials != nil || a.Weights != nil {
		resolved.look = &look{skin: r.find(a.Skin), weights: a.Weights}
	}
	for _, m := range a.Materials {
		if h := r.find(m.Material); h != 0 || m.Material.ID.IsZero() {
			resolved.look.materials = append(resolved.look.materials, materialOverride{m.Slot, m.Submesh, h})
		}
	}
	return resolved, resolved.asset != 0 || a.Asset.ID.IsZero()
}

func (r *resolver) prefab(dep asset.Dep, subtree string) *template {
	if dep.ID.IsZero() && r.err == nil {
		r.err = r.missing(errors.New("the scene of a prefab is a gap among the dependencies"))
	}
	scene := r.find(dep)
	if scene == 0 || r.err != nil {
		return nil
	}
	key := templateKey{scene: scene, subtree: subtree}
	if r.refused[key] {
		return nil
	}
	t, err := r.graph.openTemplate(scene, subtree)
	if err != nil {
		r.err, r.refused[key] = r.missing(err), true
	}
	return t
}
