package text_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

const twoNodes = `(scene (transform "a" (position 1 2 3) (scale 2)) (transform "b" (position 4 5 6)))`

func packed(t require.TestingT, source string) (string, []byte) {
	var pack bytes.Buffer
	written := writeScene(t, files{}.scene(t, source), text.WriteOptions{Pack: &pack, PackName: "p"})
	return written, pack.Bytes()
}

func TestTheTextWinsOverThePack(t *testing.T) {
	source, pack := packed(t, twoNodes)
	require.NotContains(t, source, "position")
	s := files{"p": pack}.scene(t, strings.Replace(source, `(transform "a"`, `(transform "new") (transform "a" (position 0 0 0)`, 1))
	assert.Equal(t, simd.Identity(), s.Nodes[1].Local)
	assert.Equal(t, simd.Transform{Rotation: simd.Quat{W: 1}, Scale: simd.Vec3{X: 2, Y: 2, Z: 2}}, s.Nodes[2].Local)
	assert.Equal(t, simd.At(4, 5, 6), s.Nodes[3].Local)
}

func TestAStalePackIsRefused(t *testing.T) {
	source, pack := packed(t, twoNodes)
	_, older := packed(t, strings.Replace(twoNodes, "4 5 6", "4 5 7", 1))
	assert.ErrorContains(t, files{"p": older}.fault(source), "2:29: p is stale: this text was saved with another pack")
	assert.ErrorContains(t, files{"p": pack}.fault(strings.Replace(source, `"b"`, `"c"`, 1)), "2:4: p is stale: 1 of its 2 transforms belong to no node")
	assert.ErrorContains(t, files{}.fault(source), "2:15: file does not exist")
}

func TestADamagedPackIsRefused(t *testing.T) {
	source, pack := packed(t, twoNodes)
	const fault = `^f.scene:2:15: p is (damaged|not a transform pack|a version \d+ transform pack)`
	for i := range pack {
		flipped := slices.Clone(pack)
		flipped[i] ^= 0x10
		for _, damaged := range [][]byte{flipped, pack[:i], append(slices.Clone(pack), pack[:i+1]...)} {
			require.Regexp(t, fault, files{"p": damaged}.fault(source))
		}
	}
}

func FuzzPack(f *testing.F) {
	_, pack := packed(f, twoNodes)
	f.Add(pack)
	f.Fuzz(func(t *testing.T, pack []byte) {
		const source = `(scene (transforms "p") (transform "a") (transform "b"))`
		if project := (files{"p": pack}); project.fault(source) == nil {
			write(t, project.read(t, source)...)
		}
	})
}

func TestNamesakesKeepTheirOwnTransforms(t *testing.T) {
	source, pack := packed(t, `(scene (transform "a" (position 1 0 0)) (transform "a" (position 2 0 0)) (transform "b" (position 3 0 0)))`)
	lines, project := strings.Split(source, "\n"), files{"p": pack}
	lines[2], lines[3] = lines[3], lines[2]
	s := project.scene(t, strings.Join(lines, "\n"))
	assert.Equal(t, []simd.Transform{simd.At(2, 0, 0), simd.At(1, 0, 0)}, []simd.Transform{s.Nodes[1].Local, s.Nodes[2].Local})

	inserted := strings.Replace(source, `(transform "b"`, `(transform "b") (transform "b"`, 1)
	assert.ErrorContains(t, project.fault(inserted), `p has a transform for one of several siblings named "b"`)
}
