package gltf

import (
	"github.com/quarry/quarry/loaders/gltf/internal/meshopt"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// buffer returns the bytes of the buffer that ref refers to. Reading only on
// demand leaves alone the placeholder buffers of compressed views.
func (im *importer) buffer(ref value) []byte {
	i := im.buffers.index(ref)
	if im.buffers.made[i] != nil {
		return im.buffers.made[i]
	}
	v := im.buffers.items[i]
	uri, length := v.Get("uri"), v.Get("byteLength").Int()
	data := im.chunk
	if text := uriOf(v); text != "" {
		var err error
		data, err = im.fetch(text)
		uri.Check(err)
	} else if i > 0 || data == nil {
		v.Failf("has no uri, and is not the binary chunk of a GLB")
	}
	if len(data) < length {
		v.Failf("the data is cut short: it has %d of %d bytes", len(data), length)
	}
	im.buffers.made[i] = data[:length]
	return data[:length]
}

// A view is a buffer view that is known to lie within its buffer.
type view struct {
	size, stride int // decompressed; the stride is 0 if none is given

	data   []byte
	packed value // its compression, for as long as data is compressed
	isRaw  bool
}

// view returns the buffer view that ref refers to, without decompressing it yet.
func (im *importer) view(ref value) *view {
	i := im.views.index(ref)
	if im.views.made[i] == nil {
		im.views.made[i] = im.planView(im.views.items[i])
	}
	return im.views.made[i]
}

func (im *importer) planView(v value) *view {
	w := &view{stride: v.Get("byteStride").IntOr(0), packed: extension(v, meshoptKHR)}
	if !w.packed.Exists() {
		w.packed = extension(v, meshoptEXT)
	}
	if w.isRaw = !w.packed.Exists(); w.isRaw {
		w.data = im.bufferRange(v)
		w.size = len(w.data)
		return w
	}
	w.data = im.bufferRange(w.packed)
	size := allowance.Size(w.packed.Get("count").Int(), w.packed.Get("byteStride").Int())
	im.reserve(w.packed, new(int64), size)
	w.size = int(size)
	return w
}

func (w *view) bytes() []byte {
	if !w.isRaw {
		v, data := w.packed, make([]byte, w.size)
		v.Check(meshopt.Decode(data, w.data, v.Get("byteStride").Int(), v.Get("mode").Text(), v.Get("filter").TextOr("NONE")))
		w.data, w.isRaw = data, true
	}
	return w.data
}

// bufferRange returns the bytes that the buffer, byteOffset and byteLength of v address.
func (im *importer) bufferRange(v value) []byte {
	data, offset, length := im.buffer(v.Get("buffer")), v.Get("byteOffset").IntOr(0), v.Get("byteLength").Int()
	if length > len(data)-offset {
		v.Failf("%d bytes from offset %d do not fit in the buffer's %d", length, offset, len(data))
	}
	return data[offset : offset+length]
}
