package audio

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/internal/ogg/oggtest"
)

// opus is the header of a stereo stream, recorded at 44.1 kHz, that discards 312 frames.
const opus = opusHeader + "\x01\x02\x38\x01\x44\xac\x00\x00\x00\x00\x00"

func TestVorbisFromSox(t *testing.T) {
	_, file := synthesise(t, "-c 2", "a.ogg")
	assert.Equal(t, sound{asset.Audio{Frames: 1200, Rate: 8000, Channels: 2, Encoding: asset.OggVorbis, Data: 1}, file}, read(t, file))
	assert.EqualValues(t, 2400, read(t, slices.Concat(file, file)).Frames)
	assert.EqualValues(t, 1200, read(t, slices.Concat(file, []byte("TAG and a title"))).Frames)
	refused(t, slices.Concat(file, oggtest.File(opus, 1000)), "streams differ")
}

func TestOpus(t *testing.T) {
	assert.Equal(t, asset.Audio{Frames: 688, Rate: 48000, Channels: 2, Encoding: asset.OggOpus, Data: 1}, read(t, oggtest.File(opus, 1000)).Audio)
	refused(t, oggtest.File(opus, 1<<50), "an Ogg stream cannot have")
	refused(t, oggtest.File("Speex   1.2", 1), `starts with "Speex   ": save it as Vorbis or Opus`)
}
