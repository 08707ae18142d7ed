package video

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
)

// isMP4 reports whether data starts with a box. Old QuickTime files have no "ftyp".
func isMP4(data []byte) bool {
	return len(data) >= 8 && slices.Contains([]string{"ftyp", "moov", "mdat", "free", "skip", "wide", "pnot"}, string(data[4:8]))
}

// isMP4Video looks for a brand that only video has, since sounds and still images share the container.
func isMP4Video(head []byte) bool {
	if len(head) < 12 || string(head[4:8]) != "ftyp" || head[0] != 0 {
		return false
	}
	_, brands, _ := cutBox(head)
	for brand := range slices.Chunk(brands, 4) {
		if slices.Contains([]string{"avc1", "hvc1", "av01", "vp09", "M4V ", "qt  "}, string(brand)) {
			return !bytes.Contains(brands, []byte("mif1")) && !bytes.Contains(brands, []byte("M4A "))
		}
	}
	return false
}

// cutBox splits off the first box of data. The body is nil if the box does not fit.
func cutBox(data []byte) (kind string, body, rest []byte) {
	if len(data) < 8 {
		return "", nil, nil
	}
	kind = string(data[4:8])
	header, size := uint64(8), number(data[:4])
	switch {
	case size == 0:
		size = uint64(len(data))
	case size == 1 && len(data) >= 16:
		header, size = 16, number(data[8:16])
	}
	if size < header || size > uint64(len(data)) {
		return kind, nil, nil
	}
	return kind, data[header:size], data[size:]
}

var boxes = cutter[string](cutBox)

func readMP4(data []byte) (facts, error) {
	// Anything else that does not fit may be a camera's trailer.
	if kind, at := boxes.broken(data); kind == "moov" || kind == "mdat" || kind == "moof" {
		return facts{}, fmt.Errorf("offset %d: the file is cut short in its %q box", at, kind)
	}
	for _, kind := range [...]string{"moov", "mdat"} {
		if boxes.find(data, kind) == nil {
			return facts{}, fmt.Errorf("offset %d: the file ends without its %q box, so it is cut short or was never finished", len(data), kind)
		}
	}
	movie := boxes.find(data, "moov")
	f := facts{container: "mp4", seconds: movieSeconds(movie)}
	if brands := boxes.find(data, "ftyp"); brands == nil || bytes.HasPrefix(brands, []byte("qt  ")) {
		f.container = "mov"
	}
	for track := range boxes.all(movie, "trak") {
		if handler := boxes.find(track, "mdia", "hdlr"); len(handler) < 12 || string(handler[8:12]) != "vide" {
			continue
		}
		descriptions := boxes.find(track, "mdia", "minf", "stbl", "stsd")
		codec, entry, _ := cutBox(descriptions[min(8, len(descriptions)):])
		if len(entry) < 28 {
			return facts{}, errors.New("the video track's description is damaged")
		}
		f.codec, f.width, f.height = codec, number(entry[24:26]), number(entry[26:28])
		return f, nil
	}
	return facts{}, errNoTrack
}

// movieSeconds returns 0 if the movie does not say. In version 1 of a box, times take eight bytes.
func movieSeconds(movie []byte) float64 {
	var scale, duration uint64
	switch h := boxes.find(movie, "mvhd"); {
	case len(h) >= 32 && h[0] == 1:
		scale, duration = number(h[20:24]), number(h[24:32])
	case len(h) >= 20:
		scale, duration = number(h[12:16]), number(h[16:20])
	}
	// The header of a fragmented movie counts only what comes before the fragments.
	if fragments := boxes.find(movie, "mvex"); fragments != nil {
		h := boxes.find(fragments, "mehd")
		duration = number(h[min(4, len(h)):])
	}
	if scale == 0 || duration == math.MaxUint32 || duration == math.MaxUint64 {
		return 0
	}
	return float64(duration) / float64(scale)
}
