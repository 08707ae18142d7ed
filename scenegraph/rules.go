package scenegraph

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// A Rule decides which edges a graph may have. The default rules, which come from
// each type's asset.Spec, always apply too.
type Rule interface {
	// Name is what a refusal calls the rule.
	Name() string
	// Check returns why an edge is not allowed, or nil. It sees the graph with the
	// whole edit or spawn in place, and must only read it.
	Check(g *Graph, e Edge) error
}

// An Edge is a parent and one of its children, in the sense of [Graph.Children].
type Edge struct {
	Parent, Child         handle.Handle
	ParentType, ChildType asset.TypeID
}

// NewRule returns the Rule with the given name and check.
func NewRule(name string, check func(g *Graph, e Edge) error) Rule { return funcRule{name, check} }

type funcRule struct {
	name  string
	check func(*Graph, Edge) error
}

func (r funcRule) Name() string                 { return r.name }
func (r funcRule) Check(g *Graph, e Edge) error { return r.check(g, e) }

// A RuleError is a refusal. The edit that met it has left the graph as it was.
type RuleError struct {
	Rule string // its name
	Path string // of the node concerned, or the name of the asset
	Err  error  // the rule's own reason
}

// Error names the node, the rule and the reason.
func (e *RuleError) Error() string {
	return fmt.Sprintf("%q breaks the rule %q: %v", e.Path, e.Rule, e.Err)
}

// Unwrap returns Err.
func (e *RuleError) Unwrap() error { return e.Err }

// The names of the default rules.
const (
	noCycles        = "no cycles"
	allowedChildren = "allowed children"
)

// AddRule makes every later edit and spawn obey r. If the graph breaks it
// already, AddRule returns that refusal and adds nothing.
func (g *Graph) AddRule(r Rule) error {
	others := g.rules
	g.rules = []Rule{r}
	err := g.checkSubtree(g.node(g.root))
	if g.rules = others; err == nil {
		g.rules = append(g.rules, r)
	}
	return err
}

func defaultRules(registry *asset.Registry) [][]bool {
	types := registry.Types()
	allowed := make([][]bool, 1+len(types))
	for parent := range allowed {
		allowed[parent] = make([]bool, 1+len(types))
		for _, child := range types {
			allowed[parent][child.ID] = registry.Allows(asset.TypeID(parent), child.ID)
		}
	}
	return allowed
}

// CheckTypes applies the default rules to an edge between two types, of which a
// zero parent is the root. Path is what a refusal calls the parent.
func (g wired) CheckTypes(parent, child asset.TypeID, path func() string) error {
	if g.allowed[parent][child] {
		return nil
	}
	registry, above := g.store.Registry(), "the root"
	if parent != 0 {
		above = "a " + registry.Info(parent).Name
	}
	err := fmt.Errorf("a %s cannot be under %s", registry.Info(child).Name, above)
	if g.allowed[transformType][child] && parent == 0 {
		err = fmt.Errorf("%w: put it under a transform", err)
	}
	return &RuleError{Rule: allowedChildren, Path: path(), Err: err}
}

// checkEdge asks the user's rules about one edge, at or below the node at.
func (g *Graph) checkEdge(parent, child, at handle.Handle) error {
	e := Edge{parent, child, g.store.Live(parent).Type, g.store.Live(child).Type}
	for _, rule := range g.rules {
		if err := rule.Check(g, e); err != nil {
			return &RuleError{Rule: rule.Name(), Path: g.Path(at), Err: err}
		}
	}
	return nil
}

// checkPlaced asks the user's rules about the edge that leads to n.
func (g *Graph) checkPlaced(n *node) error {
	if len(g.rules) == 0 || n.parent == 0 {
		return nil
	}
	return g.checkEdge(g.nodes.Slot(n.parent).self, n.self, n.self)
}

// checkAround asks the user's rules about the edges that n is either end of.
func (g *Graph) checkAround(n *node) error {
	if err := g.checkPlaced(n); err != nil || len(g.rules) == 0 {
		return err
	}
	for child := range g.Children(n.self) {
		at := n.self
		if g.Has(child) {
			at = child
		}
		if err := g.checkEdge(n.self, child, at); err != nil {
			return err
		}
	}
	return nil
}

// checkSubtree asks the user's rules about every edge that leads to or lies below top.
func (g *Graph) checkSubtree(top *node) error {
	if len(g.rules) == 0 {
		return nil
	}
	seen := map[handle.Handle]bool{}
	for n := top; n != nil; n = g.following(n, top, true) {
		if err := g.checkPlaced(n); err != nil {
			return err
		}
		for child := range g.Children(n.self) {
			if !g.Has(child) {
				if err := g.checkAttached(n.self, child, n.self, seen); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkAttached asks the user's rules about an attachment and its dependencies.
func (g *Graph) checkAttached(parent, child, at handle.Handle, seen map[handle.Handle]bool) error {
	if len(g.rules) == 0 {
		return nil
	}
	if err := g.checkEdge(parent, child, at); err != nil || seen[child] {
		return err
	}
	if seen == nil {
		seen = map[handle.Handle]bool{}
	}
	seen[child] = true
	for below := range g.Children(child) {
		if err := g.checkAttached(child, below, at, seen); err != nil {
			return err
		}
	}
	return nil
}
