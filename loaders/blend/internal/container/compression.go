package container

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/quarry/quarry/asset"
)

const gzipMagic, zstdMagic = "\x1f\x8b", "\x28\xb5\x2f\xfd"

// decompress returns a plain file as it is. It measures any other first, so
// that one which is too large is refused without having been held.
func decompress(data []byte, limits asset.Limits) ([]byte, error) {
	if !hasPrefix(data, gzipMagic) && !hasPrefix(data, zstdMagic) {
		return data, nil
	}
	m := meter{limits: limits}
	if err := expand(&m, data); err != nil {
		return nil, fmt.Errorf("it cannot be decompressed: %w", err)
	}
	plain := bytes.NewBuffer(make([]byte, 0, m.size+bytes.MinRead))
	err := expand(plain, data)
	return plain.Bytes(), err
}

func expand(w io.Writer, data []byte) error {
	if hasPrefix(data, gzipMagic) {
		r, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			_, err = io.Copy(w, r)
		}
		return err
	}
	const window = 1 << 27 // the most that Blender takes
	r, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(w, r)
	return err
}

// A meter counts what is written, and fails at the Bytes limit.
type meter struct {
	limits asset.Limits
	size   int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.size += int64(len(p))
	return len(p), m.limits.CheckBytes(m.size)
}

func hasPrefix(data []byte, prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
