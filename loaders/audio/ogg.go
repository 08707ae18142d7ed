package audio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/ogg"
)

// How the first packet of each codec starts.
const (
	vorbisHeader = "\x01vorbis"
	opusHeader   = "OpusHead"
	theoraHeader = "\x80theora"
)

func isOggSound(head []byte) bool {
	return (ogg.Begins(head, vorbisHeader) || ogg.Begins(head, opusHeader)) && !ogg.Begins(head, theoraHeader)
}

// readOgg takes several streams to play one after another.
func readOgg(data []byte, src *loaders.Source) (sound, error) {
	streams, err := ogg.Streams(data)
	if err != nil {
		return sound{}, err
	}
	var whole asset.Audio
	for _, stream := range streams {
		link := describe(stream)
		switch {
		case link.Encoding == 0:
			continue
		case link.Rate == 0 || link.Channels == 0 || link.Frames >= 1<<44-whole.Frames:
			return sound{}, fmt.Errorf("an Ogg stream cannot have %d channels and %d frames at %d Hz", link.Channels, link.Frames, link.Rate)
		case whole.Encoding != 0 && (link.Encoding != whole.Encoding || link.Rate != whole.Rate || link.Channels != whole.Channels):
			return sound{}, errors.New("its Ogg streams differ in codec, rate or channels: save each in a file of its own")
		case !stream.Ended && link.Frames == 0:
			return sound{}, fmt.Errorf("offset %d: the file is cut short before its sound", len(data))
		case !stream.Ended:
			src.Warnf("an Ogg stream has no end mark, so the file may be cut short")
		}
		link.Frames += whole.Frames
		whole = link
	}
	if whole.Encoding == 0 {
		header := streams[0].Header
		return sound{}, fmt.Errorf("the Ogg stream starts with %q: save it as Vorbis or Opus", header[:min(len(header), 8)])
	}
	return sound{whole, data}, nil
}

// describe returns the zero Audio for a stream of another codec.
func describe(s ogg.Stream) asset.Audio {
	switch h := s.Header; {
	case len(h) >= 30 && bytes.HasPrefix(h, []byte(vorbisHeader)):
		return asset.Audio{Encoding: asset.OggVorbis, Channels: uint32(h[11]), Rate: binary.LittleEndian.Uint32(h[12:]), Frames: uint64(s.Granule)}
	case len(h) >= 19 && bytes.HasPrefix(h, []byte(opusHeader)):
		// Opus decodes at 48 kHz whatever it was recorded at, and its first frames are discarded.
		discarded := int64(binary.LittleEndian.Uint16(h[10:]))
		return asset.Audio{Encoding: asset.OggOpus, Channels: uint32(h[9]), Rate: 48000, Frames: uint64(max(s.Granule-discarded, 0))}
	}
	return asset.Audio{}
}
