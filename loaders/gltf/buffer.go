package gltf

import "github.com/quarry/quarry/loaders/gltf/internal/meshopt"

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
	if text := uri.TextOr(""); text != "" {
		var err error
		data, err = im.fetch(text)
		uri.Check(err)
		im.reserve(uri, len(data), 1)
	} else if i > 0 || data == nil {
		v.Failf("has no uri, and is not the binary chunk of a GLB")
	}
	if len(data) < length {
		v.Failf("the data is cut short: it has %d of %d bytes", len(data), length)
	}
	im.buffers.made[i] = data[:length]
	return data[:length]
}

// view returns the bytes of the buffer view that ref refers to, decompressed.
func (im *importer) view(ref value) []byte {
	i := im.views.index(ref)
	if im.views.made[i] == nil {
		im.views.made[i] = im.readView(im.views.items[i])
	}
	return im.views.made[i]
}

func (im *importer) readView(v value) []byte {
	packed := extension(v, meshoptKHR)
	if !packed.Exists() {
		packed = extension(v, meshoptEXT)
	}
	if !packed.Exists() {
		return im.bufferRange(v)
	}
	src, count, stride := im.bufferRange(packed), packed.Get("count").Int(), packed.Get("byteStride").Int()
	im.reserve(packed, count, stride)
	data := make([]byte, count*stride)
	packed.Check(meshopt.Decode(data, src, stride, packed.Get("mode").Text(), packed.Get("filter").TextOr("NONE")))
	return data
}

// bufferRange returns the bytes that the buffer, byteOffset and byteLength of v address.
func (im *importer) bufferRange(v value) []byte {
	data, offset, length := im.buffer(v.Get("buffer")), v.Get("byteOffset").IntOr(0), v.Get("byteLength").Int()
	if length > len(data)-offset {
		v.Failf("%d bytes from offset %d do not fit in the buffer's %d", length, offset, len(data))
	}
	return data[offset : offset+length]
}
