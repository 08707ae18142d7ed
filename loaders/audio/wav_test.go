package audio

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

func size32(n int) string { return string(binary.LittleEndian.AppendUint32(nil, uint32(n))) }

func chunk(id, body string) string { return id + size32(len(body)) + body + "\x00"[:len(body)%2] }

func riff(chunks ...string) []byte { return []byte(chunk("RIFF", "WAVE"+strings.Join(chunks, ""))) }

func format(tag, channels, blockSize, bits uint16) string {
	return chunk("fmt ", string(raw.Bytes([]uint16{tag, channels, 100, 0, 100 * blockSize, 0, blockSize, bits})))
}

func rf64(samples, after string) []byte {
	sizes := chunk("ds64", string(raw.Bytes([]uint64{0, uint64(len(samples)), 0})))
	return []byte("RF64\xff\xff\xff\xffWAVE" + sizes + format(tagPCM, 1, 2, 16) + "data\xff\xff\xff\xff" + samples + after)
}

func TestAgainstSox(t *testing.T) {
	rawOptions := map[asset.AudioEncoding]string{
		asset.PCM8: "-e unsigned -b 8", asset.PCM16: "-e signed -b 16", asset.PCM24: "-e signed -b 24",
		asset.PCM32: "-e signed -b 32", asset.PCMFloat: "-e float -b 32",
	}
	for options, encoding := range map[string]asset.AudioEncoding{
		"-b 8": asset.PCM8, "-b 16": asset.PCM16, "-b 24": asset.PCM24, "-b 32": asset.PCM32, "-b 24 -t wavpcm": asset.PCM24,
		"-B -b 16": asset.PCM16, "-B -b 24 -t wavpcm": asset.PCM24, "-B -e float -b 64": asset.PCMFloat,
		"-e float -b 32": asset.PCMFloat, "-e float -b 64": asset.PCMFloat,
		"-e a-law": asset.PCM16, "-e mu-law": asset.PCM16, "-e ima-adpcm": asset.PCM16, "-e ms-adpcm": asset.PCM16,
	} {
		for channels := 1; channels <= 3; channels++ {
			t.Run(fmt.Sprint(options, " -c ", channels), func(t *testing.T) {
				t.Parallel()
				dir, file := synthesise(t, fmt.Sprint(options, " -c ", channels), "a.wav")
				got, want := read(t, file), sox(t, dir, "a.wav -t raw -L "+rawOptions[encoding]+" -")
				assert.Equal(t, asset.Audio{Frames: 1200, Rate: 8000, Channels: uint32(channels), Encoding: encoding, Data: 1}, got.Audio)
				if encoding == asset.PCMFloat { // sox rounds floats to 24 bits
					assert.InDeltaSlice(t, raw.Slice[float32](want), raw.Slice[float32](got.data), 1e-7)
				} else { // and plays the padding of a last ADPCM block
					assert.Equal(t, want[:len(got.data)], got.data)
				}
			})
		}
	}
}

func TestPipedFromSox(t *testing.T) {
	assert.EqualValues(t, 999, read(t, sox(t, "", "-r 8000 -n -b 16 -t wav - synth 999s sine 300")).Frames)
}

