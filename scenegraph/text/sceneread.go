package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/sexpr"
	"github.com/quarry/quarry/simd"
)

// Each row takes some of these. Those that come first are found soonest, and plainLocal
// counts on the first three.
var (
	placing    = []string{"position", "rotation", "scale", "transform...", "euler"}
	belowRoot  = []string{"key", "matrix", "label", "shown"}
	attaching  = []string{"mesh...", "prefab...", "light...", "camera...", "collider...", "audio...", "video...", "script...", "asset..."}
	describing = []string{"hidden", "tags", "props", "id", "play...", "animgraph"}
	// These are known everywhere, so that the message about a misplaced one can name the rule.
	confined = []string{"at...", "material...", "texture...", "shader..."}

	rootKeywords      = keywordsOf(placing, attaching, describing, confined, []string{"instance...", "clip...", "move...", "transforms"})
	transformKeywords = keywordsOf(placing, belowRoot, attaching, describing, confined)
	prefabKeywords    = keywordsOf(placing, belowRoot, attaching, describing, confined, []string{"node"})
	overrideKeywords  = keywordsOf(placing, belowRoot, attaching, describing, confined, []string{"meshes...", "rename", "removed", "drop-assets", "drop-details"})
)

func keywordsOf(groups ...[]string) *sexpr.Keywords {
	return sexpr.NewKeywords(slices.Concat(groups...)...)
}

// A sceneParser reads a scene's rows, and notes what can be settled only once all are known.
type sceneParser struct {
	*parser
	asset.SceneData
	sources  []rowSource            // for each row
	names    strings.Builder        // of the rows, side by side, since the text has left the cache when they are next read
	sheared  map[uint32]simd.Affine // by row
	inlines  []inline
	labels   roster
	clips    roster
	moves    [][]mention // a node, and its new parent unless that is the root
	pack     *transformPack
	packedAt sexpr.Pos
}

// A rowSource is what the text says of a row, beyond its data.
type rowSource struct {
	pos   sexpr.Pos
	given asset.NodeFlags // which parts of the local are written
	keyed bool            // whether its key is
}

// scene reads the rest of (scene ...). Data serves only to tell beforehand how many rows there are.
func (p *parser) scene(file asset.Dep, data []byte) []*asset.Draft {
	s := &sceneParser{parser: p, labels: roster{what: "label"}, clips: roster{what: "clip"}}
	rows := guessRows(data)
	if rows > many || p.limits.CheckNodes(int64(len(data)/shortestItem)) != nil {
		c := takeCensus(data)
		if p.check(c.check(p.limits)); p.Err() != nil {
			return nil
		}
		rows = 1 + c.rows
	}
	s.Nodes, s.sources = make([]asset.Node, 0, rows), make([]rowSource, 0, rows)
	s.names.Grow(8 * rows)
	s.body(s.addRow(0, asset.TransformNode), rootKeywords)
	return s.finish(file)
}

func (s *sceneParser) addRow(parent uint32, kind asset.NodeKind) uint32 {
	if err := s.limits.CheckNodes(int64(len(s.Nodes))); err != nil {
		s.Failf("too many nodes: %w", err)
	}
	s.sources = append(s.sources, rowSource{pos: s.Pos()})
	s.Nodes = append(s.Nodes, asset.Node{})
	row := len(s.Nodes) - 1
	n := &s.Nodes[row] // filled in place, which saves two copies
	n.Parent, n.Kind = parent, kind
	n.Local = identity
	return uint32(row)
}

// body reads the forms within a row's own.
func (s *sceneParser) body(row uint32, keywords *sexpr.Keywords) {
	s.plainLocal(row, keywords)
	for keyword := range s.Forms(keywords) {
		switch keyword {
		case "transform":
			s.body(s.named(s.addRow(row, asset.TransformNode)), transformKeywords)
		case "prefab", "instance":
			s.checkNotRoot(row, keyword)
			s.body(s.prefab(s.addRow(row, asset.PrefabNode)), prefabKeywords)
		case "at":
			s.override(row)
		case "position", "rotation", "scale", "euler", "matrix":
			s.local(row, keyword)
		case "mesh", "meshes", "material", "texture", "shader", "light", "camera", "collider", "audio", "video", "script", "asset":
			s.attach(row, keyword)
		case "clip", "move", "transforms":
			s.sceneSetting(keyword)
		default:
			s.rowSetting(row, keyword)
		}
	}
}

// named reads a row's name, if it has one.
func (s *sceneParser) named(row uint32) uint32 {
	if next := s.Next(); next != sexpr.Form && next != sexpr.End {
		start := s.names.Len()
		s.names.WriteString(s.Borrow())
		s.Nodes[row].Name = s.names.String()[start:]
	}
	return row
}

