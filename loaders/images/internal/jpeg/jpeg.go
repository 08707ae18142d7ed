// Package jpeg decodes baseline and progressive JPEG files (ITU-T T.81) to planes.
//
// It reads files that viewers open and image/jpeg refuses: any sampling
// factors, restart markers in a subsampled progressive image, and files without
// Huffman tables, an Adobe marker or an end marker. All arithmetic is on
// integers, so every machine gives the same samples.
package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// A Model says what the planes of an [Image] hold.
type Model int

// The colour models. Inks are inverted, as Adobe stores them: 255 is no ink.
const (
	Grey Model = iota
	YCbCr
	RGB
	CMYK
	YCCK
)

// A Plane is one component. It has H samples across and V down for every MaxH and MaxV pixels.
type Plane struct {
	Samples []byte
	Stride  int
	H, V    int
}

// An Image is a decoded file.
type Image struct {
	Width, Height int
	MaxH, MaxV    int
	Model         Model
	Planes        []Plane
}

// The markers, without their 0xff.
const (
	baselineFrame    = 0xc0
	progressiveFrame = 0xc2
	huffmanTables    = 0xc4
	lastFrame        = 0xcf
	firstRestart     = 0xd0
	endOfImage       = 0xd9
	startOfScan      = 0xda
	quantTables      = 0xdb
	restartInterval  = 0xdd
	jfifSegment      = 0xe0
	adobeSegment     = 0xee
)

var errCutShort = errors.New("the file is cut short")

// A goal is how much of a file is wanted.
type goal int

const (
	sizeOnly goal = iota
	faultsOnly
	pixels
)

type decoder struct {
	goal goal
	data []byte
	at   int // the next unread byte

	image       Image
	components  []component
	progressive bool
	scans       int

	quant    [4]*[64]int32 // in row order
	huffman  [2][4]*huffman
	interval int // units between restart markers

	jfif, adobe bool
	transform   byte // Adobe's: 0 for RGB or CMYK
}

// Size returns the size that a file claims, which the caller must check before it calls [Decode].
func Size(data []byte) (width, height int, err error) {
	d := decoder{data: data, goal: sizeOnly}
	err = d.read()
	return d.image.Width, d.image.Height, err
}

// Skim finds most of the faults that [Decode] would, without allocating the image, and in a time
// that depends only on the size of the file. Of a scan that adds to earlier ones it reads just the header.
func Skim(data []byte) error { return (&decoder{data: data, goal: faultsOnly}).read() }

// Decode decodes a file.
func Decode(data []byte) (*Image, error) {
	d := decoder{data: data, goal: pixels}
	if err := d.read(); err != nil {
		return nil, err
	}
	return d.finish(), nil
}

func (d *decoder) read() error {
	for d.huffman = standardTables(); d.goal != sizeOnly || d.components == nil; {
		marker, body, err := d.nextSegment()
		start := d.at - len(body)
		switch {
		case marker == endOfImage && d.scanned(), err != nil && d.complete():
			return nil
		case marker == endOfImage:
			err = errors.New("the image ends before its pixels")
		case err == nil:
			err = d.readSegment(marker, body)
		}
		if err != nil {
			return fmt.Errorf("offset %d: %w", start, err)
		}
	}
	return nil
}

// nextMarker passes over anything that is not a marker. It returns 0 at the end of the file.
func (d *decoder) nextMarker() byte {
	for ; d.at+1 < len(d.data); d.at++ {
		if marker := d.data[d.at+1]; d.data[d.at] == 0xff && marker != 0 && marker != 0xff {
			d.at += 2
			return marker
		}
	}
	return 0
}

func (d *decoder) nextSegment() (marker byte, body []byte, err error) {
	marker = d.nextMarker()
	if marker >= firstRestart && marker <= endOfImage {
		return marker, nil, nil
	}
	rest := d.data[d.at:]
	if marker == 0 || len(rest) < 2 {
		return 0, nil, errCutShort
	}
	size := max(int(binary.BigEndian.Uint16(rest)), 2)
	if size > len(rest) {
		return 0, nil, errCutShort
	}
	d.at += size
	return marker, rest[2:size], nil
}

func (d *decoder) readSegment(marker byte, body []byte) error {
	switch {
	case marker >= baselineFrame && marker <= progressiveFrame:
		d.progressive = marker == progressiveFrame
		return d.readFrame(body)
	case marker == huffmanTables:
		return readHuffmanTables(&d.huffman, body)
	case marker > progressiveFrame && marker <= lastFrame:
		return errors.New("arithmetic, lossless and hierarchical coding are not supported: save it as baseline or progressive")
	case marker == quantTables:
		return d.readQuantTables(body)
	case marker == startOfScan:
		return d.readScan(body)
	case marker == restartInterval && len(body) >= 2:
		d.interval = int(binary.BigEndian.Uint16(body))
	case marker == jfifSegment && bytes.HasPrefix(body, []byte("JFIF\x00")):
		d.jfif = true
	case marker == adobeSegment && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
		d.adobe, d.transform = true, body[11]
	}
	return nil
}

func (d *decoder) readQuantTables(body []byte) error {
	for len(body) > 0 {
		width, slot := int(body[0]>>4)+1, body[0]&15
		if width > 2 || slot > 3 || len(body) < 1+64*width {
			return errors.New("a quantisation table is damaged")
		}
		table := new([64]int32)
		for i, b := range body[1:][:64*width] {
			step := &table[zigzag[i/width]]
			*step = *step<<8 | int32(b)
		}
		d.quant[slot], body = table, body[1+64*width:]
	}
	return nil
}

// model follows libjpeg, since the standard leaves the colour model to the application.
func (d *decoder) model() Model {
	switch c := d.components; {
	case len(c) == 1:
		return Grey
	case len(c) == 4 && d.transform != 0:
		return YCCK
	case len(c) == 4:
		return CMYK
	case d.jfif:
		return YCbCr
	case d.adobe && d.transform == 0, !d.adobe && c[0].id == 'R' && c[1].id == 'G' && c[2].id == 'B':
		return RGB
	}
	return YCbCr
}