func TestWAVsAsPeopleSaveThem(t *testing.T) {
	mono, samples := format(tagPCM, 1, 2, 16), chunk("data", "abcd")
	want := read(t, riff(mono, samples))
	require.Equal(t, "abcd", string(want.data))
	for name, file := range map[string][]byte{
		"odd chunk":            riff(chunk("note", "odd"), mono, samples),
		"odd chunk, unpadded":  riff(mono, "note"+size32(3)+"odd", samples),
		"odd chunk, dirty pad": riff(mono, "note"+size32(3)+"oddx", samples),
		"format last":          riff(samples, mono),
		"half a frame":         riff(mono, chunk("data", "abcde")),
		"cut-off tags":         riff(mono, samples, "LIST"+size32(99)+"INFO"),
		"tag in front":         append([]byte("ID3\x03\x00\x00\x00\x00\x00\x02.."), riff(mono, samples)...),
		"sizes left at zero":   []byte("RIFF" + size32(0) + "WAVE" + mono + "data" + size32(0) + "abcd"),
		"sizes left at most":   []byte("RIFF" + size32(-1) + "WAVE" + mono + "data" + size32(-1) + "abcd"),
		"RF64 with tags":       rf64("abcd", chunk("LIST", "INFO")),
		"no block size":        riff(format(tagPCM, 1, 0, 16), samples),
		"wrong block size":     riff(mono[:20]+"\x04"+mono[21:], samples),
		"twelve bits":          riff(format(tagPCM, 1, 2, 12), samples),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, want, read(t, file)) })
	}
	assert.Zero(t, read(t, riff(mono, chunk("data", ""), chunk("LIST", "INFO"))).Frames)

	got, warnings, err := try(riff(mono, "data"+size32(48)+"abcd"), asset.Limits{})
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.ErrorContains(t, warnings[0], "the size of the whole file")
}

func TestContainers(t *testing.T) {
	top := read(t, riff(format(tagPCM, 1, 4, 24), chunk("data", "\x00ab\x00\x00de\xff")))
	assert.Equal(t, asset.PCM32, top.Encoding)
	assert.Equal(t, "\x00ab\x00\x00de\xff", string(top.data))

	low := read(t, riff(format(tagPCM, 1, 4, 24), chunk("data", "abc\x00de\x80\xff")))
	assert.Equal(t, asset.PCM24, low.Encoding)
	assert.Equal(t, "abcde\x80", string(low.data))

	wide, warnings, err := try(riff(format(tagPCM, 1, 6, 48), chunk("data", "abcdef")), asset.Limits{})
	require.NoError(t, err)
	assert.Equal(t, "cdef", string(wide.data))
	assert.ErrorContains(t, warnings[0], "48-bit samples are cut to 32 bits")

	doubles := string(raw.Bytes([]float64{2.5, math.NaN(), -1e300}))
	assert.Equal(t, []float32{2.5, 0, -math.MaxFloat32}, raw.Slice[float32](read(t, riff(format(tagFloat, 1, 8, 64), chunk("data", doubles))).data))
}

func TestADPCMLength(t *testing.T) {
	ima, blocks := format(tagIMAADPCM, 1, 12, 4), chunk("data", strings.Repeat("\x00", 12+8))
	for fact, want := range map[int]uint64{0: 17 + 9, 20: 20, 2: 26, 999: 26} {
		assert.Equal(t, want, read(t, riff(ima, chunk("fact", size32(fact)), blocks)).Frames, fact)
	}
}

func TestBadWAVs(t *testing.T) {
	samples := chunk("data", "\x09\x00\x60\x00....")
	refused(t, riff(format(0x55, 1, 1, 0), samples), "offset 12: encoding 0x55 (MP3)")
	refused(t, riff(format(tagPCM, 0, 2, 16), samples), "0 channels")
	refused(t, riff(format(tagExtensible, 1, 2, 16), samples), "lacks its sub-format")
	refused(t, riff(format(tagIMAADPCM, 2, 4, 4), samples), "a block of 4 bytes cannot hold 2 channels")
	refused(t, riff(format(tagIMAADPCM, 1, 8, 4), samples), "offset 44: an IMA ADPCM block cannot start at step 96")
	refused(t, riff(format(tagMSADPCM, 1, 8, 4), samples), "predictor 9 of 7")
	refused(t, riff(format(tagPCM, 1, 2, 16), "data"+size32(1000)+"ab"), `offset 36: the file is cut short: the "data" chunk has 2 of its 1000 bytes`)

	_, _, err := try(riff(format(tagALaw, 1, 1, 8), chunk("data", strings.Repeat("a", 100))), asset.Limits{Bytes: 199})
	assert.ErrorContains(t, err, "200 exceeds the Bytes limit")
}
