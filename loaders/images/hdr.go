package images

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

func isHDR(head []byte) bool { return hasAt(head, 0, "#?RADIANCE") || hasAt(head, 0, "#?RGBE") }

// An hdrAxis is half of the resolution line, such as "-Y 512". Y points up.
type hdrAxis struct {
	vertical, backward bool // backward is up or left
	count              int
}

var hdrResolution = regexp.MustCompile(`^([-+])([XY])\s+(\d{1,9})\s+([-+])([XY])\s+(\d{1,9})$`)

// readHDRHeader returns the axis across scanlines, the axis along them, and the scanlines.
func readHDRHeader(data []byte) (axes [2]hdrAxis, rest []byte, err error) {
	rest = data
	for number, blank := 1, false; ; number++ {
		line, after, whole := bytes.Cut(rest, []byte("\n"))
		if !whole {
			return axes, nil, cutShort(data, "the header")
		}
		line, rest = bytes.TrimSpace(line), after
		if kind, ok := bytes.CutPrefix(line, []byte("FORMAT=")); ok && !bytes.HasSuffix(kind, []byte("32-bit_rle_rgbe")) {
			return axes, nil, fmt.Errorf("line %d: format %.40q is not supported: save it as RGBE", number, kind)
		}
		if m := hdrResolution.FindStringSubmatch(string(line)); m != nil && m[2] != m[5] {
			for i := range axes {
				sign, name, digits := m[1+3*i], m[2+3*i], m[3+3*i]
				count, _ := strconv.Atoi(digits) // nine digits always fit
				axes[i] = hdrAxis{name == "Y", (name == "Y") == (sign == "+"), count}
			}
			return axes, rest, nil
		}
		if blank && len(line) > 0 && line[0] != '#' && !bytes.Contains(line, []byte("=")) {
			return axes, nil, fmt.Errorf("line %d: %.40q is not a resolution such as \"-Y 512 +X 1024\"", number, line)
		}
		blank = blank || len(line) == 0
	}
}

// walk returns the index of the axis's first pixel, and the step to its next.
func (a hdrAxis) walk(width int) (first, step int) {
	if step = 1; a.vertical {
		step = width
	}
	if a.backward {
		return (a.count - 1) * step, -step
	}
	return 0, step
}

func decodeHDR(data []byte, limits asset.Limits) (*asset.Draft, error) {
	axes, rest, err := readHDRHeader(data)
	if err != nil {
		return nil, err
	}
	across, along := axes[0], axes[1]
	width, height := along.count, across.count
	if along.vertical {
		width, height = height, width
	}
	if err := checkSize(width, height, asset.RGBA32F, limits); err != nil {
		return nil, err
	}
	if doubtful(data, asset.RGBA32F.Size(width, height), limits) {
		if err := readScanlines(data, rest, axes, func(int, [][4]byte) {}); err != nil {
			return nil, err
		}
	}
	c := newCanvas(width, height, asset.RGBA32F)
	pixels := raw.Slice[[4]float32](c.pix)
	firstLine, lineStep := across.walk(width)
	firstPixel, pixelStep := along.walk(width)
	err = readScanlines(data, rest, axes, func(n int, line [][4]byte) {
		for i, p := range line {
			scale := hdrScales[p[3]]
			pixels[firstLine+n*lineStep+firstPixel+i*pixelStep] = [4]float32{float32(p[0]) * scale, float32(p[1]) * scale, float32(p[2]) * scale, 1}
		}
	})
	if err != nil {
		return nil, err
	}
	return c.draft(0), nil
}

// readScanlines calls use with each scanline of rest, which is the end of data.
func readScanlines(data, rest []byte, axes [2]hdrAxis, use func(n int, line [][4]byte)) (err error) {
	line := make([][4]byte, axes[1].count)
	for n := range axes[0].count {
		at := len(data) - len(rest)
		if rest, err = readScanline(line, rest); errors.Is(err, io.ErrUnexpectedEOF) {
			return cutShort(data, "the pixels")
		} else if err != nil {
			return fmt.Errorf("offset %d: %w", at, err)
		}
		use(n, line)
	}
	return nil
}

// hdrScales holds the value of one step of a mantissa, for each exponent.
var hdrScales = func() (scales [256]float32) {
	for exponent := 1; exponent < len(scales); exponent++ {
		scales[exponent] = float32(math.Ldexp(1, exponent-128-8))
	}
	return scales
}()

var errLongRun = errors.New("a run does not fit its scanline")

// readScanline fills line from data, and returns what is left.
func readScanline(line [][4]byte, data []byte) ([]byte, error) {
	if len(line) < 8 || len(line) > 0x7fff || !hasAt(data, 0, "\x02\x02") || len(data) < 4 || data[2] >= 0x80 {
		return readFlatScanline(line, data)
	}
	if length := int(data[2])<<8 | int(data[3]); length != len(line) {
		return nil, fmt.Errorf("a scanline has %d pixels instead of %d", length, len(line))
	}
	data = data[4:]
	for channel := range 4 {
		for rest := line; len(rest) > 0; {
			if len(data) == 0 {
				return nil, io.ErrUnexpectedEOF
			}
			count, stored, step := int(data[0]), int(data[0]), 1
			if count > 128 {
				count, stored, step = count-128, 1, 0
			}
			if count > len(rest) {
				return nil, errLongRun
			}
			if len(data) <= stored {
				return nil, io.ErrUnexpectedEOF
			}
			for i := range count {
				rest[i][channel] = data[1+i*step]
			}
			rest, data = rest[count:], data[1+stored:]
		}
	}
	return data, nil
}

// readFlatScanline reads whole pixels. One with mantissas of 1 repeats the
// pixel before it, and several in a row are the digits of one count.
func readFlatScanline(line [][4]byte, data []byte) ([]byte, error) {
	for x, shift := 0, 0; x < len(line); data = data[4:] {
		if len(data) < 4 {
			return nil, io.ErrUnexpectedEOF
		}
		if x == 0 || !hasAt(data, 0, "\x01\x01\x01") {
			line[x], x, shift = [4]byte(data), x+1, 0
			continue
		}
		count := int(data[3]) << shift
		if shift > 16 || count > len(line)-x {
			return nil, errLongRun
		}
		for range count {
			line[x], x = line[x-1], x+1
		}
		shift += 8
	}
	return data, nil
}
