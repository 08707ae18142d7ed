package gltf_test

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/quarry/quarry/internal/loadtest"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	m := everything()
	clean, inGLB, bin := string(m.gltf()), "JSON"+string(m.text("")), "BIN\x00"+string(m.bin)
	in := func(e encoding.Encoding) string { return must(e.NewEncoder().String(clean)) }
	wholeNumbers := regexp.MustCompile(`(?m)( \d+)(,?)$`)
	want := m.load(t).Drafts
	for name, text := range map[string]string{
		"clean":                 clean,
		"byte-order mark":       "\ufeff" + clean,
		"CRLF and tabs":         strings.ReplaceAll(clean, "\n", "\r\n\t"),
		"UTF-16":                in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16, no mark":       in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"UTF-16, big-endian":    in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-32":                in(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
		"UTF-32, big-endian":    in(utf32.UTF32(utf32.BigEndian, utf32.UseBOM)),
		"Windows-1252":          in(charmap.Windows1252),
		"escapes":               strings.NewReplacer("é", `\u00e9`, "/", `\/`, `"mesh"`, `"m\u0065sh"`).Replace(clean),
		"1.0 for 1":             wholeNumbers.ReplaceAllString(clean, "$1.0$2"),
		"1E0 for 1":             wholeNumbers.ReplaceAllString(clean, "${1}E0$2"),
		"null for absent":       strings.Replace(clean, `"name": "Tri"`, `"name": "Tri", "camera": null, "scale": null`, 1),
		"version as a number":   strings.Replace(clean, `"2.0"`, `2.0`, 1),
		"keywords in any case":  strings.ReplaceAll(clean, "VEC", "vec"),
		"GLB padded with NUL":   string(glbOf(inGLB+"\x00\x00", bin)),
		"GLB with other chunks": string(glbOf(inGLB, "MINEabcd", bin, "MOREabcd")) + "trailing",
	} {
		assert.Equal(t, want, loadFiles(t, loadtest.Files{file: []byte(text)}).Drafts, name)
	}
}

func TestURIsAsPeopleWriteThem(t *testing.T) {
	m := everything()
	want := m.load(t).Drafts
	for uri, stored := range map[string]string{
		"data/a b+c.bin":                         "data/a b+c.bin",
		"data/a%20b%2Bc.bin":                     "data/a b+c.bin",
		`.\data\a.bin`:                           "data/a.bin",
		" data/\ta.bin\r\n":                      "data/a.bin",
		"data%5Ca.bin":                           "data/a.bin",
		"other/../DATA/A.BIN":                    "data/a.bin",
		"caf%C3%A9.bin":                          "cafe\u0301.bin",
		"100%.bin":                               "100%.bin",
		"a%20b.bin":                              "a%20b.bin",
		"take #2.bin":                            "take #2.bin",
		`C:\Users\art\a.bin`:                     "a.bin",
		"file:///C:/art/a%20b.bin":               "a b.bin",
		"../../outside/a.bin":                    "a.bin",
		"DATA:;BASE64," + wrap(m.bin):            "unused",
		"data:," + url.PathEscape(string(m.bin)): "unused",
	} {
		assert.Equal(t, want, loadFiles(t, loadtest.Files{file: m.text(uri), stored: m.bin}).Drafts, uri)
	}
}

// wrap returns URL-safe base64 without padding, in two lines.
func wrap(data []byte) string {
	text := base64.RawURLEncoding.EncodeToString(data)
	return text[:76] + "\r\n " + text[76:]
}
