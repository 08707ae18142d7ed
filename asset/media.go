package asset

import "fmt"

// AudioEncoding is the form of a sound's data.
type AudioEncoding uint32

// The audio encodings. Samples are interleaved and little-endian.
const (
	PCM8 AudioEncoding = iota + 1 // unsigned
	PCM16
	PCM24
	PCM32
	PCMFloat
	OggVorbis // this and the next are the whole file, for the engine to decode
	OggOpus
)

// SampleSize returns the bytes of one sample, or 0 for a compressed encoding.
func (e AudioEncoding) SampleSize() int {
	switch {
	case e <= PCM32:
		return int(e)
	case e == PCMFloat:
		return 4
	}
	return 0
}

// Audio is a sound.
type Audio struct {
	Base
	Frames   uint64 // samples in each channel
	Rate     uint32 // frames a second
	Channels uint32
	Encoding AudioEncoding
	Data     Part // samples or a file, as Encoding says
}

func (a *Audio) check(shape Shape) error {
	if a.Encoding < PCM8 || a.Encoding > OggOpus || a.Rate == 0 || a.Channels == 0 || a.Channels >= 1<<16 || a.Frames >= 1<<44 {
		return fmt.Errorf("a sound cannot have encoding %d, %d channels and %d frames at %d Hz", a.Encoding, a.Channels, a.Frames, a.Rate)
	}
	size := int64(-1)
	if sample := a.Encoding.SampleSize(); sample > 0 {
		size = int64(a.Frames) * int64(a.Channels) * int64(sample)
	}
	return shape.CheckPart("samples", a.Data, size)
}

// Video is a film, kept encoded for the engine to decode.
type Video struct {
	Base
	Width, Height    uint32  // in pixels
	Duration         float32 // in seconds; 0 if the file does not say
	Data             Part    // the whole file
	Container, Codec Text    // short names, for choosing a decoder
}

func (v *Video) check(shape Shape) error {
	return firstError(checkSpans("video", v.Container.Fits(shape.Tables), v.Codec.Fits(shape.Tables)),
		shape.CheckPart("video", v.Data, -1))
}

// Font is a font file, kept as it is for the engine to rasterise.
type Font struct {
	Base
	Family, Style Text   // such as "Noto Sans" and "Bold"
	Glyphs        uint32 // how many it has
	Data          Part   // the whole file
}

func (f *Font) check(shape Shape) error {
	return firstError(checkSpans("font", f.Family.Fits(shape.Tables), f.Style.Fits(shape.Tables)),
		shape.CheckPart("font", f.Data, -1))
}
