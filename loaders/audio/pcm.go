package audio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// whole returns the samples of all whole frames, little-endian. They may be the file's own bytes.
func (w *wave) whole(width int) []byte {
	samples := w.samples[:len(w.samples)-len(w.samples)%(width*w.channels)]
	if w.order == binary.BigEndian {
		samples = slices.Clone(samples)
		for sample := range slices.Chunk(samples, width) {
			slices.Reverse(sample)
		}
	}
	return samples
}

func (w *wave) integers(width int) (asset.AudioEncoding, []byte, error) {
	samples := w.whole(width)
	first, size := 0, width // the bytes to keep of each sample
	if used := (w.bits + 7) / 8; used > 1 && used < width && !w.extensible && inLowBytes(samples, width, used) {
		size = used
	}
	if size > 4 {
		w.src.Warnf("its %d-bit samples are cut to 32 bits", w.bits)
		first, size = size-4, 4
	}
	encoding := asset.PCM8 + asset.AudioEncoding(size-1)
	if size == width {
		return encoding, samples, nil
	}
	narrow := make([]byte, 0, len(samples)/width*size)
	for sample := range slices.Chunk(samples, width) {
		narrow = append(narrow, sample[first:][:size]...)
	}
	return encoding, narrow, nil
}

// inLowBytes reports whether samples lie at the low end of their containers, as
// ALSA records 24 bits in 32. The format wants them at the top, over zeros.
func inLowBytes(samples []byte, width, used int) bool {
	var lowest byte
	for sample := range slices.Chunk(samples, width) {
		sign := byte(int8(sample[used-1]) >> 7)
		if spare := sample[used]; spare != 0 && spare != sign {
			return false
		}
		lowest |= sample[0]
	}
	return lowest != 0
}

func (w *wave) floats(width int) (asset.AudioEncoding, []byte, error) {
	samples := w.whole(width)
	if width == 4 {
		return asset.PCMFloat, samples, nil
	}
	narrow := make([]float32, len(samples)/8)
	for i := range narrow {
		// NaN becomes silence and the rest is clamped, as machines convert those differently.
		if value := math.Float64frombits(binary.LittleEndian.Uint64(samples[i*8:])); !math.IsNaN(value) {
			narrow[i] = float32(min(max(value, -math.MaxFloat32), math.MaxFloat32))
		}
	}
	return asset.PCMFloat, raw.Bytes(narrow), nil
}

func (w *wave) companded(expand func(code byte) int16) (asset.AudioEncoding, []byte, error) {
	codes := w.whole(1)
	samples, err := w.allocate(len(codes), asset.PCM16)
	if err != nil {
		return 0, nil, err
	}
	for i, code := range codes {
		binary.LittleEndian.PutUint16(samples[i*2:], uint16(expand(code)))
	}
	return asset.PCM16, samples, nil
}

// aLaw expands a sample of ITU-T G.711: a sign, three bits of exponent and four of mantissa.
func aLaw(code byte) int16 {
	code ^= 0x55
	magnitude := int16(code&15)<<4 + 8
	if exponent := code >> 4 & 7; exponent > 0 {
		magnitude = (magnitude + 0x100) << (exponent - 1)
	}
	if code < 0x80 {
		return -magnitude
	}
	return magnitude
}

// muLaw is aLaw for the standard's other curve.
func muLaw(code byte) int16 {
	const bias = 0x84
	code = ^code
	magnitude := (int16(code&15)<<3+bias)<<(code>>4&7) - bias
	if code >= 0x80 {
		return -magnitude
	}
	return magnitude
}
