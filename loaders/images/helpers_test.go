package images

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
)

// magick sends input through ImageMagick.
func magick(t testing.TB, input []byte, arguments string) []byte {
	t.Helper()
	var messages strings.Builder
	cmd := exec.Command(testenv.Tool(t, "convert"), strings.Fields(arguments)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &messages
	output, err := cmd.Output()
	require.NoError(t, err, messages.String())
	return output
}

// gradient returns a picture of odd size in which no two channels, rows or columns agree.
func gradient() *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, 37, 21))
	for y := range 21 {
		for x := range 37 {
			m.SetNRGBA(x, y, color.NRGBA{uint8(x*6 + y), uint8(y*9 + x*y%5*4), uint8(250 - x*2 - y*3), uint8(x * 7)})
		}
	}
	return m
}

func encodePNG(m image.Image) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, m); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// pack joins strings and little-endian values. An int takes four bytes.
func pack(fields ...any) (file []byte) {
	for _, field := range fields {
		switch v := field.(type) {
		case string:
			field = []byte(v)
		case int:
			field = int32(v)
		}
		var err error
		if file, err = binary.Append(file, le, field); err != nil {
			panic(err)
		}
	}
	return file
}

// patched returns a copy of file with fields written over it.
func patched(file []byte, at int, fields ...any) []byte {
	file = bytes.Clone(file)
	copy(file[at:], pack(fields...))
	return file
}

type texture struct {
	asset.Texture
	mips [][]byte
}

func decode(t *testing.T, file []byte) texture {
	t.Helper()
	d, err := Decode(file, "", asset.Limits{})
	require.NoError(t, err)
	require.NoError(t, registry.Check(d))
	return texture{*asset.TextureType.Record(d), d.Parts}
}

func refused(t *testing.T, file []byte, name, message string) {
	t.Helper()
	_, err := Decode(file, name, asset.Limits{})
	require.ErrorContains(t, err, message)
}

// Pixels as RGBA8.
const (
	red, green, blue = "\xff\x00\x00\xff", "\x00\xff\x00\xff", "\x00\x00\xff\xff"
	black, white     = "\x00\x00\x00\xff", "\xff\xff\xff\xff"
)

type pixelCases map[string]struct {
	file []byte
	want string
}

func (cases pixelCases) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { require.Equal(t, []byte(c.want), decode(t, c.file).mips[0]) })
	}
}
