package obj

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// listNames are what a corner's three indices count.
var listNames = [3]string{"vertex", "UV", "normal"}

func (m *model) listSizes() [3]int {
	return [3]int{len(m.positions) - 1, len(m.uvs) - 1, len(m.normals) - 1}
}

// element reads an f, l or p statement. A face of two corners is a line, and a
// line of one a point.
func (p *parser) element(s statement, topology asset.Topology) error {
	first := len(p.corners)
	for text, rest := word(s.values()); text != ""; text, rest = word(rest) {
		c, err := p.corner(text)
		if err != nil {
			return err
		}
		p.corners = append(p.corners, c)
	}
	count := len(p.corners) - first
	if count == 0 {
		return fmt.Errorf("%q needs the numbers of its vertices", s.keyword)
	}
	for count < topology.Corners() {
		topology++
	}
	return p.add(element{topology: topology, first: uint32(first), count: uint32(count), line: s.line})
}

// corner reads v, v/vt, v//vn or v/vt/vn.
func (p *parser) corner(text string) (corner, error) {
	var indices [3]uint32
	rest := text
	for i, size := range p.listSizes() {
		var digits string
		if digits, rest, _ = strings.Cut(rest, "/"); digits == "" && i > 0 {
			continue
		}
		index, err := strconv.Atoi(digits)
		switch {
		case err != nil || index > math.MaxInt32 || (i == 2 && rest != ""):
			return corner{}, fmt.Errorf("%.40q is not a corner: write v, v/vt, v//vn or v/vt/vn, with whole numbers", text)
		case index == 0 && i == 0:
			return corner{}, fmt.Errorf("the corner %.40q names vertex 0, but vertices count from 1", text)
		case index < -size:
			return corner{}, fmt.Errorf("%s %d reaches back beyond the %d so far", listNames[i], index, size)
		case index < 0:
			index += size + 1
		}
		indices[i] = uint32(index)
	}
	return corner{indices[0], indices[1], indices[2]}, nil
}

// checkIndices runs last, since an element may come before its vertices. Some
// exporters number UVs and normals without writing any; those indices are dropped.
func (p *parser) checkIndices() error {
	sizes := p.listSizes()
	var dropped [3]bool
	for _, e := range p.elements {
		corners := p.cornersOf(&e)
		for k := range corners {
			c := &corners[k]
			for i, index := range [3]*uint32{&c.position, &c.uv, &c.normal} {
				if int(*index) <= sizes[i] {
					continue
				}
				if i == 0 || sizes[i] > 0 {
					return &loaders.Error{Line: e.line, Err: fmt.Errorf("there is no %s %d: the file has %d", listNames[i], *index, sizes[i])}
				}
				if *index = 0; !dropped[i] {
					dropped[i] = true
					p.src.Warnf("line %d: a corner names a %s, but the file has none", e.line, listNames[i])
				}
			}
		}
	}
	return nil
}
