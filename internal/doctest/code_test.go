package doctest

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	needsGL    = regexp.MustCompile(`\b(gl|glfw|opengl)\.[A-Z]`)
	dottedName = regexp.MustCompile(`^\*?(\w+(?:\.[A-Z]\w*)+)(?:\(.*\))?$`)
)

// checkGo compiles the blocks, and looks up the names in the prose, that need OpenGL, or all the others.
func checkGo(t *testing.T, l *library, withGL bool) {
	for _, b := range blocksIn(t, "go") {
		if needsGL.MatchString(b.code) == withGL {
			assert.NoError(t, l.compile(b))
		}
	}
	for _, p := range allPages(t) {
		if needsGL.MatchString(readFile(t, p.path)) != withGL {
			continue
		}
		for _, span := range p.spans {
			if match := dottedName.FindStringSubmatch(span); match != nil && l.lacks(t, match[1]) {
				t.Errorf("%s: there is no %s", p.path, match[1])
			}
		}
	}
}

func TestGo(t *testing.T) {
	l := loadLibrary(t, "")
	checkGo(t, l, false)

	t.Run("mistakes are caught", func(t *testing.T) {
		for code, want := range map[string]string{
			"d.Update()\nd.Upgrade()\n":                "page.md:11: d.Upgrade undefined",
			"d.Mount(7)\n":                             "page.md:10: cannot use 7",
			"h := d.Spawn(\"a\")\n":                    "assignment mismatch",
			"d.Mount(nowhere)\n":                       "undefined: nowhere",
			"for running {\n":                          "expected",
			"func main() { quarry.Main() }\n":          "not enough arguments",
			"package main\nfunc main() { x := 1 }\n":   "declared and not used",
			"package main\nvar _ = db.DefaultBudget\n": "undefined: db",
		} {
			assert.ErrorContains(t, l.compile(block{place: "page.md:10", code: code}), want)
		}
		for _, name := range []string{"db.Opened", "DB.Upgrade", "db.Options.Jobs.Tracer"} {
			assert.True(t, l.lacks(t, name), name)
		}
	})
}
