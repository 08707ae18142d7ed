// Package object turns the records of an FBX file into its graph of objects,
// each with its properties and its connections.
package object

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
)

// An Object is a model, a geometry, a material, a curve or the like.
type Object struct {
	Record *tree.Node
	Class  string // such as Geometry
	Kind   string // such as Mesh or Shape
	Name   string

	// Inputs are the objects connected to this one, and Outputs those that it is
	// connected to, both in the file's order. A child is an input of its parent.
	Inputs, Outputs []Link

	own, defaults map[string]*tree.Node
	graph         *Graph
	bulk          int64 // of its record
}

// A Link is the other end of a connection.
type Link struct {
	*Object
	Property string // the receiver's, or "" for the object as a whole
}

// A Graph is the objects of a file.
type Graph struct {
	Settings *Object // the units and the axes

	byClass map[string][]*Object
	warnf   func(format string, args ...any)
	warned  map[string]bool
}

// Read builds the graph of a file. It and its objects report to warnf what they pass over.
func Read(file *tree.File, warnf func(format string, args ...any)) (*Graph, error) {
	for _, section := range [...]string{"Objects", "Connections"} {
		if file.Child(section) == nil {
			return nil, fmt.Errorf("there is no %s section: the file is cut short or damaged", section)
		}
	}
	g := &Graph{byClass: map[string][]*Object{}, warnf: warnf, warned: map[string]bool{}}
	g.Settings = &Object{Class: "GlobalSettings", own: properties(file.Child("GlobalSettings")), graph: g}
	templates := map[string]map[string]*tree.Node{}
	for _, definition := range file.Child("Definitions").All() {
		templates[definition.Text(0)] = properties(definition.Child("PropertyTemplate"))
	}
	byID := map[int64]*Object{}
	for _, n := range file.Child("Objects").All() {
		o := &Object{
			Record: n, Class: n.Name, Kind: n.Text(2), Name: nameOf(n.Text(1), file.ASCII),
			own: properties(n), defaults: templates[n.Name], graph: g,
		}
		for _, field := range n.All() {
			o.bulk += 1 + int64(field.Len()+len(field.Children))
		}
		if o.Class == "NodeAttribute" {
			o.defaults = nil // one template serves cameras, lights and bones, and fits only one of them
		}
		switch id := n.Int(0); {
		case id == 0: // the scene's root, which is implied
		case byID[id] != nil:
			o.Warnf("left out, because %v has the same ID", byID[id])
		default:
			byID[id], g.byClass[o.Class] = o, append(g.byClass[o.Class], o)
		}
	}
	connect(file.Child("Connections"), byID)
	return g, nil
}

func connect(connections *tree.Node, byID map[int64]*Object) {
	type connection struct {
		from, to *Object
		property string
	}
	seen := map[connection]bool{}
	for _, n := range connections.All() {
		c := connection{byID[n.Int(1)], byID[n.Int(2)], n.Text(3)}
		if kind := n.Text(0); c.from == nil || c.to == nil || (kind != "OO" && kind != "OP") {
			continue
		}
		// Polygons pick materials by position, so there a repeat counts.
		if !seen[c] || c.from.Class == "Material" {
			seen[c] = true
			c.to.Inputs = append(c.to.Inputs, Link{c.from, c.property})
			c.from.Outputs = append(c.from.Outputs, Link{c.to, c.property})
		}
	}
}

// nameOf takes the class out of "Class::name", or in a binary file "name\x00\x01Class".
func nameOf(full string, ascii bool) string {
	if name, _, found := strings.Cut(full, "\x00\x01"); found {
		return UTF8(name)
	}
	if _, name, found := strings.Cut(full, "::"); found && ascii {
		return UTF8(name)
	}
	return UTF8(full)
}

// UTF8 returns a copy of s. Text that is not UTF-8 is read as Windows-1252, which old tools wrote.
func UTF8(s string) string {
	if utf8.ValidString(s) {
		return strings.Clone(s)
	}
	decoded, _ := charmap.Windows1252.NewDecoder().String(s) // every byte decodes
	return decoded
}

// All returns the objects of a class, in the file's order.
func (g *Graph) All(class string) []*Object { return g.byClass[class] }

// Children returns the objects of a class that are connected to o as a whole.
// If kind is not empty, they are of that kind too.
func (o *Object) Children(class, kind string) []*Object { return filter(o.Inputs, class, kind) }

// Parents is the converse of Children.
func (o *Object) Parents(class, kind string) []*Object { return filter(o.Outputs, class, kind) }

func filter(links []Link, class, kind string) []*Object {
	var found []*Object
	for _, l := range links {
		if l.Property == "" && l.Class == class && (kind == "" || l.Kind == kind) {
			found = append(found, l.Object)
		}
	}
	return found
}

// Bulk counts the fields, values and inputs of o. Reading it takes time in proportion,
// and a file may have it read any number of times.
func (o *Object) Bulk() int64 { return 1 + o.bulk + int64(len(o.Inputs)) }

// Input returns the first object connected to a property, or nil.
func (o *Object) Input(property string) *Object {
	for _, l := range o.Inputs {
		if l.Property == property {
			return l.Object
		}
	}
	return nil
}

func (o *Object) String() string {
	if o.Name == "" {
		return fmt.Sprintf("%.40s", names.Printable(o.Class))
	}
	return fmt.Sprintf("%.40s %.200q", names.Printable(o.Class), o.Name)
}

// Warnf reports something about o that does not stop the load.
func (o *Object) Warnf(format string, args ...any) {
	const most = 100
	g := o.graph
	if len(g.warned) > most {
		return
	}
	warning := fmt.Errorf("%v: %w", o, fmt.Errorf(format, args...))
	if g.warned[warning.Error()] {
		return
	}
	if g.warned[warning.Error()] = true; len(g.warned) > most {
		warning = fmt.Errorf("only the first %d warnings are given", most)
	}
	g.warnf("%w", warning)
}

// Errorf returns an error that names o and its place in the file.
func (o *Object) Errorf(format string, args ...any) error {
	return o.Record.Errorf("%.200q: %w", o.Name, fmt.Errorf(format, args...))
}
