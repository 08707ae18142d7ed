package cli

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A reply is what one command line gave.
type reply struct {
	status         int
	stdout, stderr string
}

func quarry(t *testing.T, args ...string) reply {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Program{Stdout: &stdout, Stderr: &stderr}.Run(t.Context(), args)
	return reply{status, stdout.String(), stderr.String()}
}

// succeeds runs a command line, split at spaces, that must have nothing to complain of.
func succeeds(t *testing.T, line string) string {
	t.Helper()
	r := quarry(t, strings.Fields(line)...)
	require.Equal(t, reply{done, r.stdout, ""}, r, line)
	return r.stdout
}

// fails runs a command line that must end with the given status and message, and no result.
func fails(t *testing.T, line string, status int, message string) {
	t.Helper()
	r := quarry(t, strings.Fields(line)...)
	require.Equal(t, reply{status, "", r.stderr}, r, line)
	require.Contains(t, r.stderr, message, line)
}

type object = map[string]any

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func write(t *testing.T, name, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func picture() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 8, 4))
	for i := range img.Pix {
		img.Pix[i] = byte(i * 7)
	}
	return img
}

const (
	hall = `(scene
  (transform "left" (position 10 0 0)
    (prefab "tri.obj")
  )
  (transform "right" (scale -1 1 1) (hidden)
    (mesh "tri.obj#mesh/Sail"
      (material "red.material")
    )
  )
)
`
	beep = "RIFF\x28\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x80\x3e\x00\x00\x02\x00\x10\x00data\x04\x00\x00\x00\x01\x02\x03\x04"
)

// project enters a new folder that has some sources in src, and all of them in game.pak.
func project(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("src", 0o777))
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture()))
	write(t, "src/paint.png", file.String())
	write(t, "src/tri.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\no Sail\nf 1 2 3\n")
	write(t, "src/red.material", `(material (base-color 1 0 0) (texture base-color "paint.png"))`)
	write(t, "src/hall.scene", hall)
	write(t, "src/beep.wav", beep)
	succeeds(t, "build src --profile editor -o game.pak")
}

// damage copies game.pak to bad.pak, with one bit of the texture flipped.
func damage(t *testing.T) {
	t.Helper()
	data := []byte(read(t, "game.pak"))
	data[bytes.Index(data, picture().Pix)] ^= 1
	write(t, "bad.pak", string(data))
}
