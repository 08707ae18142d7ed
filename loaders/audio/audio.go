// Package audio loads sounds. A WAV file becomes plain samples, and an Ogg
// Vorbis or Opus file is kept encoded, with the facts from its header.
package audio

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/ogg"
)

// Loader reads a sound file as one Audio.
var Loader = &loaders.Loader{
	Name:       "audio",
	Version:    1,
	Extensions: []string{".wav", ".wave", ".ogg", ".oga", ".opus"},
	Sniff:      func(head []byte) bool { return isWAV(head) || isOggSound(head) },
	Load:       load,
}

// A sound is an Audio's record and its data.
type sound struct {
	asset.Audio
	data []byte
}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	var s sound
	var err error
	switch data := withoutID3(src.Data); {
	case isWAV(data):
		s, err = readWAV(data, src)
	case ogg.Is(data):
		s, err = readOgg(data, src)
	case len(data) == 0:
		err = errors.New("the file holds no sound")
	default:
		err = fmt.Errorf("not a WAV or Ogg file: it starts with %q", data[:min(len(data), 12)])
	}
	if err != nil {
		return nil, err
	}
	d, record := asset.AudioType.New()
	*record = s.Audio
	record.Data = d.AddPart(s.data)
	return []*asset.Draft{d.As(src.Dep)}, nil
}

// withoutID3 drops the tag that some music players put in front of any file.
func withoutID3(data []byte) []byte {
	const headerSize = 10
	if len(data) < headerSize || string(data[:3]) != "ID3" {
		return data
	}
	size := 0
	for _, b := range data[6:headerSize] {
		size = size<<7 | int(b&0x7f)
	}
	return data[min(headerSize+size, len(data)):]
}
