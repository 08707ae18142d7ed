// Package charset recognises the encodings that editors save text in.
package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Wide returns the UTF-16 or UTF-32 that text is in, or nil. Without a byte-order
// mark it goes by the zeros around the first character, which must be ASCII.
func Wide(text []byte) encoding.Encoding {
	switch head := string(text[:min(len(text), 4)]); {
	case len(head) < 2:
		return nil
	case head[2:] == "\x00\x00" && (head[1] == 0 || head[:2] == "\xff\xfe"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case head[:2] == "\x00\x00":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case head[1] == 0 || head[:2] == "\xff\xfe":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case head[0] == 0 || head[:2] == "\xfe\xff":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// Narrow decodes UTF-16 and UTF-32 to UTF-8, returns any other text in place, and
// drops a byte-order mark. If the text is not intact, U+FFFD stands for what was lost.
func Narrow(data []byte) (text []byte, intact bool) {
	text, intact = data, true
	if wide := Wide(data); wide != nil {
		text, _ = wide.NewDecoder().Bytes(data) // it replaces what is not valid
		if bytes.ContainsRune(text, utf8.RuneError) {
			again, err := wide.NewEncoder().Bytes(text)
			intact = err == nil && bytes.Equal(again, data)
		}
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), intact
}

// MendedSize returns the length of what [Mend] would return.
func MendedSize(text []byte) int {
	total := len(text)
	if utf8.Valid(text) {
		return total
	}
	for len(text) > 0 {
		_, size := utf8.DecodeRune(text)
		if size == 1 {
			total += utf8.RuneLen(Western(text[0])) - 1
		}
		text = text[size:]
	}
	return total
}

// Mend reads the bytes that are not UTF-8 as Windows-1252. What is UTF-8 stays,
// since a file that has been through two editors may hold both.
func Mend(text []byte) []byte {
	mended := make([]byte, 0, MendedSize(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 {
			r = Western(text[0])
		}
		mended, text = utf8.AppendRune(mended, r), text[size:]
	}
	return mended
}