// prefab reads the reference of a prefab's row.
func (s *sceneParser) prefab(row uint32) uint32 {
	n, reference := &s.Nodes[row], s.Borrow()
	file, label := names.Split(reference)
	if name, ok := strings.CutPrefix(label, "node/"); ok {
		if reference, n.Name = file, name; name == "" {
			s.Failf("the name of a node must follow #node/")
		}
	}
	n.Detail().Prefab = s.resolve(reference, "scene")
	return row
}

func (s *sceneParser) override(parent uint32) {
	if s.Nodes[parent].Kind == asset.TransformNode {
		s.Failf("(at) changes a node of a prefab, so it belongs directly within (prefab) or another (at)")
	}
	row := s.addRow(parent, asset.OverrideNode)
	s.Nodes[row].Name = s.Borrow()
	s.body(row, overrideKeywords)
	s.Nodes[row].Flags |= s.sources[row].given
}

func (s *sceneParser) checkNotRoot(row uint32, keyword string) {
	if row == 0 && keyword != "script" && keyword != "asset" && keyword != "instance" {
		s.Failf(`rule "only transforms and scripts under the root": put this (%s) within a (transform)`, keyword)
	}
}

func (s *sceneParser) rowSetting(row uint32, keyword string) {
	switch n := &s.Nodes[row]; keyword {
	case "key":
		s.sources[row].keyed = true
		if n.Key = asset.Key(s.hexadecimal(64)); n.Key == 0 {
			s.Failf("a key cannot be zero")
		}
	case "label":
		s.labels.define(s.parser, int(row))
	case "node":
		if n.Name != "" {
			s.Failf("the prefab's reference picks a node already")
		}
		n.Name = s.Borrow()
	case "id":
		n.Detail().ID = s.ID()
	case "tags":
		for d := n.Detail(); !s.AtEnd(); {
			d.Tags = append(d.Tags, s.Borrow())
		}
	case "props":
		n.Detail().Props = s.props()
	case "play":
		n.Detail().Playing.Tracks = append(n.Detail().Playing.Tracks, s.track())
	case "animgraph":
		s.machine(&n.Detail().Playing)
	case "rename":
		n.Flags |= asset.SetsName
		n.Detail().NewName = s.Borrow()
	default:
		n.Flags |= rowFlags[slices.IndexFunc(rowFlags, func(f rowFlag) bool { return f.keyword == keyword })].bit
		if both := asset.Hidden | asset.Shown; n.Flags&both == both {
			s.Failf("a node cannot be both (hidden) and (shown)")
		}
	}
}

// A rowFlag is a flag that is written as a bare form.
type rowFlag struct {
	keyword string
	bit     asset.NodeFlags
}

var rowFlags = []rowFlag{
	{"hidden", asset.Hidden}, {"shown", asset.Shown}, {"removed", asset.Removed},
	{"drop-assets", asset.DropsAssets}, {"drop-details", asset.DropsDetails},
}

func (s *sceneParser) sceneSetting(keyword string) {
	switch keyword {
	case "clip":
		name := s.clips.define(s.parser, len(s.Clips))
		s.Clips = append(s.Clips, asset.Clip{Name: name, Animation: s.referenceOrNone("animation")})
	case "move":
		move := []mention{s.mention()}
		if !s.AtEnd() {
			move = append(move, s.mention())
		}
		s.moves = append(s.moves, move)
	case "transforms":
		s.packedAt = s.Pos()
		s.pack = s.transformPack()
	}
}

func (p *parser) hexadecimal(bits int) uint64 {
	word := p.Word()
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(word), "0x"), 16, bits)
	if err != nil {
		p.Failf("%q is not a hexadecimal number of at most %d digits", word, bits/4)
	}
	return n
}

// finish makes the drafts. After a failure they are of no use.
func (s *sceneParser) finish(file asset.Dep) []*asset.Draft {
	for _, move := range s.moves {
		m := asset.Move{Node: s.labels.find(s.parser, move[0])}
		if len(move) > 1 {
			m.Parent = s.labels.find(s.parser, move[1])
		}
		s.Moves = append(s.Moves, m)
	}
	if s.Err() != nil {
		return nil
	}
	parts := s.nameInlines(file)
	if s.pack != nil || s.sheared != nil {
		fillKeys(&s.SceneData)
	}
	if s.pack != nil {
		s.FailAt(s.packedAt, s.pack.apply(s.Nodes, s.sources))
	}
	scene, err := s.withShear().Draft()
	if err != nil {
		fillKeys(&s.SceneData)
		s.FailAt(s.sources[repeatedKey(s.Nodes)].pos, err) // at the scene, if no key repeats
	}
	return append([]*asset.Draft{scene}, parts...)
}

// fillKeys gives each row that has no key its derived one.
func fillKeys(s *asset.SceneData) {
	for row, key := range s.DerivedKeys() {
		if n := &s.Nodes[row]; n.Key == 0 {
			n.Key = key
		}
	}
}

func hexadecimal(n uint64, bits int) string { return fmt.Sprintf("%0*x", bits/4, n) }
