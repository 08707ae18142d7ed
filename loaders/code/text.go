package code

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/quarry/quarry/loaders"
)

const byteOrderMark = "\ufeff"

// wideEncoding returns the UTF-16 or UTF-32 that data is in, or nil. Without a
// mark, it goes by the zeros around the first character, which in code is ASCII.
func wideEncoding(data []byte) encoding.Encoding {
	head := string(data[:min(len(data), 4)])
	switch {
	case len(head) == 4 && (head == "\xff\xfe\x00\x00" || head[1:] == "\x00\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case len(head) == 4 && (head == "\x00\x00\xfe\xff" || head[:3] == "\x00\x00\x00"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case len(head) >= 2 && (head[:2] == "\xff\xfe" || head[1] == 0):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(head) >= 2 && (head[:2] == "\xfe\xff" || head[0] == 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// toUTF8 decodes UTF-16 and UTF-32, and drops a byte-order mark. It reports
// whether nothing was lost. Any other text is returned as it is.
func toUTF8(data []byte) (text []byte, intact bool) {
	text, intact = data, true
	if wide := wideEncoding(data); wide != nil {
		text, _ = wide.NewDecoder().Bytes(data) // it replaces what is not valid
		again, err := wide.NewEncoder().Bytes(text)
		intact = err == nil && bytes.Equal(again, data)
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark)), intact
}

// readText returns the data of the named file as UTF-8 with LF line ends.
func readText(src *loaders.Source, file string, data []byte) ([]byte, error) {
	text, intact := toUTF8(data)
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	fail := func(at int, cause string) error {
		return &loaders.Error{File: file, Line: lineAt(text, at), Err: errors.New(cause)}
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, fail(at, "a zero byte shows that this is not source text: to store compiled code, give it the extension .bytes")
	}
	if !intact {
		return nil, fail(max(bytes.IndexRune(text, utf8.RuneError), 0), "the UTF-16 or UTF-32 text is damaged or cut short")
	}
	if !utf8.Valid(text) {
		what := "it"
		if file != src.Name {
			what = fmt.Sprintf("%q", file)
		}
		src.Warnf("%s is not UTF-8, so it is read as Windows-1252: if that is wrong, save it as UTF-8", what)
		text = mendUTF8(text)
	}
	if err := src.Limits.CheckBytes(int64(len(text))); err != nil {
		return nil, fmt.Errorf("the size of the text: %w", err)
	}
	return text, nil
}

// mendUTF8 reads stray bytes as Windows-1252. What is UTF-8 stays, since a file
// that has been through two editors may hold both.
func mendUTF8(text []byte) []byte {
	mended := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		mended, text = utf8.AppendRune(mended, r), text[size:]
	}
	return mended
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
