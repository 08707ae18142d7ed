package text_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

func TestEveryFormIsWrittenAsItWasRead(t *testing.T) {
	source := sample(t, "everything.scene")
	want := strings.Replace(source, "(scene (props (gravity -9.8))\n  (tags \"outdoors\")", "(scene\n  (tags \"outdoors\")\n  (props (gravity -9.8))", 1)
	assert.Equal(t, want, write(t, files{}.read(t, source)...))
}

func TestAnySceneSurvivesText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		written := writeScene(t, s, text.WriteOptions{})
		require.Equal(t, written, format(t, written))
		again := files{}.scene(t, written)
		require.Equal(t, written, writeScene(t, again, text.WriteOptions{}))
		require.Equal(t, treeOf(t, s), treeOf(t, again))

		var pack bytes.Buffer
		packed := writeScene(t, s, text.WriteOptions{Pack: &pack, PackName: "f.transforms"})
		require.Equal(t, packed, format(t, packed))
		require.Equal(t, again, files{"f.transforms": pack.Bytes()}.scene(t, packed))
	})
}

// A tree is a scene without its row numbers.
type tree struct {
	Node      asset.Node
	MovedBy   []int // the moves that name it: 2n as move n's node, 2n+1 as its parent
	Children  []*tree
	RootClips []asset.Clip
}

func treeOf(t require.TestingT, s *asset.SceneData) *tree {
	d, err := s.Draft()
	require.NoError(t, err)
	s, err = asset.ReadScene(d)
	require.NoError(t, err)
	trees := make([]tree, len(s.Nodes))
	for row, n := range s.Nodes {
		if row > 0 {
			trees[n.Parent].Children = append(trees[n.Parent].Children, &trees[row])
		}
		n.Parent = 0
		trees[row].Node = n
	}
	for i, m := range s.Moves {
		trees[m.Node].MovedBy = append(trees[m.Node].MovedBy, 2*i)
		trees[m.Parent].MovedBy = append(trees[m.Parent].MovedBy, 2*i+1)
	}
	trees[0].RootClips = s.Clips
	return &trees[0]
}

// linesNotIn returns the lines of a that are left over once those of b have been matched.
func linesNotIn(a, b string) []string {
	lines := strings.Split(a, "\n")
	for line := range strings.SplitSeq(b, "\n") {
		if i := slices.Index(lines, line); i >= 0 {
			lines = slices.Delete(lines, i, i+1)
		}
	}
	return lines
}

func TestOneEditChangesOneLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		s.Add(asset.Node{Name: "last", Local: simd.Identity()})
		before := writeScene(t, s, text.WriteOptions{})
		row := uint32(rapid.IntRange(1, len(s.Nodes)-1).Draw(t, "row"))
		n := &s.Nodes[row]
		n.Local.Position, n.Flags = simd.Vec3{X: 123.25, Y: 4.5, Z: 6.75}, n.Flags|asset.SetsPosition
		moved := writeScene(t, s, text.WriteOptions{})
		require.Len(t, linesNotIn(before, moved), 1)
		require.Len(t, linesNotIn(moved, before), 1)

		s.Add(asset.Node{Parent: n.Parent, Name: "new sibling", Local: simd.Identity()})
		added := writeScene(t, s, text.WriteOptions{})
		require.Empty(t, linesNotIn(moved, added))
		require.Len(t, linesNotIn(added, moved), 1)
	})
}

func TestDeepScenesStayLinear(t *testing.T) {
	const depth = 1<<16 - 2
	s := asset.NewScene()
	for row := range uint32(depth) {
		s.Add(asset.Node{Parent: row, Local: simd.At(1, 0, 0)})
	}
	written := writeScene(t, s, text.WriteOptions{})
	assert.Less(t, len(written), 200*depth)
	assert.EqualValues(t, depth-1, files{}.scene(t, written).Nodes[depth].Parent)
}

