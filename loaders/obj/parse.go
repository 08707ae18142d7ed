package obj

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/simd"
)

// A parser fills a model, and holds what earlier statements have set for later ones.
type parser struct {
	model
	src *loaders.Source

	object, group, material          string
	smoothing                        uint32
	objectNode, node, materialNumber uint32 // of the names above; 0 until an element needs them

	nodeNumbers     map[nodeName]uint32
	materialNumbers map[string]uint32
	smoothingGroups map[string]uint32

	scratch   [8]float32
	unknown   []statement // the first of each of a few keywords
	notFinite int         // the first line with such a normal or UV
}

type nodeName struct {
	parent uint32
	name   string
	object bool
}

func parse(src *loaders.Source) (*model, error) {
	text, err := decode(src.Data)
	if err != nil {
		return nil, err
	}
	if text == "" {
		return nil, errors.New("the file is empty: export it again")
	}
	if err := weighNodes(text, src.Limits); err != nil {
		return nil, err
	}
	if err := weighCorners(text, src.Limits); err != nil {
		return nil, err
	}
	p := &parser{
		model: model{positions: []simd.Vec3{{}}, uvs: [][2]float32{{}}, normals: []simd.Vec3{{}}},
		src:   src, nodeNumbers: map[nodeName]uint32{}, materialNumbers: map[string]uint32{}, smoothingGroups: map[string]uint32{},
	}
	var last statement
	for last = range statements(text) {
		if err := p.statement(last); err != nil {
			return nil, &loaders.Error{Line: last.line, Err: err}
		}
	}
	if strings.HasSuffix(strings.TrimRight(text, " "), last.rest) && isPartOfAFace(last) {
		return nil, &loaders.Error{Line: last.line, Err: errors.New("the file ends within a face, so it is cut short: export it again")}
	}
	return &p.model, p.finish()
}

// isPartOfAFace reports whether s is a face that lacks corners, or whose last one lacks indices.
func isPartOfAFace(s statement) bool {
	if s.keyword != "f" {
		return false
	}
	count, before, last := 0, "", ""
	for corner := range strings.FieldsSeq(s.values()) {
		count, before, last = count+1, last, corner
	}
	return count < 3 || strings.HasSuffix(s.rest, "/") || strings.Count(last, "/") < strings.Count(before, "/")
}

func (p *parser) statement(s statement) error {
	switch s.keyword {
	case "v":
		return p.position(s)
	case "vt":
		v, err := p.attribute(s, 1)
		p.uvs = append(p.uvs, [2]float32{v.X, 1 - v.Y})
		return err
	case "vn":
		v, err := p.attribute(s, 3)
		p.normals = append(p.normals, v.Normalize())
		return err
	case "f", "fo":
		return p.element(s, asset.Triangles)
	case "l":
		return p.element(s, asset.Lines)
	case "p":
		return p.element(s, asset.Points)
	case "o":
		p.object, p.group, p.objectNode, p.node = s.name(), "", 0, 0
	case "g":
		p.group, p.node = s.name(), 0
	case "usemtl":
		if p.material, p.materialNumber = s.name(), 0; p.material == "(null)" { // Blender's word for none
			p.material = ""
		}
	case "s":
		p.smoothing = 0
		if group := strings.ToLower(s.values()); group != "" && group != "0" && group != "off" {
			p.smoothing = numberOf(p.smoothingGroups, group)
		}
	case "mtllib":
		p.libraries = append(p.libraries, s)
	case "vp", "mg", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj", "usemap", "maplib", "ctech", "stech",
		"cstype", "deg", "bmat", "step", "parm", "trim", "hole", "scrv", "sp", "end", "con", "curv2":
		// These set up a renderer, or a curve or surface, which is reported once by its own statement.
	default:
		const most = 5
		if len(p.unknown) < most && !slices.ContainsFunc(p.unknown, func(u statement) bool { return u.keyword == s.keyword }) {
			p.unknown = append(p.unknown, s)
		}
	}
	return nil
}

// numberOf numbers keys from 1, in the order in which it first sees them.
func numberOf[K comparable](numbers map[K]uint32, key K) uint32 {
	if numbers[key] == 0 {
		numbers[key] = uint32(len(numbers) + 1)
	}
	return numbers[key]
}

