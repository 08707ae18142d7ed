package code

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/charset"
	"github.com/quarry/quarry/loaders"
)

// notUTF8 ends the warning for a file that has been mended.
const notUTF8 = "is not UTF-8, so it is read as Windows-1252: if that is wrong, save it as UTF-8"

// readText returns the data of the named file as UTF-8 with LF line ends, in its own memory if it is that already.
func readText(file string, data []byte, limits asset.Limits) (text []byte, mended bool, err error) {
	text, intact := charset.Narrow(data)
	for _, end := range [...][]byte{[]byte("\r\n"), []byte("\r")} {
		if bytes.Contains(text, end) {
			text = bytes.ReplaceAll(text, end, []byte("\n"))
		}
	}
	fail := func(at int, cause string) error {
		return &loaders.Error{File: file, Line: lineAt(text, at), Err: errors.New(cause)}
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, false, fail(at, "a zero byte shows that this is not source text: to store compiled code, give it the extension .bytes")
	}
	if !intact {
		return nil, false, fail(max(bytes.IndexRune(text, utf8.RuneError), 0), "the UTF-16 or UTF-32 text is damaged or cut short")
	}
	if err := limits.CheckBytes(int64(charset.MendedSize(text))); err != nil {
		return nil, false, fmt.Errorf("the size of the text: %w", err)
	}
	if !utf8.Valid(text) {
		return charset.Mend(text), true, nil
	}
	return text, false, nil
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
