package cook_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/serialize/pak"
)

// files maps paths to contents.
type files map[string]string

// write puts the files in a new folder, and returns that.
func (f files) write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range f {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return root
}

// build cooks the named sources of a folder, or else all of it.
func build(t *testing.T, root string, o cook.Options, sources ...string) (out string, r cook.Report, err error) {
	t.Helper()
	if sources == nil {
		sources = []string{"."}
	}
	paths := make([]string, len(sources))
	for i, source := range sources {
		paths[i] = filepath.Join(root, source)
	}
	out = filepath.Join(t.TempDir(), "out.pak")
	r, err = cook.Build(t.Context(), out, paths, o)
	return out, r, err
}

// built is a pak that was built without an error.
type built struct {
	*pak.Reader
	cook.Report
	t *testing.T
}

func (f files) build(t *testing.T, o cook.Options, sources ...string) built {
	t.Helper()
	out, r, err := build(t, f.write(t), o, sources...)
	require.NoError(t, err)
	return open(t, out, r)
}

func open(t *testing.T, path string, r cook.Report) built {
	t.Helper()
	reader, err := pak.Open(path, pak.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { reader.Close() })
	require.NoError(t, reader.Verify(asset.NewRegistry()))
	return built{reader, r, t}
}

// failures returns the lines of the error of a build that must fail, with "ROOT" for the folder.
func (f files) failures(t *testing.T, sources ...string) []string {
	t.Helper()
	root := f.write(t)
	out, _, err := build(t, root, cook.Options{}, sources...)
	require.Error(t, err)
	require.NoFileExists(t, out)
	return strings.Split(strings.ReplaceAll(err.Error(), root, "ROOT"), "\n")
}

func (b built) names() (list []string) {
	for e := range b.Entries("") {
		list = append(list, e.Dep().Name)
	}
	return list
}

func (b built) entry(name string) pak.Entry {
	b.t.Helper()
	e, ok := b.Find(name)
	require.True(b.t, ok, "%s is not among %v", name, b.names())
	return e
}

func (b built) draft(name string) *asset.Draft {
	b.t.Helper()
	d, err := b.entry(name).Draft()
	require.NoError(b.t, err)
	return d
}

func (b built) texture(name string) *asset.Texture { return asset.TextureType.Record(b.draft(name)) }

// picture returns an opaque PNG of 16×16 pixels that depend on the seed.
func picture(seed int) string {
	img := image.NewNRGBA(image.Rect(0, 0, 16, 16))
	for i := range img.Pix {
		if img.Pix[i] = byte(i * i * (2*seed + 1) >> 3); i%4 == 3 {
			img.Pix[i] = 255
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.String()
}

func dataURI(data string) string {
	return "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString([]byte(data))
}

// model returns a glTF file with the node "Table", the mesh "Top" and the material
// "Wood", whose colour is the image "Grain" at a URI.
func model(imageURI string) string {
	corners := raw.Bytes([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0})
	return fmt.Sprintf(`{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Table", "mesh": 0}],
		"meshes": [{"name": "Top", "primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
		"materials": [{"name": "Wood", "pbrMetallicRoughness": {"roughnessFactor": 0.25, "baseColorTexture": {"index": 0}}}],
		"textures": [{"source": 0}], "images": [{"name": "Grain", "uri": %q}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
		"bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": %q}]}`, imageURI, dataURI(string(corners)))
}

// table is a model with its image embedded.
var table = model(dataURI(picture(1)))

const someID = "0b9e7d52-3c1a-4f6e-9a77-5d2c8e41f0aa"