func TestWriteSceneRefuses(t *testing.T) {
	nan := float32(math.NaN())
	for want, spoil := range map[string]func(*asset.Node){
		`node "/a/b": NaN is not a finite number`:  func(n *asset.Node) { n.Local.Rotation.X = nan },
		`node "/a/b": +Inf is not a finite number`: func(n *asset.Node) { n.Detail().Props = asset.Props{{Name: "x", Value: math.Inf(1)}} },
		`node "/a/b": property "x" is a int`:       func(n *asset.Node) { n.Detail().Props = asset.Props{{Name: "x", Value: 1}} },
		`two props are called "x"`:                 func(n *asset.Node) { n.Detail().Props = slices.Repeat(asset.Props{{Name: "x", Value: true}}, 2) },
		`a prefab of no scene`:                     func(n *asset.Node) { n.Kind = asset.PrefabNode },
		`is not within a prefab`:                   func(n *asset.Node) { n.Kind = asset.OverrideNode },
		`an attachment of no asset`:                func(n *asset.Node) { n.Assets = []asset.Attachment{{}} },
		`node "b" has the key 0000000000000001`:    func(n *asset.Node) { n.Key = 1 },
		`rule "no cycles"`:                         func(n *asset.Node) { n.Parent = 2 },
	} {
		s := asset.NewScene()
		spoil(&s.Nodes[s.Add(asset.Node{Name: "b", Local: simd.Identity(), Parent: s.Add(asset.Node{Name: "a", Key: 1})})])
		var out, pack bytes.Buffer
		assert.ErrorContains(t, text.WriteScene(&out, s, text.WriteOptions{}), want)
		assert.Error(t, text.WriteScene(&out, s, text.WriteOptions{Pack: &pack, PackName: "p"}), want)
		assert.Zero(t, out.Len()+pack.Len(), want)
	}
}

func TestTypeChoosesTheKeyword(t *testing.T) {
	s := files{}.scene(t, `(scene (asset "Script") (asset "Audio") (transform (asset "Audio") (asset "NavMesh")))`)
	assert.Equal(t, format(t, `(scene (script "Script") (asset "Audio") (transform (audio "Audio") (asset "NavMesh")))`),
		writeScene(t, s, text.WriteOptions{Type: func(dep asset.Dep) string { return dep.Name }}))
}

func TestCommentsSurviveASave(t *testing.T) {
	const previous = `; header

(prefab
  ; about a
  (transform "a" (euler 0 0 0) ; a's line
    (transform "b") ; moves out
    ; about c, which goes
    (transform "c"))
  (transform "a") ; the second a
  ; the end
)`
	s := files{}.scene(t, `(scene (transform "new") (transform "a" (position 1 2 3)) (transform "a") (transform "b"))`)
	assert.Equal(t, `; header

(scene
  (transform "new")
  ; about a
  (transform "a" (position 1 2 3) ; a's line
    ; about c, which goes
  )
  (transform "a") ; the second a
  (transform "b") ; moves out
  ; the end
)
`, writeScene(t, s, text.WriteOptions{Previous: []byte(previous)}))
}

func TestOnlyAProvisionalDestinationGetsTheStartOfAFailedText(t *testing.T) {
	s := asset.NewScene()
	for i := range 10_000 {
		s.Add(asset.Node{Name: strconv.Itoa(i), Local: simd.Identity()})
	}
	var whole, streamed bytes.Buffer
	write := func() (error, error) {
		whole.Reset()
		streamed.Reset()
		return text.WriteScene(&whole, s, text.WriteOptions{}), text.WriteScene(texts.Provisional{Writer: &streamed}, s, text.WriteOptions{})
	}
	require.NoError(t, errors.Join(write()))
	require.Equal(t, whole.String(), streamed.String())

	s.Add(asset.Node{Kind: asset.PrefabNode})
	require.ErrorContains(t, errors.Join(write()), "a prefab of no scene")
	require.Zero(t, whole.Len())
	require.NotZero(t, streamed.Len())
}
