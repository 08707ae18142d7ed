//go:build linux

package soak_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

// Every asset's bytes follow from its name and a version, which they also hold. So any
// goroutine can check what it reads, without knowing what is mounted.

const (
	blobs    = 16
	textures = 6
	scripts  = 3
	pictures = 2
)

func blobName(i int) string    { return fmt.Sprint("packed/blob", i) }
func textureName(i int) string { return fmt.Sprint("packed/texture", i) }
func scriptName(i int) string  { return fmt.Sprint("live/script", i, ".lua") }
func pictureName(i int) string { return fmt.Sprint("live/picture", i, ".png") }

// stamp is four bytes, and an opaque pixel.
func stamp(name string, version uint16) []byte {
	return append(binary.LittleEndian.AppendUint16(nil, version), byte(crc32.ChecksumIEEE([]byte(name))), 255)
}

func versionIn(data []byte) uint16 { return binary.LittleEndian.Uint16(data) }

// blob is, for one name in eight, large enough to be decoded from the mapping.
func blob(name string, version uint16) []byte {
	size := 3000 + 500*int(version%4)
	if strings.HasSuffix(name, "5") {
		size += 140_000
	}
	noise := dbtest.Bytes(uint64(crc32.ChecksumIEEE(stamp(name, version))), 1000)
	if size > 100_000 {
		noise = dbtest.Bytes(uint64(version), size)
	}
	return append(stamp(name, version), bytes.Repeat(noise, size/len(noise))...)
}

func script(name string, version uint16) string {
	return strings.Repeat(fmt.Sprintf("-- %d %s\n", version, name), 1+int(version%3)*1000) // some are spooled
}

// check returns the version of one of an asset's parts, or an error if the bytes are no version's.
func check(name string, part []byte) (version uint16, err error) {
	var want []byte
	switch {
	case len(part) < 4:
		return 0, fmt.Errorf("%s has %d bytes", name, len(part))
	case strings.HasSuffix(name, ".lua"):
		_, _ = fmt.Sscanf(string(part[:10]), "-- %d", &version) // the comparison fails if this does
		want = []byte(script(name, version))
	case strings.HasPrefix(name, "packed/blob"):
		version = versionIn(part)
		want = blob(name, version)
	default:
		version = versionIn(part)
		want = bytes.Repeat(stamp(name, version), len(part)/4)
	}
	if !bytes.Equal(part, want) {
		return 0, fmt.Errorf("%s has wrong data, which starts %q", name, part[:4])
	}
	return version, nil
}

func texture(name string, version uint16) *asset.Draft {
	d, t := asset.TextureType.New()
	side := 16 << (version % 4)
	t.Width, t.Height, t.Layers, t.Format = uint32(side), uint32(side), 1, asset.RGBA8
	for ; side > 0; side /= 2 {
		d.AddPart(bytes.Repeat(stamp(name, version), side*side))
		t.Mips++
	}
	return d.As(asset.Named(name))
}

func picture(t *testing.T, name string, version uint16) string {
	side := 4 << (version % 3)
	pixels := image.NewNRGBA(image.Rect(0, 0, side, side))
	copy(pixels.Pix, bytes.Repeat(stamp(name, version), side*side))
	var file strings.Builder
	require.NoError(t, png.Encode(&file, pixels))
	return file.String()
}

// A layer is a pak. The base has every packed asset. The others have half of them, and their
// dependencies run the other way.
type layer struct {
	path    string
	base    bool
	damaged bool   // in blob 0
	version uint16 // of the file on the disk
}

func (l *layer) has(i int) bool { return l.base || i%4 < 2 }

// build replaces the file, as a build does.
func (l *layer) build(t *testing.T, version uint16) {
	l.version = version
	var drafts []*asset.Draft
	for i := range blobs {
		var deps []string
		if l.base && i%4 == 0 {
			deps = []string{blobName(i + 1)}
		} else if !l.base && i%4 == 1 {
			deps = []string{blobName(i - 1)}
		}
		if l.has(i) {
			drafts = append(drafts, dbtest.Data(blobName(i), blob(blobName(i), version), deps...))
		}
	}
	for i := range textures {
		if l.has(i) {
			drafts = append(drafts, texture(textureName(i), version))
		}
	}
	if l.base {
		drafts = append(drafts, packedScenes(t, version)...)
	}
	fresh := l.path + ".new"
	require.NoError(t, pak.WriteFile(fresh, pak.Codec(version%2), drafts...))
	if l.damaged {
		damage(t, fresh, blobName(0))
	}
	require.NoError(t, os.Rename(fresh, l.path))
}

