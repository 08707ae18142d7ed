// Package cache keeps values by key, in a folder or on a farm, and checks each
// one that it reads.
package cache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
)

// A Key is the address of a value.
type Key = [sha256.Size]byte

// A Store keeps values on a best-effort basis: what cannot be read is missing, and what
// cannot be written is dropped. It is safe for concurrent use.
type Store interface {
	Get(ctx context.Context, key Key) (value []byte, ok bool) // nil unless ok
	Put(ctx context.Context, key Key, value []byte)
}

// Seal puts before a value a hash of it and its key.
func Seal(key Key, value []byte) []byte { return append(checksum(key, value), value...) }

// Unseal returns the value that was sealed under key, or nil and false if it is damaged.
func Unseal(key Key, sealed []byte) (value []byte, ok bool) {
	if len(sealed) < sha256.Size || !bytes.Equal(sealed[:sha256.Size], checksum(key, sealed[sha256.Size:])) {
		return nil, false
	}
	return sealed[sha256.Size:], true
}

// isSealed is Unseal for a value that need not fit in memory.
func isSealed(key Key, sealed io.Reader) bool {
	var sum [sha256.Size]byte
	if _, err := io.ReadFull(sealed, sum[:]); err != nil {
		return false
	}
	h := sha256.New()
	h.Write(key[:])
	_, err := io.Copy(h, sealed)
	return err == nil && bytes.Equal(sum[:], h.Sum(nil))
}

func checksum(key Key, value []byte) []byte {
	h := sha256.New()
	h.Write(key[:])
	h.Write(value)
	return h.Sum(nil)
}
