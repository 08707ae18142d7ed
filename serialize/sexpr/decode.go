package sexpr

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/quarry/quarry/internal/raw"
)

const byteOrderMark = "\uFEFF"

// decode returns a file's text as UTF-8, in place if it is that already.
// With an error, it returns the text that precedes the fault.
func decode(data []byte) (string, error) {
	text := raw.String(data)
	if wide := wideEncoding(text); wide != nil {
		return decodeWide(text, wide)
	}
	text = strings.TrimPrefix(text, byteOrderMark)
	switch {
	case utf8.ValidString(text):
		return text, nil
	case isWestern(text):
		return charmap.Windows1252.NewDecoder().String(text)
	}
	valid := 0
	for {
		c, size := utf8.DecodeRuneInString(text[valid:])
		if c == utf8.RuneError && size == 1 {
			return text[:valid], errors.New("this is not UTF-8, UTF-16 or Windows-1252 text: save the file as UTF-8")
		}
		valid += size
	}
}

// wideEncoding recognises UTF-16 and UTF-32 by the byte-order mark, or else by
// the zero bytes of the first character, which in this syntax is ASCII.
func wideEncoding(text string) encoding.Encoding {
	switch {
	case len(text) < 2:
		return nil
	case len(text) >= 4 && text[2:4] == "\x00\x00" && (text[1] == 0 || text[:2] == "\xff\xfe"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case text[:2] == "\x00\x00":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case text[1] == 0 || text[:2] == "\xff\xfe":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case text[0] == 0 || text[:2] == "\xfe\xff":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// decodeWide refuses what a decoder would silently replace, by encoding the result again.
func decodeWide(wide string, e encoding.Encoding) (string, error) {
	text, err := e.NewDecoder().String(wide)
	if err != nil {
		return "", err
	}
	text, replaced := strings.TrimPrefix(text, byteOrderMark), text
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 {
		if again, _ := e.NewEncoder().String(replaced); again != wide {
			return text[:at], errors.New("the UTF-16 or UTF-32 text is damaged or cut short: save the file as UTF-8")
		}
	}
	return text, nil
}

// isWestern reports whether text that is not UTF-8 can be taken for Windows-1252.
// It cannot if it is partly UTF-8, or has the runs of high bytes that the code
// pages of other scripts produce.
func isWestern(text string) bool {
	const longestRun = 3
	run := 0
	for i := range len(text) {
		if run++; text[i] < utf8.RuneSelf || text[i] == noBreakSpace {
			run = 0
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		if size > 1 || run > longestRun || charmap.Windows1252.DecodeByte(text[i]) == utf8.RuneError {
			return false
		}
	}
	return true
}

const noBreakSpace = 0xA0
