package obj

import (
	"bytes"
	"errors"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/quarry/quarry/internal/charset"
	"github.com/quarry/quarry/internal/raw"
)

// decode returns a file as UTF-8 with line feeds. It may reuse and change data.
func decode(data []byte) (string, error) {
	data, intact := charset.Narrow(data)
	if !intact {
		return "", errors.New("this is binary data, or UTF-16 text that is damaged or cut short")
	}
	data = bytes.TrimRight(data, "\x00\x1a") // padding, and DOS's end of file
	text := strings.ReplaceAll(raw.String(lineFeeds(data)), "\ufeff", "")
	if strings.Contains(text, "\x00") {
		text = padding.ReplaceAllString(text, "$1\n")
	}
	if strings.Contains(text, "\x00") {
		return "", errors.New("this is binary data, not Wavefront text: the file is damaged, or a compiler's")
	}
	return text, nil
}

// lineFeeds turns each CR, CRLF and CRCRLF into LF, in place.
func lineFeeds(data []byte) []byte {
	n := bytes.IndexByte(data, '\r')
	if n < 0 {
		return data
	}
	for i := n; i < len(data); i, n = i+1, n+1 {
		if data[n] = data[i]; data[i] != '\r' {
			continue
		}
		if data[n] = '\n'; bytes.HasPrefix(data[i+1:], []byte("\n")) {
			i++
		} else if bytes.HasPrefix(data[i+1:], []byte("\r\n")) {
			i += 2
		}
	}
	return data[:n]
}

// padding matches what is left of a fixed-width name. A longer run of zeros is a hole in the file.
var padding = regexp.MustCompile(`([^\x00])\x00{1,64}\n`)

// A statement is one line of an OBJ or MTL file, with the lines that continue it.
type statement struct {
	line    int
	keyword string // in lower case
	rest    string // trimmed, but with any comment
}

// statements yields all but blank lines and comments. A line that is not UTF-8
// is read as Windows-1252.
func statements(text string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		for number := 1; text != ""; number++ {
			s := statement{line: number}
			var line string
			var joined []byte
			for {
				line, text, _ = strings.Cut(text, "\n")
				line = strings.TrimSpace(line)
				if !strings.HasSuffix(line, `\`) || uncommented(line) != line || line[0] == '#' {
					break
				}
				joined = append(append(joined, line[:len(line)-1]...), ' ')
				number++
			}
			if joined != nil {
				line = strings.TrimSpace(string(joined) + line)
			}
			if line == "" || line[0] == '#' {
				continue
			}
			if !utf8.ValidString(line) {
				line, _ = charmap.Windows1252.NewDecoder().String(line) // every byte has a meaning
			}
			s.keyword, s.rest = word(line)
			if s.keyword = strings.ToLower(s.keyword); !yield(s) {
				return
			}
		}
	}
}

// word cuts the first word, and the space after it, off s.
func word(s string) (first, rest string) {
	for i := range len(s) {
		switch c := s[i]; {
		case c > ' ' && c < utf8.RuneSelf:
		case c == ' ' && i+1 < len(s) && s[i+1] > ' ' && s[i+1] < utf8.RuneSelf:
			return s[:i], s[i+1:]
		default:
			if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
				return s[:end], strings.TrimLeftFunc(s[end:], unicode.IsSpace)
			}
			return s, ""
		}
	}
	return s, ""
}

// uncommented cuts a comment off a statement that may hold a name. Names such as
// "Material #25" are common, so only a '#' that stands alone starts one.
func uncommented(s string) string {
	if !strings.Contains(s, "#") {
		return s
	}
	for rest := s; rest != ""; {
		first, after := word(rest)
		if first == "#" {
			return strings.TrimSpace(s[:len(s)-len(rest)])
		}
		rest = after
	}
	return s
}

// name returns the name that a statement gives, which may have spaces.
func (s statement) name() string { return strings.Clone(unquoted(uncommented(s.rest))) }

func unquoted(s string) string {
	if len(s) >= 2 && s[0] == '"' && strings.IndexByte(s[1:], '"') == len(s)-2 {
		return s[1 : len(s)-1]
	}
	return s
}

// values returns the rest of a statement that holds no name, without its comment.
func (s statement) values() string {
	i := strings.IndexByte(s.rest, '#')
	if i < 0 || strings.HasSuffix(s.rest[:i], ".") { // Windows prints a NaN as 1.#IND
		return uncommented(s.rest)
	}
	return strings.TrimSpace(s.rest[:i])
}
