package audio

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders/internal/ogg/oggtest"
)

// sox runs sox in dir, and returns what it prints.
func sox(t *testing.T, dir, arguments string) []byte {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, "sox"), strings.Fields("-R -D "+arguments)...)
	cmd.Dir = dir
	output, err := cmd.Output()
	require.NoError(t, err, arguments)
	return output
}

// synthesise has sox write a file of 1,200 frames, and returns its folder and its bytes.
func synthesise(t *testing.T, options, name string) (dir string, file []byte) {
	t.Helper()
	dir = t.TempDir()
	sox(t, dir, "-r 8000 -c 3 -n "+options+" "+name+" synth 1200s sine 300-2000 square 170 whitenoise fade 0.1")
	file, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return dir, file
}

func try(file []byte, limits asset.Limits) (s sound, warnings []error, err error) {
	project := loadtest.Files{"a.WAV": file}.Project(Loader)
	project.Limits = limits
	drafts, warnings, err := project.Load("a.WAV")
	if err != nil {
		return sound{}, nil, err
	}
	if err := registry.Check(drafts[0]); err != nil {
		panic(err)
	}
	return sound{*asset.AudioType.Record(drafts[0]), drafts[0].Parts[0]}, warnings, nil
}

func read(t *testing.T, file []byte) sound {
	t.Helper()
	s, warnings, err := try(file, asset.Limits{})
	require.NoError(t, err)
	assert.Empty(t, warnings)
	return s
}

func refused(t *testing.T, file []byte, message string) {
	t.Helper()
	_, _, err := try(file, asset.Limits{})
	assert.ErrorContains(t, err, message)
}

func seeds() [][]byte {
	block := "\x01\x10\x00\x02\x00\x03\x00abcde"
	return [][]byte{
		riff(format(tagPCM, 2, 4, 16), chunk("LIST", "odd"), chunk("data", "abcdefgh")),
		riff(chunk("data", "abcdefgh"), format(tagFloat, 1, 8, 64)),
		riff(format(tagIMAADPCM, 1, 12, 4), chunk("fact", "\x20\x00\x00\x00"), chunk("data", block+block)),
		riff(format(tagMSADPCM, 1, 12, 4), chunk("data", block+block)),
		rf64("abcd", ""),
		oggtest.File(opus, 1000),
	}
}

func TestEveryTruncation(t *testing.T) {
	for _, file := range seeds() {
		read(t, file)
		for size := range file {
			_, warnings, err := try(file[:size], asset.Limits{})
			require.True(t, err != nil || warnings != nil, "%q", file[:size])
		}
	}
}

func TestSniff(t *testing.T) {
	for _, file := range seeds() {
		assert.True(t, Loader.Sniff(file), "%q", file)
	}
	film := slices.Concat(oggtest.Stream(1, theoraHeader, 0)[0], oggtest.File(opus, 1))
	for _, other := range [][]byte{nil, []byte("RIFF....WEBPVP8 "), film, oggtest.File("Speex", 1)} {
		assert.False(t, Loader.Sniff(other), "%q", other)
	}
	refused(t, []byte("FORM....AIFF"), `a.WAV: not a WAV or Ogg file: it starts with "FORM....AIFF"`)
}
