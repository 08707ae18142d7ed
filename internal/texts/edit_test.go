package texts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/quarry/quarry/internal/texts"
)

func ExampleRewrite() {
	text, _ := texts.Rewrite("a.scene", []byte(`(Transform "a"  (prefab "a")) ; "a"`), func(l texts.Literal) string {
		if l.Forms[len(l.Forms)-1] == "prefab" {
			return "b"
		}
		return l.Value
	})
	fmt.Println(string(text))
	// Output: (Transform "a"  (prefab "b")) ; "a"
}

func ExampleInsert() {
	text, _ := texts.Insert("a.meta", []byte("(meta (mesh)) ; kept"), "meta", "(compression none)")
	fmt.Println(string(text))
	// Output: (meta (compression none) (mesh)) ; kept
}

func TestEditsKeepTheEncoding(t *testing.T) {
	const text = "; café\r\n(mesh\t“old”  \"other\")\r\n"
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		encode := func(s string) []byte {
			data, err := e.NewEncoder().Bytes([]byte(s))
			require.NoError(t, err)
			return data
		}
		for value, spelled := range map[string]string{"new": `"new"`, `é "x"`: `"é \"x\""`, "a\n": `#"a\n"`, "木": `"木"`} {
			if value == "木" && e == charmap.Windows1252 {
				spelled = `#"\u6728"`
			}
			edited, err := texts.Rewrite("f", encode(text), func(l texts.Literal) string { return []string{value, l.Value}[l.Index] })
			require.NoError(t, err)
			require.Equal(t, encode(strings.Replace(text, "“old”", spelled, 1)), edited, "%v %q", e, value)
		}
		edited, err := texts.Insert("f", encode(text+"; end"), "meta", "(id 1)")
		require.NoError(t, err)
		require.Equal(t, encode(text+"; end\r\n(id 1)\r\n"), edited, e)
	}
}

func TestEditsRefuseBadSyntax(t *testing.T) {
	for _, text := range []string{`(a "b"`, `(a "b)`, `"a"`, `)`, `(`, "(a \x01)"} {
		_, err := texts.Rewrite("f", []byte(text), func(texts.Literal) string { return "" })
		require.ErrorContains(t, err, "f:1:", text)
		_, err = texts.Insert("f", []byte(text), "a", "(b)")
		require.ErrorContains(t, err, "f:1:", text)
	}
}
