package handle

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
)

// An ID is the UUID that names an asset in every pak and every run.
// The zero ID names nothing.
type ID [16]byte

// IDs are made here because the usual UUID package would link net, JSON and the
// system's random source into every game.

// NewID returns a random ID: a version 4 UUID.
func NewID() (id ID) {
	binary.LittleEndian.PutUint64(id[:8], rand.Uint64()) // ChaCha8, which the OS has seeded
	binary.LittleEndian.PutUint64(id[8:], rand.Uint64())
	return id.withVersion(4)
}

// ParseID reads an ID in the usual hyphenated form.
func ParseID(s string) (ID, error) {
	var id ID
	if len(s) == 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' {
		if _, err := hex.Decode(id[:], []byte(s[:8]+s[9:13]+s[14:18]+s[19:23]+s[24:])); err == nil {
			return id, nil
		}
	}
	return ID{}, fmt.Errorf("%q is not a UUID", s)
}

// Derive returns the ID of the part of id that has the given label: a
// version 5 UUID with id as its namespace.
func (id ID) Derive(label string) ID {
	sum := sha1.Sum(append(append(make([]byte, 0, 256), id[:]...), label...))
	return ID(sum[:len(id)]).withVersion(5)
}

// withVersion sets the six bits that say what kind of UUID this is.
func (id ID) withVersion(version byte) ID {
	id[6], id[8] = version<<4|id[6]&0x0f, 0x80|id[8]&0x3f
	return id
}

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id == ID{} }

// Compare orders IDs by their bytes, as a pak's index does.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// String returns the hyphenated form.
func (id ID) String() string {
	s := hex.EncodeToString(id[:])
	return s[:8] + "-" + s[8:12] + "-" + s[12:16] + "-" + s[16:20] + "-" + s[20:]
}

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}
