package video

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strings"
)

// The element IDs (RFC 9559).
const (
	idHeader         = 0x1a45dfa3
	idDocType        = 0x4282
	idSegment        = 0x18538067
	idInfo           = 0x1549a966
	idTimestampScale = 0x2ad7b1
	idDuration       = 0x4489
	idTracks         = 0x1654ae6b
	idTrackEntry     = 0xae
	idTrackType      = 0x83
	idCodec          = 0x86
	idVideo          = 0xe0
	idPixelWidth     = 0xb0
	idPixelHeight    = 0xba
	idCluster        = 0x1f43b675
)

func docType(data []byte) string { return text(elements.find(data, idHeader, idDocType)) }

func isMatroska(data []byte) bool {
	return len(data) >= 4 && number(data[:4]) == idHeader && (docType(data) == "webm" || docType(data) == "matroska")
}

// isMatroskaVideo looks for the name of a video codec, since sounds share the container.
func isMatroskaVideo(head []byte) bool {
	return isMatroska(head) && videoCodec.Match(head)
}

var videoCodec = regexp.MustCompile(`V_(VP[89]|AV1|MPEG|MJPEG|THEORA|PRORES)`)

// cutVarint splits off a number whose leading zeros count its further bytes. It is nil if it does not fit.
func cutVarint(data []byte) (varint, rest []byte) {
	if len(data) == 0 || data[0] == 0 || bits.LeadingZeros8(data[0]) >= len(data) {
		return nil, nil
	}
	size := bits.LeadingZeros8(data[0]) + 1
	return data[:size], data[size:]
}

// cutElement splits off the first element of data. The body is nil if the
// element does not fit. One of unknown size, from a live recording, takes all that is left.
func cutElement(data []byte) (id uint64, body, rest []byte) {
	name, rest := cutVarint(data)
	length, rest := cutVarint(rest)
	unknown := uint64(1)<<(7*len(length)) - 1
	switch size := number(length) & unknown; {
	case length != nil && size == unknown:
		return number(name), rest, nil
	case length != nil && size <= uint64(len(rest)):
		return number(name), rest[:size], rest[size:]
	}
	return number(name), nil, nil
}

var elements = cutter[uint64](cutElement)

func text(body []byte) string { return strings.TrimRight(string(body), "\x00") }

func readMatroska(data []byte) (facts, error) {
	const videoTrack = 1
	segment := elements.find(data, idSegment)
	if id, _ := elements.broken(segment); id == idCluster || elements.find(segment, idCluster) == nil {
		return facts{}, fmt.Errorf("offset %d: the file is cut short in its frames, or has none", len(data))
	}
	for track := range elements.all(elements.find(segment, idTracks), idTrackEntry) {
		if number(elements.find(track, idTrackType)) == videoTrack {
			return facts{
				container: docType(data), codec: text(elements.find(track, idCodec)), seconds: segmentSeconds(elements.find(segment, idInfo)),
				width: number(elements.find(track, idVideo, idPixelWidth)), height: number(elements.find(track, idVideo, idPixelHeight)),
			}, nil
		}
	}
	return facts{}, errNoTrack
}

func segmentSeconds(info []byte) float64 {
	nanoseconds := 1e6 // in a tick
	if scale := elements.find(info, idTimestampScale); len(scale) > 0 {
		nanoseconds = float64(number(scale))
	}
	duration := elements.find(info, idDuration)
	ticks := math.Float64frombits(number(duration))
	if len(duration) == 4 {
		ticks = float64(math.Float32frombits(uint32(number(duration))))
	}
	return ticks * nanoseconds / 1e9
}
