package gpu

import "github.com/quarry/quarry/asset"

// An object is a buffer, or some mips of a texture, from when it is wanted until it is discarded.
type object struct {
	id       Object // zero until the first write
	resource *Resource
	mips     Range       // of the resource
	texture  TextureSpec // as the device has it
	bytes    int64

	pieces    []piece // one for each mip
	finest    int     // the pieces from here on are written
	discarded bool
}

// A piece is a mip or a buffer, counted in rows, which are never split. A row is one of
// pixels, or of blocks if the source has them, or 4 bytes of a buffer.
type piece struct {
	part      asset.Part
	src, dst  pitch
	layerRows int64
	rows      int64 // in all layers
	taken     int64 // the first so many rows are written, or with workers
	written   int64
}

// A pitch is the bytes of a row and of a layer, whose last row may be short.
type pitch struct{ row, layer int64 }

const bufferRow = 4

func newObject(d Device, r *Resource, mips Range) *object {
	o := &object{resource: r, mips: mips, pieces: make([]piece, mips.Count), finest: mips.Count}
	if !r.isTexture() {
		o.bytes = r.Buffer.Size
		p, rows := pitch{bufferRow, o.bytes}, (o.bytes+bufferRow-1)/bufferRow
		o.pieces[0] = piece{part: r.Part, src: p, dst: p, layerRows: rows, rows: rows}
		return o
	}
	o.texture = adapt(d, r.Texture, mips)
	o.bytes = o.texture.Bytes()
	src, dst, tall := r.Texture.Format, o.texture.Format, o.rowHeight()
	for mip := range o.pieces {
		w, h := o.texture.MipSize(mip)
		rows := int64((h + tall - 1) / tall)
		o.pieces[mip] = piece{
			part:      r.Part + asset.Part(mips.First+mip),
			src:       pitch{src.Size(w, min(tall, h)), src.Size(w, h)},
			dst:       pitch{dst.Size(w, min(tall, h)), dst.Size(w, h)},
			layerRows: rows,
			rows:      rows * int64(o.texture.Layers),
		}
	}
	return o
}

func (o *object) rowHeight() int {
	if o.resource.Texture.Format.Compressed() {
		return 4
	}
	return 1
}

func (o *object) converted() bool {
	return o.texture.Format != o.resource.Texture.Format || o.texture.SRGB != o.resource.Texture.SRGB
}

func (o *object) usable() bool { return o != nil && o.finest < len(o.pieces) }

// total returns the bytes of all layers of p.
func (p *piece) total(of pitch) int64 { return p.rows / p.layerRows * of.layer }

// A strip is a run of rows within one layer of one piece.
type strip struct {
	object    *object
	mip       int
	row, rows int64
}

func (s strip) piece() *piece { return &s.object.pieces[s.mip] }

// extent returns where s lies in a piece of the given pitch.
func (s strip) extent(p pitch) (offset, size int64) {
	layerRows := s.piece().layerRows
	start := s.row % layerRows * p.row
	return s.row/layerRows*p.layer + start, min(s.rows*p.row, p.layer-start)
}

// size returns the bytes that s takes on the device.
func (s strip) size() int64 {
	_, size := s.extent(s.piece().dst)
	return size
}

// in returns the bytes of s within the part that it comes from.
func (s strip) in(part []byte) []byte {
	offset, size := s.extent(s.piece().src)
	return part[offset:][:size]
}

// cut returns as much of s as fits in room, which may be no rows.
func (s strip) cut(room int64) strip {
	if s.size() > room {
		s.rows = max(room, 0) / s.piece().dst.row
	}
	return s
}

func (s strip) region() Region {
	layerRows, tall := s.piece().layerRows, s.object.rowHeight()
	width, height := s.object.texture.MipSize(s.mip)
	y := int(s.row%layerRows) * tall
	return Region{Mip: s.mip, Layer: int(s.row / layerRows), Y: y, Width: width, Height: min(int(s.rows)*tall, height-y)}
}

// convert returns the bytes of s, given in the source's format, in the device's.
func (s strip) convert(data []byte) []byte {
	if !s.object.converted() {
		return data
	}
	return convert(data, s.region(), s.object.resource.Texture, s.object.texture)
}
