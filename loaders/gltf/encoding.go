package gltf

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/quarry/quarry/loaders"
)

// toUTF8 converts text from the other encodings that editors save in.
func toUTF8(src *loaders.Source, text []byte) ([]byte, error) {
	if wide := wideEncoding(text); wide != nil {
		return wide.NewDecoder().Bytes(text)
	}
	if utf8.Valid(text) {
		return text, nil
	}
	src.Warnf("bytes that are not UTF-8 are read as Windows-1252: if names come out wrong, save the file as UTF-8")
	mended := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		mended, text = utf8.AppendRune(mended, r), text[size:]
	}
	return mended, nil
}

// wideEncoding recognises UTF-16 and UTF-32 by a byte-order mark, or by the zeros
// in the first character, which in JSON is ASCII. For other text it returns nil.
func wideEncoding(text []byte) encoding.Encoding {
	if len(text) < 4 {
		return nil
	}
	little := text[1] == 0 || bytes.HasPrefix(text, []byte("\xff\xfe"))
	switch {
	case text[0] == 0 && text[1] == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case little && text[2] == 0 && text[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case little:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case text[0] == 0 || bytes.HasPrefix(text, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
