package sexpr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/internal/token"
	"github.com/quarry/quarry/serialize/sexpr"
)

func TestFormat(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "",
		"\n\n; only  \r\n\n":                   "; only\n",
		"(A Point 1. 007 -.50 1E+3 1e21 1e-8)": "(a point 1 7 -0.5 1000 1e21 1e-8)\n",
		"(PROPS (Hp 1.0) (On TRUE))":           "(props (Hp 1.0) (On TRUE))\n",
		`(a #"plain" “curly” "b\c")`:           `(a "plain" "curly" "b\c")` + "\n",
		"(a (b (c 1))) ; c":                    "(a\n  (b (c 1)) ; c\n)\n",
		"(a (b)\n) ; a":                        "(a\n  (b)\n) ; a\n",
		"; x\n\n\n(a\n\n(b)\n\n;y\n(c))":       "; x\n\n(a\n  (b)\n\n  ;y\n  (c)\n)\n",
		"(a (b (c 1 ; x\n2) (d)))":             "(a\n  (b (c 1 ; x\n      2\n    )\n    (d)\n  )\n)\n",
	} {
		got, err := sexpr.Format("f", []byte(text), nil)
		require.NoError(t, err, text)
		assert.Equal(t, want, string(got), text)
	}
}

func TestFormatRefusesBrokenSyntax(t *testing.T) {
	for text, place := range map[string]string{"(a\n (b": "f:2:2:", "(a))": "f:1:4:", "a": "f:1:1:", `(a "b)`: "f:1:4:", "(a \x01)": "f:1:4:",
		" ;\x00\x00": "f:1:3:"} {
		_, err := sexpr.Format("f", []byte(text), nil)
		assert.ErrorContains(t, err, place, text)
	}
}

// checkFormat requires that formatting is idempotent and changes no value.
func checkFormat(t require.TestingT, text string) string {
	before, readErr := read(text)
	once, err := sexpr.Format("f", []byte(text), nil)
	if err != nil {
		require.Error(t, readErr)
		return ""
	}
	_, tokens, _ := token.Scan("f", []byte(text))
	whole, _ := token.LayOut(tokens, sexpr.Style(nil))
	require.Equal(t, string(whole), string(once), "batches change nothing")
	twice, err := sexpr.Format("f", once, nil)
	require.NoError(t, err)
	require.Equal(t, string(once), string(twice))
	if readErr == nil {
		after, err := read(string(once))
		require.NoError(t, err)
		require.Equal(t, before, after)
	}
	return string(once)
}

// anyText draws balanced forms with comments and blank lines in every possible place.
func anyText(t *rapid.T) string {
	pieces := []string{"(", "(", "(group ", "(props ", ")", ")", ")", "\n", "\n\n", "; note\n", " Word ", ` "s" `, " 1.0 "}
	text, depth := "", 0
	for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces") {
		switch {
		case piece[0] == '(':
			depth++
		case depth == 0 && (piece[0] == ')' || piece[0] == ' '):
			continue
		case piece == ")":
			depth--
		}
		text += piece
	}
	return text + strings.Repeat(")", depth)
}

func TestNoCommentIsLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, other := anyText(t), strings.ReplaceAll(anyText(t), "; note", "")
		require.Equal(t, strings.Count(text, "; note"), strings.Count(checkFormat(t, text), "; note"))

		merged, err := texts.KeepComments([]byte(checkFormat(t, other)), []byte(text), nil)
		require.NoError(t, err)
		require.Equal(t, strings.Count(text, "; note"), strings.Count(string(merged), "; note"))
		require.Equal(t, string(merged), checkFormat(t, string(merged)))
	})
}

func FuzzFormat(f *testing.F) {
	f.Add("; a\n\n(group (text \"a\\\"b\") (point 1. +.5e1)) ; b\r\n(props (A 1.0) (#\"\\n\" x))")
	f.Add("\xff\xfe(\x00f\x00l\x00a\x00g\x00)\x00")
	f.Add(strings.Repeat("(a (b (c 1)) ; x\n\n; y\n\n( ; z\nprops (d)) (e\n))\n", 12))
	f.Add("(text \x93caf\xe9\x94)")
	f.Fuzz(func(t *testing.T, text string) { checkFormat(t, text) })
}
