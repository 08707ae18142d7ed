package texts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/texts"
)

func TestPatch(t *testing.T) {
	for name, c := range map[string]struct{ file, before, after, want string }{
		"nothing":                            {"(A  (b 1.) ) ;c", "(a (b 1))", "(a (b 1))", "(A  (b 1.) ) ;c"},
		"a value":                            {"(A (c 2.) (B 1.))", "(a (b 1) (c 2))", "(a (b 3) (c 2))", "(A (c 2.) (b 3))"},
		"a synonym":                          {"(a (euler 90) (c))", "(a (rotation 1) (c))", "(a (rotation 2) (c))", "(a (rotation 2) (c))"},
		"a default that the author gave":     {"(a (b 0) (c))", "(a (c))", "(a (c) (b 1))", "(a (b 1) (c))"},
		"a default that the author left out": {"(a (c))", "(a (b 0) (d 0) (c))", "(a (b 1) (d 0) (c))", "(a (b 1) (c))"},
		"a form after a comment":             {"(a (b) ; note\n)", "(a (b))", "(a (b) (c))", "(a (b) ; note\n  (c)\n)"},
		"a rename":                           {`(a (n "x" (euler 9)))`, `(a (n "x" (rotation 1)))`, `(a (n "y" (rotation 1)))`, `(a (n "y" (euler 9)))`},
		"another order": {
			"(a\n  ; first\n  (n \"x\")\n  (n \"y\") ; second\n)", `(a (n "x") (n "y"))`, `(a (n "y") (n "x"))`,
			"(a\n  (n \"y\") ; second\n  ; first\n  (n \"x\")\n)",
		},
		"another parent": {
			"(a\n  (n \"x\")\n  ; why\n  (n \"y\" (euler 9)\n    (n \"z\"))\n)", `(a (n "x") (n "y" (rotation 1) (n "z")))`,
			"(a\n(n \"x\"\n(n \"y\" (rotation 1) (n \"z\"))))", "(a\n  (n \"x\"\n    ; why\n    (n \"y\" (euler 9)\n      (n \"z\")))\n)",
		},
		"a removal keeps comments": {
			"(a\n  ; one\n  (n \"x;\" ; two\n    (b)) ; three\n  (c))", `(a (n "x;" (b)) (c))`, "(a (c))",
			"(a\n  (c)\n  ; one\n  ; two\n  ; three\n)",
		},
		"comments in odd places": {
			"(a (n ; one\n \"x\" (B 1 ; two\n 2) (euler 9 ; three\n)) (o (only \"the author's\" ; four\n)))", `(a (n "x" (b 1 2) (rotation 1)) (o))`, `(a (n "y" (b 3 4) (rotation 2)))`, "",
		},
	} {
		patched, err := texts.Patch("f", []byte(c.file), []byte(c.before), []byte(c.after))
		require.NoError(t, err, name)
		if c.want != "" {
			assert.Equal(t, c.want, string(patched), name)
			continue
		}
		for _, comment := range []string{"; one\n", "; two\n", "; three\n", "; four\n"} {
			assert.Contains(t, string(patched), comment, name)
		}
	}
	for _, file := range []string{"(a", `(a (b) "after a form")`} {
		_, err := texts.Patch("f", []byte(file), nil, nil)
		require.ErrorContains(t, err, "f:1:")
	}
}
