package handle

import (
	"bytes"
	"fmt"

	"github.com/google/uuid"
)

// An ID is the UUID that names an asset in every pak and every run.
// The zero ID names nothing.
type ID [16]byte

// NewID returns a random ID.
func NewID() ID { return ID(uuid.New()) }

// ParseID reads an ID in the usual hyphenated form.
func ParseID(s string) (ID, error) {
	const hyphenated = 36
	if len(s) == hyphenated {
		if u, err := uuid.Parse(s); err == nil {
			return ID(u), nil
		}
	}
	return ID{}, fmt.Errorf("%q is not a UUID", s)
}

// Derive returns the ID of the part of id that has the given label: a
// version 5 UUID with id as its namespace.
func (id ID) Derive(label string) ID { return ID(uuid.NewSHA1(uuid.UUID(id), []byte(label))) }

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id == ID{} }

// Compare orders IDs by their bytes, as a pak's index does.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// String returns the hyphenated form.
func (id ID) String() string { return uuid.UUID(id).String() }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}
