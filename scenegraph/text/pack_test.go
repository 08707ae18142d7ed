package text_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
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

// FuzzPack repairs the checksum, and requires that a pack which is accepted gives the nodes its locals.
func FuzzPack(f *testing.F) {
	const nodes = `(transform "a" (transform "c") (transform "c" (key 7))) (transform "b" (prefab "x.glb" (at "c")))`
	for _, source := range []string{twoNodes, "(scene " + nodes + ")"} {
		_, pack := packed(f, source)
		f.Add(pack)
	}
	f.Fuzz(func(t *testing.T, pack []byte) {
		const source, head, entry = `(scene (transforms "p") ` + nodes + ")", 16, 48
		if pack = slices.Clone(pack); len(pack) >= head {
			binary.LittleEndian.PutUint32(pack[head-crc32.Size:], crc32.ChecksumIEEE(pack[head:]))
		}
		project := files{"p": pack}
		if err := project.fault(source); err != nil {
			require.Regexp(t, `^f\.scene:1:\d+: p `, err.Error())
			return
		}
		s := project.scene(t, source)
		for e := range slices.Chunk(pack[head:], entry) {
			row := slices.IndexFunc(s.Nodes, func(n asset.Node) bool { return n.Key == *raw.At[asset.Key](e) })
			require.Equal(t, *raw.At[simd.Vec3](e[8:]), s.Nodes[row].Local.Position)
		}
		var again bytes.Buffer
		written := writeScene(t, s, text.WriteOptions{Pack: &again, PackName: "p"})
		require.Equal(t, s, files{"p": again.Bytes()}.scene(t, written))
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
