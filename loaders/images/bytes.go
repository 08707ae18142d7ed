package images

import (
	"encoding/binary"
	"fmt"
)

var le = binary.LittleEndian

// hasAt reports whether data holds text at the given offset.
func hasAt(data []byte, offset int, text string) bool {
	return len(data) >= offset+len(text) && string(data[offset:][:len(text)]) == text
}

// cutShort is the error for a file that ends within what.
func cutShort(data []byte, what string) error {
	return fmt.Errorf("offset %d: the file is cut short in %s", len(data), what)
}