var noColor = [4]float32{-1, -1, -1, -1}

func (p *parser) position(s statement) error {
	v, err := s.numbers(p.scratch[:0], 3)
	if err != nil {
		return err
	}
	switch len(v) {
	case 3, 4: // a fourth is a weight, which only curves use
	case 6, 7:
		p.padColors()
		color := noColor
		for i, x := range v[3:] {
			color[i] = max(x, 0)
		}
		p.colors = append(p.colors, color)
	default:
		return fmt.Errorf("a vertex has %d numbers: write x y z, or x y z r g b", len(v))
	}
	p.positions = append(p.positions, simd.Vec3{X: v[0], Y: v[1], Z: v[2]})
	return nil
}

func (p *parser) padColors() {
	for len(p.colors) < len(p.positions) {
		p.colors = append(p.colors, noColor)
	}
}

// attribute reads a normal or a UV. Exporters write NaN for those of a face without area.
func (p *parser) attribute(s statement, least int) (simd.Vec3, error) {
	v, err := s.numbers(p.scratch[:0], least)
	if errors.Is(err, errNotFinite) {
		p.notFinite = cmp.Or(p.notFinite, s.line)
		return simd.Vec3{}, nil
	}
	v = append(v, 0, 0, 0)
	return simd.Vec3{X: v[0], Y: v[1], Z: v[2]}, err
}

// add files an element under the current object, group and material.
func (p *parser) add(e element) error {
	if p.node == 0 {
		if p.objectNode == 0 && p.object != "" {
			p.enter(p.object, true)
			p.objectNode = p.node
		}
		if p.node = p.objectNode; p.group != p.object && p.group != "" || p.node == 0 {
			p.enter(cmp.Or(p.group, "default"), false)
		}
		if err := p.src.Limits.CheckNodes(int64(len(p.nodes))); err != nil {
			return fmt.Errorf("the objects and groups: %w", err)
		}
	}
	if p.materialNumber == 0 && p.material != "" {
		if p.materialNumber = numberOf(p.materialNumbers, p.material); int(p.materialNumber) > len(p.materials) {
			p.materials = append(p.materials, p.material)
		}
	}
	e.material, e.smoothing = p.materialNumber, p.smoothing
	n := &p.nodes[p.node-1]
	n.elements, p.elements = append(n.elements, uint32(len(p.elements))), append(p.elements, e)
	return nil
}

// enter moves to the named child of the current node, which it makes if need be.
func (p *parser) enter(name string, object bool) {
	parent := p.node
	if p.node = numberOf(p.nodeNumbers, nodeName{parent, name, object}); int(p.node) > len(p.nodes) {
		p.nodes = append(p.nodes, node{name: name, parent: parent})
	}
}

func (p *parser) finish() error {
	if len(p.positions) == 1 && len(p.unknown) > 0 {
		return &loaders.Error{Line: p.unknown[0].line,
			Err: fmt.Errorf("%.40q is not an OBJ statement, and the file has no vertices", p.unknown[0].keyword)}
	}
	freeForm := false
	for _, s := range p.unknown {
		if s.keyword == "curv" || s.keyword == "surf" {
			p.src.Warnf("line %d: free-form curves and surfaces are left out: export them as polygons", s.line)
			freeForm = true
		} else {
			p.src.Warnf("line %d: the statement %.40q is not supported, and is ignored", s.line, s.keyword)
		}
	}
	if p.notFinite > 0 {
		p.src.Warnf("line %d: normals and UVs that are not finite are taken as zero", p.notFinite)
	}
	if len(p.elements) == 0 && len(p.positions) > 1 && !freeForm {
		p.src.Warnf("the file has vertices but no faces, so it is read as a point cloud")
		if err := p.pointCloud(); err != nil {
			return err
		}
	}
	if p.colors != nil {
		p.padColors()
		linearizeColors(p.colors)
	}
	return p.checkIndices()
}

func (p *parser) pointCloud() error {
	for i := 1; i < len(p.positions); i++ {
		c := corner{position: uint32(i)}
		if len(p.normals) == len(p.positions) {
			c.normal = c.position
		}
		p.corners = append(p.corners, c)
	}
	return p.add(element{topology: asset.Points, count: uint32(len(p.corners))})
}
