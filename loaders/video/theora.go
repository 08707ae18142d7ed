package video

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/ogg"
)

const theoraHeader = "\x80theora"

func readTheora(data []byte, src *loaders.Source) (facts, error) {
	streams, err := ogg.Streams(data)
	if err != nil {
		return facts{}, err
	}
	streams = slices.DeleteFunc(streams, func(s ogg.Stream) bool { return !bytes.HasPrefix(s.Header, []byte(theoraHeader)) })
	if len(streams) == 0 {
		return facts{}, errors.New("the Ogg file has no Theora stream: save it as Theora or WebM")
	}
	s := streams[0]
	h := s.Header
	if len(h) < 42 || number(h[22:26]) == 0 {
		return facts{}, errors.New("the Theora header is damaged")
	}
	if !s.Ended {
		if s.Granule == 0 {
			return facts{}, fmt.Errorf("offset %d: the file is cut short before its frames", len(data))
		}
		src.Warnf("the Theora stream has no end mark, so the file may be cut short")
	}
	// A position is the number of the last key frame, and below it the frames since.
	shift := number(h[40:42]) >> 5 & 31
	frames := s.Granule>>shift + s.Granule&(1<<shift-1)
	if version := number(h[7:10]); version < 0x030201 { // which counts from 0
		frames++
	}
	return facts{
		container: "ogg", codec: "theora", width: number(h[14:17]), height: number(h[17:20]),
		seconds: float64(frames) * float64(number(h[26:30])) / float64(number(h[22:26])),
	}, nil
}