func damage(t *testing.T, path, name string) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	r, err := pak.NewReader(bytes.NewReader(data), int64(len(data)), path, pak.Options{})
	require.NoError(t, err)
	e, _ := r.Find(name)
	data[e.Parts()[0].Offset+e.Parts()[0].Stored/2]++
	require.NoError(t, os.WriteFile(path, data, 0o666))
}

const (
	street = "packed/street.scene"
	robot  = "packed/robot.scene"
	reach  = 8 // the X to which the robot's clip takes its joint, in a second
)

func packedScenes(t *testing.T, version uint16) (drafts []*asset.Draft) {
	var houses string
	for i := range textures {
		material, mesh := textureName(i)+".material", textureName(i)+".mesh"
		drafts = append(drafts, dbtest.Text(t, material, fmt.Sprintf("(material (texture base-color %q))", textureName(i)))...)
		if drafts = append(drafts, dbtest.Mesh(t, mesh, material)); i != int(version%textures) {
			houses += fmt.Sprintf(`(transform "house%d" (position %[1]d 0 -20) (mesh %q) (asset %q))`, i, mesh, blobName(2*i))
		}
	}
	clip, err := asset.AnimationDraft([]asset.ChannelData{{Node: 0xa1, Times: []float32{0, 1}, Values: []float32{0, 0, 0, reach, 0, 0}}})
	require.NoError(t, err)
	drafts = append(drafts, clip.As(asset.Named("packed/reach")))
	drafts = append(drafts, dbtest.Text(t, street, fmt.Sprintf(`(scene %s (transform "guard" (prefab %q (play "Reach"))))`, houses, robot))...)
	return append(drafts, dbtest.Text(t, robot, fmt.Sprintf(`(scene (clip "Reach" "packed/reach")
		(transform "joint" (key a1) (transform "tool" (position 0 %d -9) (mesh %q))))`, version%5, textureName(0)+".mesh"))...)
}

const (
	yard = "live/yard.scene"
	shed = "live/shed.prefab"
	oak  = "live/oak.material"
)

// A project is the folder of sources.
type project struct {
	t        *testing.T
	root     string
	versions map[string]uint16 // of the scripts and pictures on the disk
}

func newProject(t *testing.T) *project {
	p := &project{t, t.TempDir(), map[string]uint16{}}
	require.NoError(t, os.Mkdir(filepath.Join(p.root, "live"), 0o777))
	for i := range scripts + pictures {
		p.renew(i, 1)
	}
	p.renewShed(1)
	p.write("live/sail.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\no Sail\nf 1 2 3\n")
	p.write(oak, fmt.Sprintf("(material (texture base-color %q) (texture emissive %q))\n", pictureName(0), pictureName(1)))
	p.write(yard, fmt.Sprintf(`(scene
  (transform "crate" (position 0 0 -5) (mesh "live/sail.obj#mesh/Sail" (material %q)))
  (transform "corner" (prefab %q))
  (script %q))
`, oak, shed, scriptName(0)))
	return p
}

// write saves a file as a careful program does, so that no half of a script is ever cooked.
func (p *project) write(name, content string) {
	fresh := filepath.Join(p.root, ".saving")
	require.NoError(p.t, os.WriteFile(fresh, []byte(content), 0o666))
	require.NoError(p.t, os.Rename(fresh, filepath.Join(p.root, name)))
}

// renew gives a version to the file that is so far through the scripts and then the pictures.
func (p *project) renew(i int, version uint16) {
	name := scriptName(i)
	if i < scripts {
		p.write(name, script(name, version))
	} else {
		name = pictureName(i - scripts)
		p.write(name, picture(p.t, name, version))
	}
	p.versions[name] = version
}

func (p *project) renewShed(version uint16) {
	p.write(shed, fmt.Sprintf(`(prefab (transform "door%d" (light point (intensity %d)) (script %q)))`, version%3, version, scriptName(1)))
}
