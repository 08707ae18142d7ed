package export

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/quarry/quarry/asset"
)

// WAV writes a sound as a WAV file of PCM or 32-bit floats, with its samples
// unchanged. A sound that is kept as Ogg is an error, and nothing is written.
func WAV(w io.Writer, a *asset.Audio, samples []byte) error {
	if a.Encoding == asset.OggVorbis || a.Encoding == asset.OggOpus {
		return errors.New("the sound is kept as Ogg, which Quarry does not decode: convert its source file to get a WAV")
	}
	frameSize := uint64(a.Encoding.SampleSize()) * uint64(a.Channels)
	size := uint64(len(samples))
	if frameSize == 0 || size%frameSize != 0 || size/frameSize != a.Frames {
		return fmt.Errorf("%d bytes are not %d frames of %d channels in encoding %d", size, a.Frames, a.Channels, a.Encoding)
	}
	chunks := appendWAVChunk([]byte("WAVE"), "fmt ", wavFormat(a))
	if a.Encoding == asset.PCMFloat {
		chunks = appendWAVChunk(chunks, "fact", binary.LittleEndian.AppendUint32(nil, uint32(a.Frames)))
	}
	total := uint64(len(chunks)) + 8 + size + size%2
	if frameSize > math.MaxUint16 || max(total, frameSize*uint64(a.Rate)) > math.MaxUint32 {
		return fmt.Errorf("a WAV file cannot hold %d frames of %d channels at %d Hz", a.Frames, a.Channels, a.Rate)
	}
	header := append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(total)), chunks...)
	header = binary.LittleEndian.AppendUint32(append(header, "data"...), uint32(size))
	for _, piece := range [...][]byte{header, samples, make([]byte, size%2)} {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// wavFormat returns the body of the "fmt " chunk, in the plain form that every reader knows.
func wavFormat(a *asset.Audio) []byte {
	const tagPCM, tagFloat = 1, 3
	le, width := binary.LittleEndian, uint32(a.Encoding.SampleSize())
	format := make([]byte, 16)
	le.PutUint16(format, tagPCM)
	le.PutUint16(format[2:], uint16(a.Channels))
	le.PutUint32(format[4:], a.Rate)
	le.PutUint32(format[8:], a.Rate*a.Channels*width)
	le.PutUint16(format[12:], uint16(a.Channels*width))
	le.PutUint16(format[14:], uint16(8*width))
	if a.Encoding == asset.PCMFloat {
		le.PutUint16(format, tagFloat)
		format = le.AppendUint16(format, 0) // the size of an extension, which all but PCM must state
	}
	return format
}

func appendWAVChunk(file []byte, id string, body []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(file, id...), uint32(len(body))), body...)
}
