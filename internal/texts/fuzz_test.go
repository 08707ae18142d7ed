package texts_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/internal/token"
	"github.com/quarry/quarry/serialize/sexpr"
)

// sorted returns the comments of a text that must be sound, and its other tokens with every string blank.
func sorted(t *testing.T, text []byte) (comments, structure []string) {
	_, tokens, err := token.Scan("f", text)
	require.NoError(t, err, "%q", text)
	for _, each := range tokens {
		switch each.Kind {
		case token.Comment:
			comments = append(comments, each.Text)
		case token.String:
			structure = append(structure, `""`)
		default:
			structure = append(structure, map[token.Kind]string{token.Form: "(", token.End: ")"}[each.Kind]+each.Text)
		}
	}
	return comments, structure
}

// FuzzEdits requires of each editor that a sound file stays sound and keeps its comments, and
// that no value, whatever it holds, becomes more than one string.
func FuzzEdits(f *testing.F) {
	const scene = "; top\n(scene ; head\n  (transform \"a\" (euler 0 90 0) ; turned\n    (mesh \"m\"))\n  ; why\n  (transform \"b\"))\n"
	f.Add([]byte(scene), "(scene\n(transform \"b\"\n(transform \"a\" (rotation 0 1 0 0))))", `") (x "`)
	f.Add([]byte(strings.ReplaceAll(scene, "\n", "\r\n")), `(scene (transform "c" (asset "m")) (transform "b" (hidden)))`, "\n\\")
	f.Add([]byte("\xff\xfe(\x00a\x00 \x00\"\x00b\x00\"\x00)\x00"), `(a "é" (b))`, "\xff")
	f.Add([]byte("(meta \x93caf\xe9\x94 (; c\nid 1)) ; end"), `(meta (id 2))`, "木")
	f.Add([]byte(`(mesh"a""b" x#“c”)`), "", "(evil)\n") // strings that touch what precedes them
	f.Add([]byte("(a (b)\n; a CR alone ends this\r; and this\r(c))"), `(z)`, "")
	f.Fuzz(func(t *testing.T, file []byte, other, value string) {
		texts.Locate(file, value)
		before, err := sexpr.Format("f", file, texts.Style)
		if err != nil {
			return
		}
		comments, structure := sorted(t, file)

		if rewritten, err := texts.Rewrite("f", file, func(texts.Literal) string { return value }); err == nil {
			kept, same := sorted(t, rewritten)
			require.Equal(t, comments, kept)
			require.Equal(t, structure, same)
			_, err = texts.Rewrite("f", rewritten, func(l texts.Literal) string { require.Equal(t, value, l.Value); return value })
			require.NoError(t, err)
		}
		if inserted, err := texts.Insert("f", file, "meta", "(new)"); err == nil {
			kept, longer := sorted(t, inserted)
			require.Equal(t, comments, kept)
			require.Len(t, longer, len(structure)+3)
		}

		after, err := sexpr.Format("f", []byte(other), texts.Style)
		if err != nil || strings.Contains(other, ";") { // a written text has no comments
			return
		}
		_, wanted := sorted(t, after)
		merged, err := texts.KeepComments(after, file, texts.Style)
		require.NoError(t, err)
		kept, same := sorted(t, texts.SavedLike(merged, file))
		require.ElementsMatch(t, comments, kept)
		require.True(t, slices.EqualFunc(wanted, same, strings.EqualFold), "%q", merged)

		if patched, err := texts.Patch("f", file, before, after); err == nil {
			kept, _ = sorted(t, patched)
			require.Subset(t, kept, comments)
		}
	})
}

func TestPatchingAllocatesInProportion(t *testing.T) {
	const n = 5000
	for _, file := range []string{
		"(a (b" + strings.Repeat(" 1 ; a note\n", n) + "))",
		strings.Repeat("(a ", n) + strings.Repeat(")", n),
	} {
		after := strings.Replace(strings.ReplaceAll(file, " 1 ; a note\n", ""), ")", " 2)", 1)
		allocated := testenv.Allocated(func() { _, _ = texts.Patch("f", []byte(file), []byte(file), []byte(after)) })
		require.Less(t, allocated, int64(2000*n), file[:12])
	}
}
