package audio

import (
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// A blockCodec decodes ADPCM, whose blocks each start afresh from a header.
type blockCodec struct {
	// frames returns how many a block of the given size holds.
	frames func(size int) int
	// decode fills one channel of the interleaved frames in dst.
	decode func(dst []int16, block []byte, channel int) error
}

func (w *wave) adpcm(codec blockCodec) (asset.AudioEncoding, []byte, error) {
	perBlock := codec.frames(w.blockSize)
	if perBlock == 0 {
		return 0, nil, fmt.Errorf("offset %d: a block of %d bytes cannot hold %d channels", w.formatAt, w.blockSize, w.channels)
	}
	if len(w.extra) >= 2 && w.order.Uint16(w.extra) > 0 {
		perBlock = min(perBlock, int(w.order.Uint16(w.extra)))
	}
	frames := len(w.samples)/w.blockSize*perBlock + min(codec.frames(len(w.samples)%w.blockSize), perBlock)
	// The fact chunk says how much of the last block is sound. Some writers get it quite wrong.
	if len(w.fact) >= 4 {
		if stated := int(w.order.Uint32(w.fact)); stated > 0 && stated > frames-perBlock {
			frames = min(frames, stated)
		}
	}
	samples, err := w.allocate(frames*w.channels, asset.PCM16)
	if err != nil {
		return 0, nil, err
	}
	at := 0
	for dst := range slices.Chunk(raw.Slice[int16](samples), perBlock*w.channels) {
		for channel := range w.channels {
			if err := codec.decode(dst, w.samples[at:], channel); err != nil {
				return 0, nil, fmt.Errorf("offset %d: %w", w.samplesAt+8+at, err)
			}
		}
		at += w.blockSize
	}
	return asset.PCM16, samples, nil
}

func clamp16(sample int) int { return min(max(sample, math.MinInt16), math.MaxInt16) }

var (
	imaSteps = [...]int{
		7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
		130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
		1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
		6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
	}
	imaMoves = [8]int{-1, -1, -1, -1, 2, 4, 6, 8}
)

// imaADPCM reads blocks in which the channels take turns of four bytes. The
// first turn holds a sample and a step, and each later one eight codes.
func imaADPCM(w *wave) blockCodec {
	round := 4 * w.channels
	frames := func(size int) int { return max(size/round*8-7, 0) }
	return blockCodec{frames, func(dst []int16, block []byte, channel int) error {
		block = block[4*channel:]
		sample, index := int(int16(w.order.Uint16(block))), int(block[2])
		if index >= len(imaSteps) {
			return fmt.Errorf("an IMA ADPCM block cannot start at step %d", index)
		}
		dst[channel] = int16(sample)
		for n := range len(dst)/w.channels - 1 {
			code := int(block[(1+n/8)*round+n%8/2] >> (n % 2 * 4))
			step := imaSteps[index]
			change := step>>3 + code&1*(step>>2) + code>>1&1*(step>>1) + code>>2&1*step
			if code&8 != 0 {
				change = -change
			}
			sample, index = clamp16(sample+change), min(max(index+imaMoves[code&7], 0), len(imaSteps)-1)
			dst[(n+1)*w.channels+channel] = int16(sample)
		}
		return nil
	}}
}

var (
	msPredictors = [][2]int{{256, 0}, {512, -256}, {0, 0}, {192, 64}, {240, 0}, {460, -208}, {392, -232}}
	msGrowth     = [16]int{230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230}
)

// msADPCM reads blocks that start with each channel's predictor, then their
// steps, second samples and first samples. Interleaved codes follow.
func msADPCM(w *wave) blockCodec {
	signed := func(b []byte) int { return int(int16(w.order.Uint16(b))) }
	predictors, header := msPredictors, 7*w.channels
	if len(w.extra) >= 4+4*len(msPredictors) {
		predictors = nil
		for pair := range slices.Chunk(w.extra[4:len(w.extra)&^3], 4) {
			predictors = append(predictors, [2]int{signed(pair), signed(pair[2:])})
		}
	}
	frames := func(size int) int {
		if size < header {
			return 0
		}
		return 2 + (size-header)*2/w.channels
	}
	return blockCodec{frames, func(dst []int16, block []byte, channel int) error {
		if int(block[channel]) >= len(predictors) {
			return fmt.Errorf("an MS ADPCM block names predictor %d of %d", block[channel], len(predictors))
		}
		field := func(n int) int { return signed(block[(1+2*n)*w.channels+2*channel:]) }
		weights, step, newer, older := predictors[block[channel]], field(0), field(1), field(2)
		dst[channel] = int16(older)
		for i := w.channels + channel; i < len(dst); i += w.channels {
			if n := i - 2*w.channels; n >= 0 {
				code := int(int8(block[header+n/2]<<(n%2*4)) >> 4)
				older, newer = newer, clamp16((newer*weights[0]+older*weights[1])>>8+code*step)
				step = min(max(step*msGrowth[code&15]>>8, 16), 1<<21)
			}
			dst[i] = int16(newer)
		}
		return nil
	}}
}
