package gltf

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/names"
)

// An attributeKind says how one kind of glTF attribute becomes a stream.
type attributeKind struct {
	semantic  asset.Semantic
	width     int
	shapes    []shape
	fractions bool
}

// attributeKinds has the names without their set numbers.
var attributeKinds = map[string]attributeKind{
	"POSITION": {asset.Position, 3, []shape{vec3}, asDeclared},
	"NORMAL":   {asset.Normal, 3, []shape{vec3}, asFractions},
	"TANGENT":  {asset.Tangent, 4, []shape{vec4}, asFractions},
	"TEXCOORD": {asset.UV, 2, []shape{vec2}, asDeclared},
	"COLOR":    {asset.Color, 4, []shape{vec3, vec4}, asFractions},
	"JOINTS":   {asset.Joints, 4, []shape{vec4}, asDeclared},
	"WEIGHTS":  {asset.Weights, 4, []shape{vec4}, asFractions},
}

// A streamID names a stream of a mesh, as the fields of asset.Stream do.
type streamID struct {
	morph    int
	semantic asset.Semantic
	set      int
}

func (a streamID) compare(b streamID) int {
	return cmp.Or(a.morph-b.morph, cmp.Compare(a.semantic, b.semantic), a.set-b.set)
}

// An attribute is an accessor, and the stream that it is part of.
type attribute struct {
	stream streamID
	kind   attributeKind
	ref    value
	data   *accessor
}

// A block is the run of a mesh's vertices that one or more primitives use.
type block struct {
	first, count int
	attributes   []attribute
}

// A vertexPlan lays out a mesh's vertices, so that their size is known before any is read.
type vertexPlan struct {
	count, morphs int
	blocks        []block
	known         map[string]int // a block's position, by its accessors
	widths        map[streamID]int

	width, morphWidth int // the numbers of one vertex, and of its deltas in one morph
}

// vertexSize returns the bytes of one vertex with its morphs, at most.
func (p *vertexPlan) vertexSize() int { return 4 * (p.width + p.morphs*max(p.morphWidth, 3)) }

func (p *vertexPlan) addStream(id streamID, width int) {
	if id.morph > 0 {
		p.morphWidth = max(p.morphWidth, 3+3*int(id.semantic))
	} else if p.widths[id] == 0 {
		p.width += width
	}
	p.widths[id] = width
}

// planVertices returns the block of a primitive. Those with the same accessors share one.
func (im *importer) planVertices(plan *vertexPlan, primitive value) block {
	own := primitive.Get("attributes")
	b := block{first: plan.count, count: im.accessor(own.Get("POSITION"), vec3).count}
	sets := append([]value{own}, primitive.Get("targets").List()...)
	for morph, set := range sets {
		for name, ref := range set.Members() {
			a, known := parseAttribute(name, morph)
			if !known {
				im.warnOnce(ref, "the attribute %s is left out", names.Printable(name))
				continue
			}
			if morph > 0 && name == "TANGENT" && (!own.Get("NORMAL").Exists() || !own.Get(name).Exists()) {
				continue // glTF has the tangents made afresh then, so these deltas belong to none
			}
			if a.ref, a.data = ref, im.accessor(ref, a.kind.shapes...); a.data.count != b.count {
				ref.Failf("has %d elements for %d positions", a.data.count, b.count)
			}
			b.attributes = append(b.attributes, a)
		}
	}
	slices.SortStableFunc(b.attributes, func(a, b attribute) int { return a.stream.compare(b.stream) })

	if plan.known == nil {
		plan.known, plan.widths = map[string]int{}, map[streamID]int{}
	}
	plan.morphs = max(plan.morphs, len(sets)-1)
	var key []byte
	for _, a := range b.attributes {
		for _, n := range [...]int{a.stream.morph, int(a.stream.semantic), a.stream.set, a.ref.Int()} {
			key = binary.AppendUvarint(key, uint64(n))
		}
		plan.addStream(a.stream, a.kind.width)
	}
	if i, shared := plan.known[string(key)]; shared {
		return plan.blocks[i]
	}
	plan.known[string(key)] = len(plan.blocks)
	plan.blocks = append(plan.blocks, b)
	plan.count += b.count
	return b
}

// parseAttribute reads a name such as TEXCOORD_1, of the mesh itself (morph 0) or of a target.
func parseAttribute(name string, morph int) (a attribute, known bool) {
	base, number, numbered := strings.Cut(name, "_")
	kind, known := attributeKinds[base]
	set, err := strconv.ParseUint(number, 10, 8)
	hasSets := kind.semantic >= asset.UV
	if !known || (numbered && (err != nil || !hasSets || strconv.Itoa(int(set)) != number)) || (morph > 0 && hasSets) {
		return attribute{}, false
	}
	if morph > 0 {
		kind.width, kind.shapes = 3, append([]shape{vec3}, kind.shapes...)
	}
	return attribute{stream: streamID{morph, kind.semantic, int(set)}, kind: kind}, true
}

// readVertices returns the planned streams. What a block lacks is zero, or for colours one.
func (im *importer) readVertices(plan *vertexPlan) []asset.Stream {
	var streams []asset.Stream
	values := map[streamID][]float32{}
	for _, id := range slices.SortedFunc(maps.Keys(plan.widths), streamID.compare) {
		s := asset.Stream{Semantic: id.semantic, Set: id.set, Morph: id.morph, Width: plan.widths[id]}
		if id.semantic == asset.Color {
			s.Values = slices.Repeat([]float32{1}, plan.count*s.Width)
		} else {
			s.Values = make([]float32, plan.count*s.Width)
		}
		if id.semantic == asset.Joints {
			s.Component = asset.Uint16
		}
		streams, values[id] = append(streams, s), s.Values
	}
	for _, b := range plan.blocks {
		for _, a := range b.attributes {
			im.readAttribute(values[a.stream][b.first*a.kind.width:][:b.count*a.kind.width], a)
		}
	}
	return streams
}

func (im *importer) readAttribute(dst []float32, a attribute) {
	width := a.kind.width
	a.data.read(dst, width, a.kind.fractions)
	switch a.kind.semantic {
	case asset.Position, asset.Weights:
		checkFinite(a.ref, dst, width)
	case asset.Joints:
		for _, joint := range dst {
			if !(joint >= 0 && joint <= math.MaxUint16) || joint != float32(uint16(joint)) {
				a.ref.Failf("%g is not the number of a joint", joint)
			}
		}
	default:
		// Exporters leave NaN where they divide by the area of a degenerate face.
		if finite.FirstNot(dst) < 0 {
			return
		}
		im.warnOnce(a.ref, "a %v that is not finite is taken as zero", a.kind.semantic)
		for element := range slices.Chunk(dst, width) {
			if slices.ContainsFunc(element, finite.Not) {
				clear(element)
			}
		}
	}
}
