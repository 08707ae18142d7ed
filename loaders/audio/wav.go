package audio

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// The format tags.
const (
	tagPCM        = 0x01
	tagMSADPCM    = 0x02
	tagFloat      = 0x03
	tagALaw       = 0x06
	tagMuLaw      = 0x07
	tagIMAADPCM   = 0x11
	tagExtensible = 0xfffe
)

var refusedTags = map[int]string{0x31: " (GSM)", 0x50: " (MPEG)", 0x55: " (MP3)", 0x161: " (WMA)", 0x166: " (XMA)"}

// A wave is a WAV file with its format read.
type wave struct {
	*waveChunks
	src *loaders.Source

	tag, channels, bits int
	rate, byteRate      uint32
	blockSize           int
	extensible          bool
	extra               []byte // what the encoding adds to the format
}

func readWAV(data []byte, src *loaders.Source) (sound, error) {
	chunks, err := readChunks(data, src)
	if err != nil {
		return sound{}, err
	}
	w := wave{waveChunks: chunks, src: src}
	if err := w.readFormat(); err != nil {
		return sound{}, fmt.Errorf("offset %d: %w", w.formatAt, err)
	}
	encoding, samples, err := w.decode()
	if err != nil {
		return sound{}, err
	}
	frames := len(samples) / (w.channels * encoding.SampleSize())
	return sound{asset.Audio{Frames: uint64(frames), Rate: w.rate, Channels: uint32(w.channels), Encoding: encoding}, samples}, nil
}

func (w *wave) readFormat() error {
	f := w.format
	if len(f) < 16 {
		return fmt.Errorf("the format has %d bytes where 16 are needed", len(f))
	}
	word := func(at int) int { return int(w.order.Uint16(f[at:])) }
	w.tag, w.channels, w.blockSize, w.bits = word(0), word(2), word(12), word(14)
	w.rate, w.byteRate, w.extra = w.order.Uint32(f[4:]), w.order.Uint32(f[8:]), f[min(18, len(f)):]
	if w.extensible = w.tag == tagExtensible; w.extensible {
		if len(f) < 40 {
			return errors.New("the extensible format lacks its sub-format")
		}
		// The tag is the first field of a GUID. In a RIFX file, sox swaps only its low half.
		w.tag, w.extra = word(24), nil
		if w.tag == 0 && w.order == binary.BigEndian {
			w.tag = word(26)
		}
	}
	if w.channels == 0 || w.rate == 0 {
		return fmt.Errorf("a sound cannot have %d channels at %d Hz", w.channels, w.rate)
	}
	return nil
}

func (w *wave) decode() (asset.AudioEncoding, []byte, error) {
	switch width := w.width(); {
	case w.tag == tagPCM && width >= 1 && width <= 8:
		return w.integers(width)
	case w.tag == tagFloat && (width == 4 || width == 8):
		return w.floats(width)
	case w.tag == tagALaw:
		return w.companded(aLaw)
	case w.tag == tagMuLaw:
		return w.companded(muLaw)
	case w.tag == tagIMAADPCM && w.bits == 4:
		return w.adpcm(imaADPCM(w))
	case w.tag == tagMSADPCM && w.bits == 4:
		return w.adpcm(msADPCM(w))
	}
	return 0, nil, fmt.Errorf("offset %d: encoding %#x%s with %d bits is not supported: save it as PCM", w.formatAt, w.tag, refusedTags[w.tag], w.bits)
}

// width returns the bytes that hold one sample. The block size may give it
// more than its bits need, unless the byte rate shows that to be a mistake.
func (w *wave) width() int {
	needed := (w.bits + 7) / 8
	if w.blockSize%w.channels != 0 || (needed > 0 && uint64(w.byteRate) == uint64(w.rate)*uint64(w.channels*needed)) {
		return needed
	}
	return max(needed, w.blockSize/w.channels)
}

// allocate returns room for decoded samples, if the limits allow it.
func (w *wave) allocate(samples int, encoding asset.AudioEncoding) ([]byte, error) {
	size := int64(samples) * int64(encoding.SampleSize())
	if err := w.src.Limits.CheckBytes(size); err != nil {
		return nil, fmt.Errorf("the decoded sound is too large: %w", err)
	}
	return make([]byte, size), nil
}
