package export_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/export"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/testenv"
)

// columnTexture is one pixel wide and two high.
func columnTexture(f asset.PixelFormat) *asset.Texture {
	return &asset.Texture{Width: 1, Height: 2, Layers: 2, Mips: 1, Format: f}
}

func TestPNGAsImageMagickReadsIt(t *testing.T) {
	convert := testenv.Tool(t, "convert")
	const full = 0xffff
	for _, c := range []struct {
		format asset.PixelFormat
		layer  []byte
		want   []uint16
	}{
		{asset.R8, []byte{1, 2}, []uint16{257, 257, 257, full, 514, 514, 514, full}},
		{asset.RG8, []byte{1, 2, 3, 4}, []uint16{257, 514, 0, full, 771, 1028, 0, full}},
		{asset.RGBA8, []byte{1, 2, 3, 0, 4, 3, 2, 1}, []uint16{257, 514, 771, 0, 1028, 771, 514, 257}},
		{asset.RGBA16, raw.Bytes([]uint16{1, 2, 65534, 0, 5, 6, 7, 8}), []uint16{1, 2, 65534, 0, 5, 6, 7, 8}},
		{asset.RGBA32F, raw.Bytes([]float32{-1, 0.25, 9, 1, 0, 0, 1, 0}), []uint16{0, 16384, full, full, 0, 0, full, 0}},
		{asset.BC1, []byte{0, 0xf8, 0x1f, 0, 0, 1, 0, 0}, []uint16{full, 0, 0, full, 0, 0, full, full}},
		{asset.BC4Signed, []byte{0, 0x81, 0, 0x10, 0, 0, 0, 0}, []uint16{32768, 32768, 32768, full, 0, 0, 0, full}},
	} {
		var file bytes.Buffer
		require.NoError(t, export.PNG(&file, columnTexture(c.format), append(c.layer, make([]byte, len(c.layer))...)))
		path := filepath.Join(t.TempDir(), "out.png")
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
		got, err := exec.Command(convert, path, "-depth", "16", "-endian", "LSB", "rgba:-").Output()
		require.NoError(t, err)
		assert.Equal(t, raw.Bytes(c.want), got, c.format)
	}
}

func TestPFMRunsBottomToTop(t *testing.T) {
	var file bytes.Buffer
	layers := raw.Bytes([]float32{1, 2, 3, 0.5, -4, 5e9, 6, 1, 15: 0})
	require.NoError(t, export.PFM(&file, columnTexture(asset.RGBA32F), layers))
	want, err := binary.Append([]byte("PF\n1 2\n-1.0\n"), binary.LittleEndian, []float32{-4, 5e9, 6, 1, 2, 3})
	require.NoError(t, err)
	assert.Equal(t, want, file.Bytes())
}

func TestImageExportRefusesAShortMip(t *testing.T) {
	assert.ErrorContains(t, export.PNG(new(bytes.Buffer), columnTexture(asset.BC7), make([]byte, 15)), "too few")
	assert.ErrorContains(t, export.PFM(new(bytes.Buffer), columnTexture(asset.RGBA8), nil), "too few")
}
