package gltf

import (
	"unicode/utf8"

	"github.com/quarry/quarry/internal/charset"
	"github.com/quarry/quarry/loaders"
)

// toUTF8 converts text from the other encodings that editors save in.
func toUTF8(src *loaders.Source, text []byte) ([]byte, error) {
	if wide := charset.Wide(text); wide != nil {
		return wide.NewDecoder().Bytes(text)
	}
	if utf8.Valid(text) {
		return text, nil
	}
	src.Warnf("bytes that are not UTF-8 are read as Windows-1252: if names come out wrong, save the file as UTF-8")
	return charset.Mend(text), nil
}
