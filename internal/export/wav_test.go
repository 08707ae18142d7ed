package export_test

import (
	"bytes"
	"fmt"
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

func TestWAVIsReadBySox(t *testing.T) {
	sox := testenv.Tool(t, "sox")
	samples := raw.Bytes([]float32{0.5, -0.25, 0.125, 0.75, -1, 0, 0.375, -0.5, 0.625})
	for encoding, description := range map[asset.AudioEncoding]string{
		asset.PCM8: "8-bit Unsigned", asset.PCM16: "16-bit Signed", asset.PCM24: "24-bit Signed",
		asset.PCM32: "32-bit Signed", asset.PCMFloat: "32-bit Floating",
	} {
		want := samples[:9*encoding.SampleSize()]
		var file bytes.Buffer
		require.NoError(t, export.WAV(&file, &asset.Audio{Frames: 3, Rate: 22050, Channels: 3, Encoding: encoding}, want))
		assert.EqualValues(t, file.Len()-8, *raw.At[uint32](file.Bytes()[4:]))
		assert.Zero(t, file.Len()%2)
		name := filepath.Join(t.TempDir(), "a.wav")
		require.NoError(t, os.WriteFile(name, file.Bytes(), 0o600))

		got, err := exec.Command(sox, "-D", name, "-t", "raw", "-").CombinedOutput()
		require.NoError(t, err)
		assert.Equal(t, want, got, description)
		info, err := exec.Command(sox, "--info", name).Output()
		require.NoError(t, err)
		assert.Regexp(t, fmt.Sprintf(`(?s)Channels +: 3\n.*Rate +: 22050\n.*= 3 samples.*: %s`, description), string(info))
	}
}

func TestWAVRefusals(t *testing.T) {
	for message, sound := range map[string]asset.Audio{
		"kept as Ogg":            {Frames: 1, Rate: 8000, Channels: 1, Encoding: asset.OggOpus},
		"0 bytes are not 1":      {Frames: 1, Rate: 8000, Channels: 1, Encoding: asset.PCM16},
		"a WAV file cannot hold": {Rate: 8000, Channels: 40000, Encoding: asset.PCM16},
	} {
		var file bytes.Buffer
		assert.ErrorContains(t, export.WAV(&file, &sound, nil), message)
		assert.Zero(t, file.Len())
	}
}
