// Package video loads MP4, QuickTime, WebM, Matroska and Ogg Theora files. Each
// is kept whole for the engine to decode, with its size, duration and codec.
package video

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/ogg"
)

// Loader reads a video file as one Video. Its Container is "mp4", "mov",
// "webm", "matroska" or "ogg". A well-known Codec has one name in all of them,
// such as "h264", "vp9" or "theora", and any other has the container's name for it.
var Loader = &loaders.Loader{
	Name:       "video",
	Version:    1,
	Extensions: []string{".mp4", ".m4v", ".mov", ".webm", ".mkv", ".ogv"},
	Sniff: func(head []byte) bool {
		return isMP4Video(head) || isMatroskaVideo(head) || ogg.Begins(head, theoraHeader)
	},
	Load: load,
}

// facts describe the first video track of a file.
type facts struct {
	container, codec string
	width, height    uint64
	seconds          float64
}

var errNoTrack = errors.New("it has no video track: save a sound as WAV or Ogg")

var codecNames = map[string]string{
	"avc1": "h264", "avc3": "h264", "V_MPEG4/ISO/AVC": "h264",
	"hvc1": "h265", "hev1": "h265", "V_MPEGH/ISO/HEVC": "h265",
	"vp08": "vp8", "V_VP8": "vp8", "vp09": "vp9", "V_VP9": "vp9", "av01": "av1", "V_AV1": "av1",
	"mp4v": "mpeg4", "V_MPEG4/ISO/ASP": "mpeg4", "jpeg": "mjpeg", "V_MJPEG": "mjpeg", "V_THEORA": "theora",
	"apco": "prores", "apcs": "prores", "apcn": "prores", "apch": "prores", "ap4h": "prores", "V_PRORES": "prores",
}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	var f facts
	var err error
	switch data := src.Data; {
	case isMP4(data):
		f, err = readMP4(data)
	case isMatroska(data):
		f, err = readMatroska(data)
	case ogg.Is(data):
		f, err = readTheora(data, src)
	default:
		err = fmt.Errorf("not an MP4, QuickTime, WebM, Matroska or Ogg file: it starts with %q", data[:min(len(data), 12)])
	}
	if err != nil {
		return nil, err
	}
	if min(f.width, f.height) == 0 || max(f.width, f.height) > math.MaxUint32 || !(f.seconds >= 0 && f.seconds <= math.MaxFloat32) {
		return nil, fmt.Errorf("a video cannot be %d×%d and last %g seconds", f.width, f.height, f.seconds)
	}
	if name, ok := codecNames[f.codec]; ok {
		f.codec = name
	}
	d, video := asset.VideoType.New()
	video.Width, video.Height, video.Duration = uint32(f.width), uint32(f.height), float32(f.seconds)
	video.Container = asset.AppendText(&d.Tables, f.container)
	video.Codec = asset.AppendText(&d.Tables, strings.ToValidUTF8(f.codec, "?"))
	video.Data = d.AddPart(src.Data)
	return []*asset.Draft{d.As(src.Dep)}, nil
}

// number reads a big-endian integer of any width.
func number(b []byte) (n uint64) {
	for _, digit := range b {
		n = n<<8 | uint64(digit)
	}
	return n
}
